"""From the scores of single queries to means, intervals and tests."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from vizir.arrays import Array
from vizir.evaluation import statistics
from vizir.evaluation.quality.records import Estimate, FeedbackRound, Method, MethodScores
from vizir.evaluation.quality.scoring import QueryScores

_MANY_METHODS = 10


class Summary:
    """Takes the methods in turn. Of their queries' scores it keeps only the first method's."""

    def __init__(self, groups: Array, seed: int) -> None:
        self._groups, self._seed = groups, seed
        self._methods: list[MethodScores] = []
        self._baselines: dict[int, Array] = {}  # By round.
        self._unanswered: list[str] = []
        self._unranked: list[str] = []

    def add(self, method: Method, scores: QueryScores, rounds: Array, seconds: float | None) -> None:
        """`rounds` goes by query, round and what `Session.next_round` gives."""
        gain, p_value = self._compared(0, scores.average_precision)
        self._methods.append(
            MethodScores(
                name=str(method),
                method=method,
                precision=self._estimate(scores.precision),
                recall=self._estimate(scores.recall),
                mean_average_precision=self._estimate(scores.average_precision),
                anmrr=self._estimate(scores.nmrr),
                bulls_eye=self._estimate(scores.bulls_eye),
                curve=tuple(scores.curve.mean(axis=0).round(6).tolist()),
                clusters=float(scores.clusters.mean()),
                cluster_distance=float(scores.cluster_distance.mean()),
                cluster_pollution=float(scores.cluster_pollution.mean()),
                query_seconds=seconds,
                gain=gain,
                p_value=p_value,
                rounds=tuple(self._round(n, *round.T) for n, round in enumerate(rounds.swapaxes(0, 1), 1)),
            )
        )
        if failed := np.count_nonzero(scores.found_nothing):
            self._unanswered.append(f"{method} ({failed:,})")
        if unranked := scores.unranked[~scores.found_nothing].max(initial=0):
            self._unranked.append(f"{method} ({unranked:,})")

    def methods(self) -> tuple[MethodScores, ...]:
        """With p-values that are corrected for the number of methods."""
        first, *others = self._methods
        stages = [others, *zip(*(method.rounds for method in others), strict=True)]
        corrected = [_corrected([each.p_value for each in stage]) for stage in stages]
        return first, *(
            replace(
                method,
                p_value=corrected[0][place],
                rounds=tuple(
                    replace(round, p_value=corrected[n][place]) for n, round in enumerate(method.rounds, 1)
                ),
            )
            for place, method in enumerate(others)
        )

    def notes(self) -> Iterator[str]:
        if self._unanswered:
            yield f"Queries that a method cannot answer count as finding nothing: {_few(self._unanswered)}."
        if self._unranked:
            yield (
                "Items with none of a method's descriptors are never found, which lowers its scores: "
                f"{_few(self._unranked)}. Index them with these descriptors."
            )
        raw = [method.p_value or 0 for method in self._methods[1:]]
        if len(raw) >= _MANY_METHODS and min(raw) < statistics.LEVEL <= min(statistics.holm(raw)):
            yield "So many methods leave the test too weak to tell any apart. Compare the best few alone."
        yield statistics.assumption(self._groups)

    def _round(self, number: int, full: Array, residual: Array, unaided: Array) -> FeedbackRound:
        compared, left = self._compared(number, full), ~np.isnan(residual)
        if not left.any():
            return FeedbackRound(self._estimate(full), None, None, *compared)
        rest = Estimate(*statistics.interval(residual[left], self._groups[left], self._seed))
        return FeedbackRound(self._estimate(full), rest, float(unaided[left].mean()), *compared)

    def _compared(self, round: int, scores: Array) -> tuple[Estimate | None, float | None]:
        if (first := self._baselines.setdefault(round, scores)) is scores:
            return None, None
        return self._estimate(scores - first), statistics.paired_p(scores, first, self._groups, self._seed)

    def _estimate(self, scores: Array) -> Estimate:
        return Estimate(*statistics.interval(scores, self._groups, self._seed))


def _few(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (", …" if names[5:] else "")


def _corrected(p_values: Sequence[float | None]) -> list[float]:
    return statistics.holm([p or 0 for p in p_values])
