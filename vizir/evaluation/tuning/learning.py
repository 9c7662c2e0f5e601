"""Coordinate ascent on mAP: one descriptor at a time gets the weight, measure and scale that do best."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Literal

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.evaluation.tuning.candidates import Candidate
from vizir.evaluation.tuning.mixtures import Mixture, Term, effort_of, merged
from vizir.evaluation.tuning.precision import precisions_with

type Stage = Literal["weights", "measures", "scales"]
STAGES: tuple[Stage, ...] = "weights", "measures", "scales"
PASSES = 4
SCALES = 1 / 16, 1 / 4, 1.0, 4.0, 16.0
_FACTORS = 0.25, 0.5, 0.7, 1.4, 2.0, 4.0
_FIRST_SHARES = 0.05, 0.15, 0.4  # The influence of a descriptor that joins, against that of the rest.
_LEAST_GAIN = 0.0002
_ERRORS_TO_REWEIGH = 0.5  # A step must gain so many standard errors, or it is probably chance.
_ERRORS_TO_SWITCH = 1.0
_PRICE_OF_DOUBLING = 0.004  # In mAP, for each doubling of the effort beyond the default's.
_OUT_OF_REACH = 1e9
_SPREAD_QUERIES = 64


class Learner:
    """Sees only the `relevant` pairs and the `visible` ones, both by query and item."""

    def __init__(
        self,
        candidates: Mapping[Descriptor, Sequence[Candidate]],
        relevant: Array,
        visible: Array,
        free: float,
    ) -> None:
        """`free` is the effort that a scheme need not pay for."""
        self._candidates, self._free = candidates, free
        relevant = relevant & visible
        self._rows = np.flatnonzero(relevant.any(axis=1))
        self._starts = np.append(0, relevant[self._rows].sum(axis=1).cumsum())
        self._relevant = np.ascontiguousarray(np.nonzero(relevant[self._rows])[1])
        self._hidden = np.where(visible[self._rows], np.float32(0), np.float32(_OUT_OF_REACH))
        self._columns = visible.any(axis=0)
        self._spreads: dict[tuple[Candidate, float], float] = {}

    def best_of(self, mixtures: Sequence[Mixture]) -> Mixture:
        if not len(self._rows):
            return mixtures[0]
        return max(mixtures, key=lambda mixture: self._merits(mixture).mean())

    def improved(self, mixture: Mixture, stage: Stage) -> Iterator[Mixture]:
        """The best so far, after each descriptor of each pass."""
        yield mixture
        for _ in range(PASSES if len(self._rows) > 1 else 0):
            before = mixture
            for descriptor in self._candidates:
                yield (mixture := self._stepped(mixture, descriptor, stage))
            if mixture is before:
                return

    def _stepped(self, mixture: Mixture, descriptor: Descriptor, stage: Stage) -> Mixture:
        now = mixture.get(descriptor)
        rest = {key: term for key, term in mixture.items() if key != descriptor}
        base, effort = self._hidden + merged(rest, self._rows), effort_of(rest)
        idle = Term(self._candidates[descriptor][0], 0)
        before = self._merits_with(base, effort, now or idle)
        best, best_gain = now, 0.0
        for term in (*([idle] if now and rest else []), *self._trials(descriptor, now, rest, stage)):
            gains = self._merits_with(base, effort, term) - before
            kept = now or idle
            is_switch = term.weight and (term.candidate, term.scale) != (kept.candidate, kept.scale)
            errors = _ERRORS_TO_SWITCH if is_switch else _ERRORS_TO_REWEIGH
            doubt = max(_LEAST_GAIN, errors * gains.std(ddof=1) / math.sqrt(len(gains)))
            # A descriptor leaves as soon as it does no good.
            if (gain := gains.mean() - (doubt if term.weight else -1e-12)) > best_gain:
                best, best_gain = term, gain
        if best is None or best is now:
            return mixture
        terms = {**rest, descriptor: best} if best.weight else rest
        total = sum(term.weight for term in terms.values())
        return {key: Term(term.candidate, term.weight / total, term.scale) for key, term in terms.items()}

    def _trials(
        self, descriptor: Descriptor, now: Term | None, rest: Mixture, stage: Stage
    ) -> Iterator[Term]:
        """A new measure or scale takes the weight at which it has about the influence of the old."""
        every = self._candidates[descriptor]
        held = now or Term(every[0], 0)
        influence = self.influence(held)
        if influence:
            influences = [0.7 * influence, 1.4 * influence]
            yield from (Term(held.candidate, held.weight * factor, held.scale) for factor in _FACTORS)
        else:
            influences = [share * (sum(map(self.influence, rest.values())) or 1) for share in _FIRST_SHARES]
        forms = [(candidate, held.scale) for candidate in ([held.candidate] if stage == "weights" else every)]
        if stage == "scales":
            forms += [(held.candidate, scale) for scale in SCALES if scale != held.scale]
        for (candidate, scale), wanted in product(forms, influences):
            is_tried = influence and (candidate, scale) == (held.candidate, held.scale)
            if not is_tried and (spread := self._spread(candidate, scale)) > 1e-6:
                yield Term(candidate, wanted / spread, scale)

    def influence(self, term: Term) -> float:
        return term.weight * self._spread(term.candidate, term.scale)

    def _spread(self, candidate: Candidate, scale: float) -> float:
        """How much a query's scaled distances vary."""
        if not len(self._rows):
            return 0
        if (candidate, scale) not in self._spreads:
            scaled = candidate.scaled(self._rows[:: 1 + len(self._rows) // _SPREAD_QUERIES], scale)
            self._spreads[candidate, scale] = float(scaled[:, self._columns].std(axis=1, dtype=float).mean())
        return self._spreads[candidate, scale]

    def _merits(self, mixture: Mixture) -> Array:
        idle = Term(next(iter(mixture.values())).candidate, 0)
        return self._merits_with(self._hidden + merged(mixture, self._rows), effort_of(mixture), idle)

    def _merits_with(self, base: Array, effort: float, term: Term) -> Array:
        """Each query's average precision, less the price of the effort."""
        out, distances = np.empty(len(self._rows)), term.candidate.distances
        precisions_with(
            base, distances, self._rows, float(term.weight), term.scale, self._starts, self._relevant, out
        )
        effort += term.candidate.effort if term.weight else 0
        return out - _PRICE_OF_DOUBLING * math.log2(max(effort / self._free, 1))
