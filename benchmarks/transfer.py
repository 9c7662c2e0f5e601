"""`add_descriptions`, export and import, beside the work that the same bytes need in any case."""

import multiprocessing
import random
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

import vizir
from benchmarks.support.packing import gzip_seconds
from benchmarks.support.synthetic import Columns, blends, real_descriptions
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import milliseconds, pinned

_DISTINCT_ROWS = 1000  # Far more bytes than gzip looks back over, so repeating them does not flatter it.
_ROWS_A_CALL = 100_000
_ROWS_A_COMMIT = 50_000


class _Case(NamedTuple):
    folder: Path
    items: int
    columns: Columns


class _Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(options: Options) -> Iterator[Row]:
    columns = blends(real_descriptions()[1], _DISTINCT_ROWS, np.random.default_rng(0))
    sizes = sorted({min(size, options.items) for size in (1000, 100_000, options.items)})
    costs: dict[str, list[_Cost]] = {"add_descriptions": [], "export": [], "import_from": []}
    for items in sizes:
        with tempfile.TemporaryDirectory() as folder:
            case = _Case(Path(folder), items, columns)
            insert = _apart(_insert, case).seconds
            costs["add_descriptions"].append(_apart(_add, case))
            costs["export"].append(_apart(_export, case))
            shutil.rmtree(case.folder / "first")
            costs["import_from"].append(_apart(_import, case))
            gunzip, gzip = gzip_seconds(case.folder / "export")
        peers = ("SQLite", insert), ("gzip", gzip), ("gunzip and SQLite", gunzip + insert)
        for (what, (*_, cost)), (peer, seconds) in zip(costs.items(), peers, strict=True):
            detail = f"{milliseconds(cost.seconds)}; {peer} {milliseconds(seconds)}"
            yield Row(f"`{what}`, {items:,} items", cost.seconds / seconds, f"× {peer}", detail=detail)
    for what, (*_, smaller, larger) in costs.items() if len(sizes) > 2 else ():
        detail = f"{larger.megabytes:.0f} MB against {smaller.megabytes:.0f} MB"
        ratio = larger.megabytes / smaller.megabytes
        yield Row(
            f"Peak memory of `{what}`, {sizes[-1]:,} items", ratio, f"× {sizes[-2]:,}", ("≤", 2), detail
        )


def _apart(work: Callable[[_Case], None], case: _Case) -> _Cost:
    """In a new process, so that the peak of memory is its own."""
    with pinned(), ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_cost, work, case).result()


def _cost(work: Callable[[_Case], None], case: _Case) -> _Cost:
    # A first round on one item loads the modules and plugins.
    (first_round := case.folder / "first-round").mkdir(exist_ok=True)
    work(case._replace(folder=first_round, items=1))
    start = time.process_time()
    work(case)
    seconds = time.process_time() - start
    return _Cost(seconds, int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024)


def _add(case: _Case) -> None:
    with vizir.open(case.folder / "first") as library:
        for start in range(0, case.items, _ROWS_A_CALL):
            numbers = np.arange(start, min(start + _ROWS_A_CALL, case.items))
            rows = {name: column[numbers % _DISTINCT_ROWS] for name, column in case.columns.items()}
            library.add_descriptions([f"item-{number}" for number in numbers.tolist()], rows)


def _export(case: _Case) -> None:
    with vizir.open(case.folder / "first") as library:
        library.export(case.folder / "export")


def _import(case: _Case) -> None:
    with vizir.open(case.folder / "second") as library:
        library.import_from(case.folder / "export")
        if len(library) != case.items:
            raise RuntimeError(f"{len(library)} items of {case.items} were imported.")


def _insert(case: _Case) -> None:
    """Ready-made rows of the same size under random keys, as durably."""
    row = b"".join(column[0].tobytes() for column in case.columns.values())
    key = random.Random(0).randbytes
    with closing(sqlite3.connect(file := case.folder / "bare.sqlite")) as connection:
        connection.executescript(
            """PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -65536;
            CREATE TABLE items (id BLOB UNIQUE, row BLOB)"""
        )
        for start in range(0, case.items, _ROWS_A_COMMIT):
            rows = ((key(16), row) for _ in range(min(_ROWS_A_COMMIT, case.items - start)))
            with connection:
                connection.executemany("INSERT INTO items VALUES (?, ?)", rows)
    file.unlink()
