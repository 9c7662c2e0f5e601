"""Runs an evaluation: each method answers every query, and ranks all other items."""

import statistics
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from msgspec.structs import replace

from vizir.arrays import Array
from vizir.errors import InvalidArgumentError
from vizir.evaluation.quality.methods import methods_of
from vizir.evaluation.quality.rankings import Ranker, Rankings
from vizir.evaluation.quality.records import Evaluation, EvaluationOptions, Method
from vizir.evaluation.quality.scoring import QueryScores, Session, scores_of
from vizir.evaluation.quality.summary import Summary
from vizir.evaluation.truth.records import Truth
from vizir.evaluation.truth.relevance import Relevance
from vizir.evaluation.truth.resolving import relevance_of
from vizir.evaluation.workbench import Workbench
from vizir.search.scoring import Feature
from vizir.threads import in_parallel, usable_cores

_RANKS_A_BLOCK = 2**17  # It bounds the memory, and a block stays in the processor's cache.
_RANKS_A_BATCH = 2**19
_QUERIES_A_BATCH = 64
_RERANKED_A_BATCH = 4  # One may take a second, and a job must be able to stop.
_TIMED_QUERIES = 5
_MOST_UNMATCHED = 200


def run(bench: Workbench, evaluation: Evaluation) -> Iterator[Evaluation]:
    """The evaluation after each batch of queries. The last one is done."""
    options = evaluation.options
    relevance = relevance_of(census := bench.census(options.where), options.truth)
    methods, queries = methods_of(bench, options), relevance.sample(options.sample, options.seed)
    evaluation = replace(
        evaluation,
        state="running",
        items=len(relevance.ids),
        classes=len(relevance.class_names),
        queries=len(queries),
        unmatched=tuple(name[:500] for name in relevance.unmatched[:_MOST_UNMATCHED]),
        unmatched_count=len(relevance.unmatched),
    )
    yield evaluation
    trial = _Trial(bench, Ranker(bench, census, methods, len(queries)), relevance, options, queries)
    summary = Summary(relevance.groups[queries], options.seed)
    for place, method in enumerate(methods):
        batches, answered, totals = [], 0, np.zeros(3)
        for batch in trial.batches(method, lenient=place > 0):
            if batch:
                batches.append(batch)
                answered += len(batch[0].precision)
                totals += np.sum(batch[0][:3], axis=1)
            if batch and not place:
                evaluation = _with_means(evaluation, answered, *(totals / answered).tolist())
            yield replace(evaluation, done=(place + answered / len(queries)) / len(methods))
        scores = QueryScores(*map(np.concatenate, zip(*(scores for scores, _ in batches), strict=True)))
        summary.add(method, scores, np.concatenate([rounds for _, rounds in batches]), trial.seconds(method))
    first, *_ = scored = summary.methods()
    means = first.precision.mean, first.recall.mean, first.mean_average_precision.mean
    yield replace(
        _with_means(evaluation, len(queries), *means),
        state="done",
        done=1.0,
        options=replace(options, truth=Truth(options.truth.source, options.truth.name)),
        methods=scored,
        notes=(*relevance.notes, *summary.notes()),
    )


def _with_means(
    evaluation: Evaluation, answered: int, precision: float, recall: float, average: float
) -> Evaluation:
    return replace(
        evaluation, answered=answered, precision=precision, recall=recall, mean_average_precision=average
    )


class _Trial:
    """Puts the same queries to any method."""

    def __init__(
        self,
        bench: Workbench,
        ranker: Ranker,
        relevance: Relevance,
        options: EvaluationOptions,
        queries: Array,
    ) -> None:
        self._library, self._ranker, self._relevance = bench.library, ranker, relevance
        self._options, self._queries = options, queries
        self._most_relevant = int(relevance.counts(queries).max())

    def batches(self, method: Method, lenient: bool) -> Iterator[tuple[QueryScores, Array] | None]:
        """The scores of first rankings and of feedback rounds, in order. None shows that work goes on."""
        items, rounds = len(self._relevance.ids), self._options.rounds
        if not rounds and (features := self._ranker.plain_features(method, self._queries)):
            blocks = _pieces(self._queries, _RANKS_A_BLOCK // items)
            for start in range(0, len(blocks), wave := usable_cores()):
                for scores in in_parallel(partial(self._plain, features), blocks[start : start + wave]):
                    yield scores, np.empty((len(scores.precision), 0, 3))
            return
        most = _RERANKED_A_BATCH if method.rerank else _QUERIES_A_BATCH
        for queries in _pieces(self._queries, min(_RANKS_A_BATCH // items, most)):
            first = self._ranker.rank(method, queries, lenient=lenient)
            relevant, after = self._relevance.relevant(queries), np.empty((len(queries), rounds, 3))
            session = Session(self._ranker, method, queries, first, relevant)
            for round in range(rounds):
                yield None
                after[:, round] = session.next_round(self._options, lenient)
            yield self._scores(first, relevant), after

    def seconds(self, method: Method) -> float | None:
        """Of a search as users make it. The median passes over the first, which may load code."""
        times = []
        for row in self._queries[:: -(-len(self._queries) // _TIMED_QUERIES)].tolist():
            query, start = replace(self._ranker.query(method, [row]), k=self._options.k), time.perf_counter()
            with suppress(InvalidArgumentError):
                self._library.run(query)
                times.append(time.perf_counter() - start)
        return statistics.median_low(times) if times else None

    def _plain(self, features: list[Feature], queries: Array) -> QueryScores:
        return self._scores(self._ranker.by_table(features, queries), self._relevance.relevant(queries))

    def _scores(self, rankings: Rankings, relevant: Array) -> QueryScores:
        return scores_of(rankings, relevant, self._options.k, self._most_relevant)


def _pieces(queries: Array, size: int) -> list[Array]:
    return np.split(queries, range(size or 1, len(queries), size or 1))
