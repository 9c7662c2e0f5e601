from contextlib import closing

import pytest

from tests.support.stores import new_database, remote_store
from vizir.store.sqlite import SqliteStore
from vizir_services.persistence.mongo import MongoStore


@pytest.fixture(params=["sqlite", "mongodb", "remote"])
def open_store(request, tmp_path):
    """Opens the store with a given name. Every kind of store is a parameter here."""
    if request.param == "mongodb":
        url = new_database(request.getfixturevalue("mongo_url"))
        return lambda name="store": closing(MongoStore(f"{url}-{name}"))
    if request.param == "remote":
        return lambda name="store": remote_store(tmp_path / name)
    return lambda name="store": closing(SqliteStore(tmp_path / name))


@pytest.fixture
def store(open_store):
    with open_store() as store:
        yield store
