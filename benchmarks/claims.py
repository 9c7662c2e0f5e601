"""Eidenberger's claims on measures, and whether some measure should replace a descriptor's default."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import vizir
from benchmarks.support.datasets import (
    DEFAULT,
    MPEG7,
    brodatz_tiles,
    cached,
    dataset,
    descriptors_key,
)
from benchmarks.support.synthetic import blends, large_library, real_descriptions
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_seconds
from vizir.arrays import Array
from vizir.descriptors.catalogue import find_descriptor
from vizir.evaluation.quality.metrics import average_precision, clusters_in, ranked, ranks_in, ranks_of
from vizir.evaluation.statistics import LEVEL, holm, paired_p
from vizir.evaluation.truth.records import Truth
from vizir.evaluation.truth.resolving import relevance_of
from vizir.library.stored import StoredLibrary
from vizir.measures.catalogue import MEASURES
from vizir.measures.contract import Measure

SETS = ("corel1k", "brodatz", "mpeg7-shape", "ukbench-slice", "dvd-covers")
_HELD = ["default", "region-shape"]
_QUERIES = 500
_STANDARD = (*MPEG7, "region-shape")
_PAPERS_CONTRAST = "feature-contrast(alpha=0, epsilon1=0.1)"


class Outcome(NamedTuple):
    """By query."""

    average_precision: Array
    clusters: Array
    cluster_distance: Array
    pollution: Array
    is_first: Array  # Every other description is farther than the query's own.


class LabelledSet:
    def __init__(self, library: vizir.Library) -> None:
        assert isinstance(library, StoredLibrary)
        self._bench = library.workbench()
        relevance = relevance_of(self._bench.census(vizir.Where()), Truth())
        self._queries = np.random.default_rng(0).permutation(relevance.queries)[:_QUERIES]
        self._relevant, self.groups = relevance.relevant(self._queries), relevance.groups[self._queries]
        self._table = self._bench.table(library.ids_where(), [*map(find_descriptor, {*DEFAULT, *_STANDARD})])
        self.alone = cache(self._alone)

    def _alone(self, name: str, measure: str | None) -> Outcome:
        descriptor, queries = find_descriptor(name), self._queries
        distances = self._table.distances(self._bench.bind(descriptor, measure), queries)
        values, present = self._table.rows[descriptor]
        distances[:, ~present] = np.inf
        rivals = distances <= distances[np.arange(len(queries)), queries, None]
        kinds = np.unique(values.view(f"V{values.strides[0]}").ravel(), return_inverse=True)[1]
        is_first = ~(rivals & (kinds[queries, None] != kinds)).any(axis=1)
        in_order = ranked(distances, self._relevant, queries)
        return Outcome(average_precision(ranks_in(in_order[1])), *clusters_in(*in_order), is_first)

    def merged(self, measures: Mapping[str, str]) -> Array:
        """The default scheme's average precisions."""
        features = self._bench.features(measures=measures)
        examples = [self._table.rows[feature.descriptor].values[self._queries] for feature in features]
        scores = self._table.scores(features, examples)
        return average_precision(ranks_of(scores, self._relevant, self._queries))


def measure(options: Options) -> Iterator[Row]:
    with ExitStack() as stack:
        sets = [LabelledSet(stack.enter_context(vizir.open(_library(name)))) for name in SETS]
        yield from against_mpeg7(sets)
        yield from contrast_against_euclid(sets)
        for name in DEFAULT:
            yield from challengers(sets, name, options.items)


def against_mpeg7(sets: list[LabelledSet]) -> Iterator[Row]:
    for rival in (None, "pattern-difference", "meehl"):
        yield from _compared(sets, rival, None)
    for name in _STANDARD:
        means = [
            np.mean([one.alone(name, measure).average_precision.mean() for one in sets])
            for measure in (None, "pattern-difference", "meehl")
        ]
        detail = f"pattern-difference {means[1]:.3f}; meehl {means[2]:.3f}"
        yield Row(f"{name}, MPEG-7's measure", means[0], "mAP", detail=detail)


def contrast_against_euclid(sets: list[LabelledSet]) -> Iterator[Row]:
    for rival in ("euclidean", "feature-contrast", _PAPERS_CONTRAST):
        yield from _compared(sets, rival, "euclidean")


