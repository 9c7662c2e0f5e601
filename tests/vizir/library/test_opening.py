import os
import shutil
import sqlite3
import time
from contextlib import closing

import numpy as np
import pytest

import vizir


def execute(file, sql):
    with closing(sqlite3.connect(file)) as connection:
        connection.execute(sql)


def filled(folder, seed):
    """Adds enough items for a file of columns, and returns the hits for the first."""
    with vizir.open(folder) as library:
        rows = np.random.default_rng(seed).random((600, 3))
        library.add_descriptions([f"{seed}-{row}" for row in range(600)], {"test-mean": rows})
    return hits(folder)


def hits(folder):
    with vizir.open(folder) as library:
        return [(hit.path, hit.distance) for hit in library.search("0-0", 5000)]


def test_the_default_is_the_environment_variable_and_the_folder_is_private(default_library):
    with vizir.open() as library:
        assert (library.folder, default_library.stat().st_mode & 0o077) == (default_library, 0)


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    vizir.open(tmp_path).close()
    execute(database := tmp_path / "library.sqlite", "PRAGMA user_version = 2")
    before = database.read_bytes()
    with pytest.raises(vizir.StoreError, match=r"format 2.*Upgrade"):
        vizir.open(tmp_path)
    assert database.read_bytes() == before


def test_foreign_files_are_refused(tmp_path):
    execute(database := tmp_path / "library.sqlite", "CREATE TABLE theirs (x)")
    with pytest.raises(vizir.StoreError, match="not a VizIR library"):
        vizir.open(tmp_path)
    database.write_text("no database" * 100)
    with pytest.raises(vizir.StoreError, match="not a database"):
        vizir.open(tmp_path)
    with pytest.raises(vizir.StoreError, match="it is a file"):
        vizir.open(database)


@pytest.mark.parametrize(
    "damage", ["deleted", "empty", "cut off", "zeroed", "renamed column", "changed row", "unwritable"]
)
def test_a_lost_cache_is_rebuilt(tmp_path, damage):
    expected = filled(tmp_path, 0)
    [file] = (tmp_path / "vizir-cache" / "columns").iterdir()
    content = file.read_bytes()
    shutil.rmtree(tmp_path / "vizir-cache")
    if damage == "unwritable":
        (tmp_path / "vizir-cache").touch()
    elif damage != "deleted":
        damaged = {
            "empty": b"",
            "cut off": content[:-100],
            "zeroed": bytes(len(content)),
            "renamed column": content.replace(b"test-mean", b"test-meal"),
            "changed row": content[:-999] + bytes([content[-999] ^ 64]) + content[-998:],
        }
        file.parent.mkdir(parents=True)
        file.write_bytes(damaged[damage])
    assert hits(tmp_path) == expected
    assert damage == "unwritable" or file.read_bytes() == content


def test_rows_that_rot_unnoticed_are_checked_within_a_week(tmp_path, monkeypatch):
    expected, later = filled(tmp_path, 0), time.time() + 7 * 24 * 3600
    [file] = (tmp_path / "vizir-cache" / "columns").iterdir()
    content, before = file.read_bytes(), file.stat()
    file.write_bytes(content[:-1500] + bytes(500) + content[-1000:])
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    monkeypatch.setattr(time, "time", lambda: later)
    assert hits(tmp_path) == expected and file.read_bytes() == content


def test_a_database_from_a_backup_does_not_trust_a_newer_cache(tmp_path):
    old = filled(tmp_path, 0)
    backup = (tmp_path / "library.sqlite").read_bytes()
    filled(tmp_path, 1)
    shutil.copytree(tmp_path / "vizir-cache", tmp_path / "newer")
    (tmp_path / "library.sqlite").write_bytes(backup)
    assert hits(tmp_path) == old
    forked = filled(tmp_path, 2)  # The same revision numbers as before, with other items.
    shutil.rmtree(tmp_path / "vizir-cache")
    (tmp_path / "newer").rename(tmp_path / "vizir-cache")
    assert hits(tmp_path) == forked and {path[0] for path, _ in forked} == {"0", "2"}
