"""Keeping a large library current: adding one photo, and indexing again when nothing has changed."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import vizir
from benchmarks.support.datasets import DEFAULT, cached, corel_photos, descriptors_key, index_all
from benchmarks.support.inputs import tiny_files
from benchmarks.support.synthetic import blends, large_library, real_descriptions
from benchmarks.support.table import Options, Row, Target
from benchmarks.support.timing import cpu_seconds, milliseconds, run

_SMALL = 1000
_ITEMS_A_FILE = 10


def measure(options: Options) -> Iterator[Row]:
    yield from _adding(options.items)
    yield from _indexing_again(max(1, options.items // _ITEMS_A_FILE))


def _adding(items: int) -> Iterator[Row]:
    photos, real = iter(corel_photos()), real_descriptions()[1]
    query = corel_photos()[-1]
    locations: dict[vizir.Library, Path] = {}

    def add(library: vizir.Library) -> None:
        if library.index(next(photos)).added != 1:
            raise RuntimeError("The photo was not added.")

    def add_and_search(library: vizir.Library) -> None:
        add(library)
        library.search(query)

    def add_by_command(library: vizir.Library) -> None:
        run("vizir", "index", next(photos), "--library", locations[library])

    def add_and_search_by_command(library: vizir.Library) -> None:
        add_by_command(library)
        run("vizir", "search", query, "--library", locations[library])

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        libraries = {}
        for name, size in ("small", _SMALL), ("large", items):
            copy = shutil.copytree(large_library(blends, real, size), Path(folder, name))
            libraries[name] = stack.enter_context(vizir.open(copy))
            locations[libraries[name]] = copy
        for what, work, rounds in (
            ("in Python", add, 15),
            ("in Python, and search", add_and_search, 15),
            ("by command", add_by_command, 3),
            ("by command, and search", add_and_search_by_command, 3),
        ):
            seconds = cpu_seconds({name: partial(work, each) for name, each in libraries.items()}, rounds)
            small, large = seconds["small"], seconds["large"]
            detail = f"{milliseconds(large)} against {milliseconds(small)}"
            yield Row(f"Add a photo to {items:,} {what}", large / small, f"× to {_SMALL:,}", ("≤", 2), detail)


def _indexing_again(count: int) -> Iterator[Row]:
    files = tiny_files(count)

    def build(folder: Path) -> None:
        with vizir.open(folder) as library:
            index_all(library, files)

    location = cached(f"{files.name}-{descriptors_key(DEFAULT)}", build)
    with vizir.open(location) as library:

        def index() -> None:
            if (report := library.index(files)).unchanged + report.copies != count:
                raise RuntimeError(f"Indexing again gave {report}")

        seconds = cpu_seconds(
            {
                "walk": partial(_walk, str(files)),
                "in Python": index,
                "by command": partial(run, "vizir", "index", files, "--library", location),
            }
        )
    walk = seconds.pop("walk")
    for door, time in seconds.items():
        target: Target | None = ("≤", 3) if door == "in Python" else None
        detail = f"{milliseconds(time)}; walk {milliseconds(walk)}"
        yield Row(f"Index {count:,} unchanged files {door}", time / walk, "walks", target, detail)


def _walk(folder: str) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                _walk(entry.path)
            else:
                entry.stat()
