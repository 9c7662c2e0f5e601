"""Every feature through every door, each beside its limit. docs/performance.md has the method."""

import tempfile
import traceback
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import faiss

from benchmarks.doors.clients import CommandDoor, Door, NoSuchFeatureError
from benchmarks.doors.features import BY_ITEM, PAGE, Feature, features
from benchmarks.doors.floor import Floor
from benchmarks.doors.servers import bare_process, opened_doors
from benchmarks.doors.stage import Stage
from benchmarks.support.stopwatch import seconds_of, spent
from benchmarks.support.table import Options, Row, print_markdown
from benchmarks.support.timing import cpu_seconds, milliseconds, pinned, run

_SIZES = 1000, 100_000
_WIDEST_GAP = 2
_MOST_ADDED = {"gRPC": 1.5, "HTTP": 2, "MRML": 2}  # Milliseconds, to a search by item.
_FAILED = "failed"
_FIRST_SEARCH = "import sys, vizir; vizir.open(sys.argv[1]).search(sys.argv[2])"


class Cell(NamedTuple):
    seconds: float
    limit: float | None = None

    @property
    def gap(self) -> float:
        return self.seconds / self.limit if self.limit else 0

    def __str__(self) -> str:
        time, limit = milliseconds(self.seconds), milliseconds(self.limit or 0).removesuffix(" ms")
        return f"{time} / {limit} = {self.gap:.1f}×" if self.limit else time


Matrix = dict[str, dict[str, Cell | str]]  # By feature and door.


def measure(options: Options) -> Iterator[Row]:
    faiss.omp_set_num_threads(1)
    for size in [*(size for size in _SIZES if size < options.items), options.items]:
        yield from _at_size(size)


def _at_size(size: int) -> Iterator[Row]:
    with pinned(), tempfile.TemporaryDirectory() as folder, Stage(Path(folder), size) as stage:
        with opened_doors(stage) as doors:
            floor = Floor(stage)
            start_up, commands = _start_up(stage, doors, floor)
            empty = {door.name: _empty_seconds(door, stage) for door in doors[1:]}
            matrix: Matrix = {"Empty round trip": {door: Cell(time) for door, time in empty.items()}}
            for feature in features(stage, floor):
                matrix[feature.name] = dict(_cells(feature, doors, empty, stage))
        matrix["Start-up"] = start_up
    names = [door.name for door in doors]
    lines = [(name, *(str(cells.get(door, "–")) for door in names)) for name, cells in matrix.items()]
    print_markdown([(f"{size:,} items", *names), *lines])
    yield from _targets(matrix, names, size)
    if size <= _SIZES[0]:
        yield from commands


def _empty_seconds(door: Door, stage: Stage) -> float:
    door.catch_up(stage.examples[0])
    return seconds_of(door.empty, door.processes)


def _cells(
    feature: Feature, doors: list[Door], empty: dict[str, float], stage: Stage
) -> Iterator[tuple[str, Cell | str]]:
    answers: list[object] = []

    def seconds(door: Door) -> float:
        del answers[1:]
        door.catch_up(stage.examples[0])
        time = seconds_of(
            lambda: answers.append(feature.use(door)),
            door.processes,
            feature.before and partial(feature.before, door),
            warm=not (isinstance(door, CommandDoor) or (feature.is_heavy and stage.size > _SIZES[0])),
        )
        if any(answer != answers[0] for answer in answers):
            raise RuntimeError(f"{feature.name}: {door.name} gave {answers[-1]}, and Python {answers[0]}.")
        return time

    python, *others = doors
    yield python.name, Cell(own := seconds(python), feature.limit())
    for door in others:
        try:
            yield door.name, Cell(seconds(door), own + empty[door.name])
        except NoSuchFeatureError:
            pass
        except Exception:
            traceback.print_exc()  # The other cells are still worth having.
            yield door.name, _FAILED


def _start_up(stage: Stage, doors: list[Door], floor: Floor) -> tuple[dict[str, Cell | str], list[Row]]:
    """A new process that searches with a photo, or servers until they are ready."""
    servers = {door.name: spent(door.processes()) for door in doors[2:]}
    search = partial(run, "vizir", "search", stage.photo, "--library", stage.location)
    imports, server_imports, service_imports, python, command, help = cpu_seconds(
        {
            "imports": bare_process,
            "server": partial(run, "python", "-c", "import numba, cv2, grpc, uvicorn"),
            "service": partial(run, "python", "-c", "import numpy, grpc, nats"),
            "python": partial(run, "python", "-c", _FIRST_SEARCH, stage.location, stage.photo),
            "search": search,
            "help": partial(run, "vizir", "--help"),
        },
        rounds=3,
    ).values()
    cells: dict[str, Cell | str] = {
        doors[0].name: Cell(python, imports),
        doors[1].name: Cell(command, imports),
    }
    # Two peers and the extractor run kernels, and two other services do not. The peers read the table.
    of_mesh = 3 * server_imports + 2 * service_imports + floor.table("*")
    cells |= {
        door: Cell(time, of_mesh if door == "Mesh" else server_imports) for door, time in servers.items()
    }
    rows = [
        Row(
            f"`vizir {words}`, whole process",
            time / imports,
            "× imports",
            ("≤", most),
            f"{milliseconds(time)}; `import numba, cv2` {milliseconds(imports)}",
        )
        for words, time, most in (("search", command, 2.5), ("--help", help, 0.5))
    ]
    return cells, rows


def _targets(matrix: Matrix, doors: list[str], size: int) -> Iterator[Row]:
    def column(door: str) -> dict[str, Cell]:
        return {name: cell for name, cells in matrix.items() if isinstance(cell := cells.get(door), Cell)}

    for door in doors:
        gaps = {name: cell.gap for name, cell in column(door).items() if cell.limit}
        worst, wide = max(gaps, key=gaps.__getitem__), sum(gap > _WIDEST_GAP for gap in gaps.values())
        detail = f"{worst}; {wide} of {len(gaps)} features are over"
        yield Row(f"{door}, widest gap on {size:,} items", gaps[worst], "×", ("≤", _WIDEST_GAP), detail)
    failed = [name for name, cells in matrix.items() if _FAILED in cells.values()]
    yield Row(f"Features that failed on {size:,} items", len(failed), "", ("≤", 0), "; ".join(failed))
    page = column("HTTP")[PAGE].seconds
    yield Row(f"HTTP page of 100 among {size:,} items", page * 1000, "ms", ("≤", 10))
    if size <= _SIZES[0]:
        for door, most in _MOST_ADDED.items():
            added = column(door)[BY_ITEM].seconds - column(doors[0])[BY_ITEM].seconds
            yield Row(f"{door}, added to a search by item", added * 1000, "ms", ("≤", most))
