"""The top 20 of a million items, against faiss's scans of the same vectors, and of ten times as many."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import faiss
import numpy as np

import vizir
from benchmarks.support.datasets import DEFAULT, FIXED_LENGTH, corel_photos
from benchmarks.support.synthetic import (
    Columns,
    Descriptions,
    Recipe,
    batches,
    blends,
    large_library,
    real_descriptions,
    uniform,
)
from benchmarks.support.table import Options, Row, Target
from benchmarks.support.timing import cpu_seconds, milliseconds, pinned, run

_TOP = 20
_LARGER = 10
_CITY_BLOCK = "five descriptors, city-block"
_DEFAULT = "default scheme"
_SEARCHES: dict[str, dict[str, Any]] = {
    _CITY_BLOCK: {"descriptors": FIXED_LENGTH, "measure": "city-block"},
    _DEFAULT: {},
}


def measure(options: Options) -> Iterator[Row]:
    faiss.omp_set_num_threads(1)
    queries, real = real_descriptions()
    size, larger = options.items, _LARGER * options.items
    for recipe in (blends, uniform):
        yield from _against_faiss(recipe, size, queries, real)
    location = large_library(blends, real, size)
    cost = _first_use(location)
    yield _opening(cost, size, 1)
    yield Row(f"Peak memory, {size:,} blends", cost["bytes"] / 1e9, "GB", ("<", 1), "mapped files included")
    larger_location = large_library(blends, real, larger)
    yield from _growing(location, larger_location, larger, _examples(queries))
    yield _opening(_first_use(larger_location), larger, 2)


def _against_faiss(
    recipe: Recipe, size: int, queries: list[Descriptions], real: list[Descriptions]
) -> Iterator[Row]:
    examples = _examples(queries)
    vectors = [_vectors({name: query[name].values[None] for name in FIXED_LENGTH}) for query in queries]
    flat = faiss.IndexFlat(vectors[0].size, faiss.METRIC_L1)
    # Its fastest kind. Values that do not fit a byte change its hits, but not its time.
    kind, wide = faiss.ScalarQuantizer.QT_8bit_direct, list(map(_padded, vectors))
    eight_bits = faiss.IndexScalarQuantizer(wide[0].size, kind, faiss.METRIC_L2)
    for rows in map(_vectors, batches(recipe, real, size)):
        flat.add(rows)
        eight_bits.add(_padded(rows))

    with vizir.open(large_library(recipe, real, size)) as library:
        seconds = cpu_seconds(
            {
                "flat": lambda: [flat.search(vector, _TOP) for vector in vectors],
                "8-bit": lambda: [eight_bits.search(vector, _TOP) for vector in wide],
                **{
                    what: partial(_search, library, examples, **options)
                    for what, options in _SEARCHES.items()
                },
            },
            rounds=3,
        )
    theirs, small, plain, default = (time / len(queries) for time in seconds.values())
    top = f"Top 20 of {size:,} {'blends' if recipe is blends else 'uniform rows'}"

    def against(what: str, ours: float, peer: str, time: float, target: Target | None) -> Row:
        detail = f"{milliseconds(ours)}; {peer} {milliseconds(time)}"
        target = target if recipe is blends else None
        return Row(f"{top}, {what}", time / ours, f"× as fast as {peer}", target, detail)

    yield against(_CITY_BLOCK, plain, "faiss L1", theirs, ("≥", 5))
    yield against(_CITY_BLOCK, plain, "faiss 8-bit", small, ("≥", 1))
    target: Target | None = ("≤", 2) if recipe is blends else None
    yield Row(f"{top}, {_DEFAULT}", default / plain, "× city-block", target, milliseconds(default))


def _growing(location: Path, larger: Path, size: int, examples: list[vizir.Example]) -> Iterator[Row]:
    with vizir.open(location) as small, vizir.open(larger) as large:
        for what, options in _SEARCHES.items():
            contenders = {
                "few": partial(_search, small, examples, **options),
                "many": partial(_search, large, examples, **options),
            }
            few, many = (time / len(examples) for time in cpu_seconds(contenders, rounds=3).values())
            detail = f"{milliseconds(many)}; a tenth of them {milliseconds(few)}"
            yield Row(f"Top 20 of {size:,} blends, {what}", many / few, "× a tenth", ("≤", 11), detail)


def _vectors(columns: Columns) -> Any:
    return np.hstack([columns[name] for name in FIXED_LENGTH], dtype=np.float32)


def _padded(rows: Any) -> Any:
    """To whole registers, without which faiss's 8-bit scan is many times slower. L1 gains nothing."""
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % 32)))


def _examples(queries: list[Descriptions]) -> list[vizir.Example]:
    """Both sides are given descriptions, so neither pays for extraction."""
    return [vizir.Example(values={name: one[name].values.tolist() for name in DEFAULT}) for one in queries]


def _search(library: vizir.Library, examples: list[vizir.Example], **options: Any) -> None:
    for example in examples:
        library.search(example, _TOP, **options)


def _first_use(location: Path) -> dict[str, float]:
    """Of a second process. The first search of a library makes its tiles, and perhaps compiles."""
    command: list[str | Path] = ["-m", "benchmarks.support.first_use", location, *corel_photos()[:_TOP]]
    with pinned():
        run("python", *command)
        return dict(json.loads(run("python", *command)))


def _opening(cost: dict[str, float], size: int, most: float) -> Row:
    detail = f"first search {cost['search']:.2f} s more"
    return Row(f"Open {size:,} blends in a new process", cost["open"], "s", ("<", most), detail)