def challengers(sets: list[LabelledSet], name: str, items: int) -> Iterator[Row]:
    """The measure with the best mean gain, and any that wins on most sets and loses on none."""
    own = [m.name if isinstance(m, Measure) else m for m in find_descriptor(name).measures]
    rivals = [rival for rival in dict.fromkeys([*own, *MEASURES.entry_points]) if rival != own[0]]
    gains, verdicts = np.empty((2, len(rivals), len(sets)))
    for column, one in enumerate(sets):
        usual = one.alone(name, None).average_precision
        pairs = [(one.alone(name, rival).average_precision, usual, one.groups) for rival in rivals]
        gains[:, column], verdicts[:, column] = _verdicts(pairs)
    is_winner = (verdicts.min(axis=1) >= 0) & (2 * verdicts.sum(axis=1) > len(sets))
    for number in _shortlist(gains, is_winner):
        rival = rivals[number]
        merged = _verdicts([(one.merged({name: rival}), one.merged({}), one.groups) for one in sets])
        first = np.mean([one.alone(name, rival).is_first.mean() for one in sets])
        detail = (
            f"alone {_marked(gains[number], verdicts[number])}; in the default scheme {_marked(*merged)}; "
            f"first for itself {first:.1%}; {_slowdown(name, rival, items):.2f}× the default search's time"
        )
        yield Row(f"{name}: {rival} for {own[0]}", gains[number].mean(), "mAP gained", detail=detail)


def _shortlist(gains: Array, is_winner: Array) -> list[int]:
    order = np.argsort(-gains.mean(axis=1)).tolist()
    return [number for number in order if number == order[0] or is_winner[number]]


def _compared(sets: list[LabelledSet], rival: str | None, baseline: str | None) -> Iterator[Row]:
    """Means over every set and MPEG-7 descriptor, and in how many of these pairings the rival does better."""
    cases = [
        (one.alone(name, rival), one.alone(name, baseline), one.groups) for one in sets for name in _STANDARD
    ]
    ours, theirs = (np.array([[field.mean() for field in case[side]] for case in cases]) for side in (0, 1))
    mean, lower = Outcome(*ours.mean(axis=0)), Outcome(*(ours < theirs).sum(axis=0))
    detail = (
        f"{mean.clusters:.1f} clusters; mean cluster distance {mean.cluster_distance:.3f}; "
        f"median pollution {np.median(ours[:, 3]):.2f}; first for itself {mean.is_first:.0%}"
    )
    if rival != baseline:
        verdicts = _verdicts([(a.average_precision, b.average_precision, groups) for a, b, groups in cases])[
            1
        ]
        detail += (
            f". Of {len(cases)} pairings against {baseline or 'MPEG-7'}: "
            f"mAP better in {sum(verdicts > 0)} and worse in {sum(verdicts < 0)}, "
            f"fewer clusters in {lower.clusters}, lower cluster distance in {lower.cluster_distance}"
        )
    yield Row(rival or "MPEG-7's measures", float(mean.average_precision), "mAP", detail=detail)


def _verdicts(pairs: list[tuple[Array, Array, Array]]) -> tuple[Array, Array]:
    """The gains, and their signs where they are significant together."""
    gains = np.array([first.mean() - second.mean() for first, second, _ in pairs])
    is_significant = np.array(holm([paired_p(*pair) for pair in pairs])) < LEVEL
    return gains, np.sign(gains).astype(int) * is_significant


def _marked(gains: Array, verdicts: Array) -> str:
    return " ".join(f"{gain:+.3f}{'*' if sign else ''}" for gain, sign in zip(gains, verdicts, strict=True))


def _slowdown(name: str, rival: str, items: int) -> float:
    queries, real = real_descriptions()
    examples = [list(query.values()) for query in queries[:5]]
    with vizir.open(large_library(blends, real, items)) as library:

        def search(measures: dict[str, str]) -> None:
            for example in examples:
                library.search(example, measure=measures)

        seconds = cpu_seconds({"own": partial(search, {}), "rival": partial(search, {name: rival})}, rounds=3)
    return seconds["rival"] / seconds["own"]


def _library(name: str) -> Path:
    def index(location: Path) -> None:
        with vizir.open(location) as library:
            library.index(brodatz_tiles() if name == "brodatz" else dataset(name), _HELD)

    return cached(f"claims-{name}-{descriptors_key(_HELD)}", index)
