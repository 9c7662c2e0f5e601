"""Logical queries, feedback rounds and batches on a million items, against the scans that they replace."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import vizir
from benchmarks.support.datasets import DEFAULT, FIXED_LENGTH
from benchmarks.support.synthetic import Descriptions, blends, large_library, real_descriptions
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_seconds, milliseconds

_MERGED, _CUBES = 5, 32
_MARKS, _ROUNDS = 40, 3
_BATCH = 100
_CITY_BLOCK = {"descriptors": FIXED_LENGTH, "measure": "city-block"}


def measure(options: Options) -> Iterator[Row]:
    queries, real = real_descriptions()
    examples, items = list(map(_example, queries)), f"{options.items:,} blends"
    random = np.random.default_rng(0)
    # There are too few unseen pictures for a batch, so blends of them fill it.
    mixed = blends(queries, _BATCH - len(examples), random)
    others = [
        vizir.Example(values={name: rows[row].tolist() for name, rows in mixed.items()})
        for row in range(_BATCH - len(examples))
    ]
    with vizir.open(large_library(blends, real, options.items)) as library:
        yield _logical(library, examples, random, items)
        yield _feedback(library, examples[:_ROUNDS], items)
        yield _batch(library, examples + others, f"{items}, five descriptors, city-block", **_CITY_BLOCK)
        yield _batch(library, examples + others, f"{items}, default scheme")


def _example(descriptions: Descriptions) -> vizir.Example:
    return vizir.Example(values={name: descriptions[name].values.tolist() for name in DEFAULT})


def _one_by_one(library: vizir.Library, queries: list[vizir.Query]) -> list[vizir.Hits]:
    return [library.run(query) for query in queries]


def _logical(
    library: vizir.Library, examples: list[vizir.Example], random: np.random.Generator, items: str
) -> Row:
    merges = []
    for example in examples:
        names, weights = random.choice(DEFAULT, _MERGED, replace=False), random.dirichlet(np.ones(_MERGED))
        descriptors = dict(zip(names.tolist(), weights.tolist(), strict=True))
        merges.append(library.query(example, _CUBES, descriptors=descriptors))
    logical = [library.to_expression(merge) for merge in merges]
    for merge, query in zip(merges, logical, strict=True):
        if library.rank(query)[0][:_CUBES] != library.rank(merge)[0]:
            raise RuntimeError("A logical query lost hits of its merge.")
    seconds = cpu_seconds(
        {"merge": partial(_one_by_one, library, merges), "logical": partial(_one_by_one, library, logical)},
        rounds=3,
    )
    tuned, ours = (time / len(merges) for time in seconds.values())
    detail = f"{milliseconds(ours)}; merge {milliseconds(tuned)}"
    return Row(
        f"Logical query from a top {_CUBES}, {items}", ours / tuned, "× the tuned scan", ("≤", 0.5), detail
    )


def _feedback(library: vizir.Library, examples: list[vizir.Example], items: str) -> Row:
    rounds = []
    for example in examples:
        # Blends have no classes. Edges stand in for a taste that the first search did not know.
        shown = library.search(example, _MARKS - 1)
        marked = sorted(shown, key=lambda hit: hit.parts["edge-histogram"])
        rounds.append(library.query([example, *marked[: _MARKS // 2 - 1]], unlike=marked[_MARKS // 2 - 1 :]))
    plain = [library.query(example, shortcuts=False) for example in examples]
    seconds = cpu_seconds(
        {"round": partial(_one_by_one, library, rounds), "plain": partial(_one_by_one, library, plain)},
        rounds=1,
    )
    ours, one = (time / len(examples) for time in seconds.values())
    return Row(
        f"Feedback with {_MARKS} marks, {items}",
        ours / (_MARKS * one),
        f"× {_MARKS} unpruned scans",
        ("≤", 0.5),
        f"{milliseconds(ours)}; one unpruned scan {milliseconds(one)}",
    )


def _batch(library: vizir.Library, examples: list[vizir.Example], what: str, **options: Any) -> Row:
    queries = [library.query(example, **options) for example in examples]
    seconds = cpu_seconds(
        {"single": partial(_one_by_one, library, queries), "batch": partial(library.run_batch, queries)},
        rounds=3,
    )
    single, batch = (time / len(queries) for time in seconds.values())
    detail = f"{milliseconds(batch)} a query; singly {milliseconds(single)}"
    return Row(f"Batch of {len(queries)}, {what}", single / batch, "× single queries", ("≥", 3), detail)
