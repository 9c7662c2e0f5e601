"""Seconds of bare work on a library's bytes, by NumPy, SQLite and faiss."""

import sqlite3
from collections import deque
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path

import faiss
import msgspec
import numpy as np

from benchmarks.doors.stage import Stage
from benchmarks.support.packing import gzip_seconds
from benchmarks.support.stopwatch import seconds_here, seconds_of
from vizir.columns.block import ID
from vizir.describing import describe_with_scheme
from vizir.library.embedded import DATABASE
from vizir.search.reranking import DEFAULT_DEPTH


class Floor:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._row = sum(found.values.nbytes for found in stage.library.descriptions("item-0").values())
        self._random = np.random.default_rng(0)

    @cached_property
    def columns(self) -> float:
        return _reading(self._stage.size * self._row)

    @cached_property
    def ids(self) -> float:
        return _reading(self._stage.size * ID.itemsize)

    @cached_property
    def sorting(self) -> float:
        return seconds_here(partial(np.sort, self._random.integers(2**62, size=self._stage.size)))

    def describing(self, *photos: Path) -> float:
        """Extraction has a benchmark of its own."""
        return seconds_here(lambda: [describe_with_scheme(photo, None) for photo in photos])

    def neighbours(self) -> float:
        rows = self._random.random((DEFAULT_DEPTH, self._row), np.float32)
        return seconds_here(partial(faiss.knn, rows, rows, 16, faiss.METRIC_L1))

    def records(self, count: int) -> float:
        """Looking up so many items by id, and parsing their facts."""
        with self._database() as database:
            ids = [id for (id,) in database.execute("SELECT id FROM items LIMIT ?", [count])]
            sql = f"SELECT facts FROM items WHERE id IN ({','.join('?' * len(ids))}) AND facts IS NOT NULL"
            return seconds_here(lambda: [msgspec.json.decode(row[0]) for row in database.execute(sql, ids)])

    def table(self, columns: str) -> float:
        with self._database() as database:
            return seconds_here(lambda: deque(database.execute(f"SELECT {columns} FROM items"), 0))

    def exporting(self, export: Path) -> float:
        return self.table("*") + gzip_seconds(export)[1]

    def importing(self, export: Path, count: int) -> float:
        """Unpacking it, and committing so many rows to the library's own table. They are deleted again."""
        rows = [(self._random.bytes(ID.itemsize), bytes(self._row)) for _ in range(count)]
        with self._database() as database:

            def insert() -> None:
                with database:
                    database.executemany(
                        "INSERT INTO items (id, first_revision, rows) VALUES (?, 0, ?)", rows
                    )

            def delete() -> None:
                with database:
                    database.executemany("DELETE FROM items WHERE id = ?", [row[:1] for row in rows])

            seconds = seconds_of(insert, tuple, delete)
            delete()
        return gzip_seconds(export)[0] + seconds

    def _database(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._stage.location / DATABASE))


def _reading(size: int) -> float:
    return seconds_here(partial(np.bitwise_or.reduce, np.ones(size // 8, np.uint64)))
