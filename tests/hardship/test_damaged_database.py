import sqlite3
from contextlib import closing

import pytest

import vizir
from tests.support.rows import random_columns


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE items SET facts = '{'",
        "UPDATE items SET rows = x'00'",
        "UPDATE profiles SET identities = '[1'",
        "UPDATE documents SET body = '{'",
    ],
)
def test_a_record_that_cannot_be_read_is_called_damage(tmp_path, damage):
    with vizir.open(tmp_path) as library:
        library.add_descriptions(["a", "b"], random_columns(["color-layout"], 2))
        library.save_scheme("mine", "color-layout")
    with closing(sqlite3.connect(tmp_path / "library.sqlite")) as database, database:
        database.execute(damage)
    with vizir.open(tmp_path) as library, pytest.raises(vizir.StoreError, match="damaged"):
        library.search("a")


def test_a_folder_that_is_no_name_is_called_damage(library):
    with closing(sqlite3.connect(f"{library.location}/library.sqlite")) as database, database:
        database.execute("INSERT INTO roots VALUES (1, 7)")
    with pytest.raises(vizir.StoreError, match="damaged"):
        library.status()
