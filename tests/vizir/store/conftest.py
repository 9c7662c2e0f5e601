from contextlib import closing

import pytest

from vizir.store.sqlite import SqliteStore


@pytest.fixture(params=["sqlite"])
def open_store(tmp_path):
    """Opens the store with a given name. Every kind of store is a parameter here."""
    return lambda name="store": closing(SqliteStore(tmp_path / name))


@pytest.fixture
def store(open_store):
    with open_store() as store:
        yield store
