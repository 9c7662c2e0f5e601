"""How much re-ranking and relevance feedback improve the default scheme's ranking."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import vizir
from benchmarks.support.datasets import brodatz_tiles, dataset, demo_collection, indexed
from benchmarks.support.retrieval import mean_average_precision
from benchmarks.support.table import Options, Row, Target
from benchmarks.support.timing import cpu_seconds, milliseconds
from vizir.search.feedback import MODELS
from vizir.search.reranking import DEFAULT_DEPTH

_SAMPLE = 200  # Queries, where a row does not take them all.
_TIMED = 10
_MARKS_A_ROUND = 20
_TARGETS: dict[int, Target] = {1: ("≥", 0.70), 3: ("≥", 0.72)}


class _Labelled:
    """A library whose items are numbered by path, so that a regular sample covers the classes evenly."""

    def __init__(self, library: vizir.Library) -> None:
        self._library = library
        self._items = sorted(library.items(), key=lambda item: item.path)
        self._numbers = {item.id: number for number, item in enumerate(self._items)}
        self.classes = np.array([Path(item.path).parent.name for item in self._items])
        self.everything = range(len(self._items))
        self.sample = self.everything[:: -(-len(self._items) // _SAMPLE)]

    def unmarked(self, marked: list[int], **options: Any) -> list[int]:
        """The other items, best first. Marks of the first one's class are positive."""
        wanted = self.classes[marked[0]]
        like = [self._items[number] for number in marked if self.classes[number] == wanted]
        unlike = [self._items[number] for number in marked if self.classes[number] != wanted]
        ids, _ = self._library.rank(self._library.query(like, k=None, unlike=unlike, **options))
        seen = set(marked)
        return [number for id in ids if (number := self._numbers[id]) not in seen]

    def precision(self, query: int, ranked: list[int]) -> float:
        return mean_average_precision(self.classes[None, ranked] == self.classes[query])

    def search_some(self, rerank: bool | int) -> None:
        for item in self._items[:: len(self._items) // _TIMED][:_TIMED]:
            self._library.search(item, rerank=rerank)


def measure(_: Options) -> Iterator[Row]:
    with vizir.open(indexed(dataset("corel1k"))) as library:
        corel = _Labelled(library)
        yield _reranked("corel1k", corel, corel.everything, DEFAULT_DEPTH, ("≥", 0.75))
        yield _reranked("corel1k", corel, corel.sample, 300)
        yield from _with_feedback("default", corel, corel.everything, _TARGETS)
        for model in MODELS:
            yield from _with_feedback(model, corel, corel.sample, {}, model=model)
    for name, folder in {
        "brodatz tiles": brodatz_tiles(),
        "ukbench-slice": dataset("ukbench-slice"),
        "Demo collection": demo_collection(),
        "dvd-covers": dataset("dvd-covers"),
    }.items():
        with vizir.open(indexed(folder)) as library:
            labelled = _Labelled(library)
            yield _reranked(name, labelled, labelled.sample, DEFAULT_DEPTH)


def _reranked(
    name: str, labelled: _Labelled, queries: range, depth: int, target: Target | None = None
) -> Row:
    before, after = (
        np.mean([labelled.precision(query, labelled.unmarked([query], rerank=rerank)) for query in queries])
        for rerank in (False, depth)
    )
    seconds = cpu_seconds({str(r): partial(labelled.search_some, r) for r in (False, depth)}, rounds=3)
    plain, slow = (milliseconds(total / _TIMED) for total in seconds.values())
    detail = f"{len(queries)} queries; {slow} each; without: {before:.3f}, {plain}"
    return Row(f"{name}, depth {depth}", float(after), "mAP", target, detail)


def _with_feedback(
    name: str, labelled: _Labelled, queries: range, targets: dict[int, Target], **options: Any
) -> Iterator[Row]:
    figures: dict[int, list[tuple[float, float]]] = {rounds: [] for rounds in _TARGETS}
    for query in queries:
        marked = [query]
        first = ranked = labelled.unmarked(marked)
        for rounds in range(1, max(figures) + 1):
            marked += ranked[:_MARKS_A_ROUND]
            ranked = labelled.unmarked(marked, **options)
            if rounds in figures:
                unaided = [number for number in first if number not in marked]
                figures[rounds].append(
                    (labelled.precision(query, ranked), labelled.precision(query, unaided))
                )
    for rounds, pairs in figures.items():
        after, before = np.mean(pairs, axis=0)
        detail = f"{len(queries)} queries; first ranking {before:.3f}"
        yield Row(f"corel1k, {name}, round {rounds}", after, "residual mAP", targets.get(rounds), detail)
