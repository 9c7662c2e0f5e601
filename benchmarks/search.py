"""The top 20 of a million items, against faiss's exact L1 search of the same vectors."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import faiss
import numpy as np

import vizir
from benchmarks.support.datasets import DEFAULT, FIXED_LENGTH, corel_photos
from benchmarks.support.synthetic import Recipe, batches, blends, large_library, real_descriptions, uniform
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_seconds, milliseconds, pinned, run

_TOP = 20


def measure(options: Options) -> Iterator[Row]:
    faiss.omp_set_num_threads(1)
    for recipe in (blends, uniform):
        yield from _searching(recipe, options.items)


def _searching(recipe: Recipe, size: int) -> Iterator[Row]:
    queries, real = real_descriptions()
    location = large_library(recipe, real, size)
    # Both sides are given descriptions, so neither pays for extraction.
    examples = [
        vizir.Example(values={name: query[name].values.tolist() for name in DEFAULT}) for query in queries
    ]
    vectors = [
        np.hstack([query[name].values for name in FIXED_LENGTH], dtype=np.float32) for query in queries
    ]
    peer = faiss.IndexFlat(len(vectors[0]), faiss.METRIC_L1)
    for columns in batches(recipe, real, size):
        peer.add(np.hstack([columns[name] for name in FIXED_LENGTH], dtype=np.float32))

    with vizir.open(location) as library:

        def search(**options: Any) -> None:
            for example in examples:
                library.search(example, _TOP, **options)

        seconds = cpu_seconds(
            {
                "faiss": lambda: [peer.search(vector[None], _TOP) for vector in vectors],
                "city-block": partial(search, descriptors=FIXED_LENGTH, measure="city-block"),
                "default": search,
            },
            rounds=3,
        )
    theirs, plain, default = (time / len(queries) for time in seconds.values())
    items, binding = f"{size:,} {'blends' if recipe is blends else 'uniform rows'}", recipe is blends
    yield Row(
        f"Top 20 of {items}, five descriptors, city-block",
        theirs / plain,
        "× faster than faiss",
        ("≥", 3) if binding else None,
        f"{milliseconds(plain)}; faiss {milliseconds(theirs)}",
    )
    yield Row(
        f"Top 20 of {items}, default scheme",
        default / plain,
        "× city-block",
        ("≤", 2) if binding else None,
        milliseconds(default),
    )
    if binding:
        yield from _first_use(location, items)


def _first_use(location: Path, items: str) -> Iterator[Row]:
    with pinned():
        cost = json.loads(run("python", "-m", "benchmarks.support.first_use", location, corel_photos()[0]))
    detail = f"first search {cost['search']:.2f} s more"
    yield Row(f"Open {items} in a new process", cost["open"], "s", ("<", 1), detail)
    yield Row(f"Peak memory, searching {items}", cost["bytes"] / 1e9, "GB", ("<", 1), "mapped files included")
