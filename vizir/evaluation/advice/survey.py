"""Rates descriptors on a sample of a collection."""

from dataclasses import replace as with_fields

import numpy as np
from msgspec.structs import replace

from vizir.arrays import Array
from vizir.errors import InvalidArgumentError
from vizir.evaluation.advice.neighbourhoods import agreements, merged, prominence, to_others
from vizir.evaluation.advice.predictor import LEAST_ITEMS, Predictor
from vizir.evaluation.advice.records import AdviceOptions, Rating
from vizir.evaluation.workbench import Workbench
from vizir.search.schemes import Member, Scheme
from vizir.search.scoring import Feature


class Survey:
    """`members` are the scheme to start from, then the other descriptors with the weight 0."""

    def __init__(self, bench: Workbench, options: AdviceOptions) -> None:
        self._seed = options.seed
        self._predictor = Predictor(bench.library, bench.table, options.where, options.k, options.seed)
        self.ids, self.items = self._predictor.ids, self._predictor.items
        if self.items < LEAST_ITEMS:
            raise InvalidArgumentError(f"Advice needs at least {LEAST_ITEMS} items, and has {self.items}.")
        self.members = list(bench.holdings.chosen(options.descriptors))
        if options.descriptors is None:
            chosen = {member.descriptor for member in self.members}
            self.members += [Member(held, 0.0) for held in bench.holdings.usable() if held not in chosen]
        self.measures = [bench.bind(m.descriptor, m.measure).rescaled(m.scale) for m in self.members]
        self._table = self._predictor.table([member.descriptor for member in self.members])
        self._present = [self._table.rows[member.descriptor].present for member in self.members]
        self._scaled: dict[int, Array] = {}

    def rate(self, number: int) -> Rating:
        """One member, but for its agreement. Rate them all before calling the methods below."""
        member, measure, present = self.members[number], self.measures[number], self._present[number]
        label, rows = member.descriptor.label, np.flatnonzero(present)
        distances = self._table.distances(measure, np.arange(len(self._table)))
        distances[:, ~present] = distances[~present] = 0
        scaled = self._scaled[number] = measure.scaled(distances)
        scaled[:, ~present] = 1
        typical = measure.typical / (member.scale or 1)
        return Rating(
            label,
            coverage=len(rows) / len(present),
            r_k=self._predictor.r_k([Feature(measure, 1)], self._table, distances, {label: 1}),
            prominence=prominence(to_others(scaled, rows)),
            spread=float(np.median(to_others(distances, rows))) / typical if len(rows) > 1 else None,
            start_weight=member.weight,
        )

    def compared(self, ratings: list[Rating]) -> list[Rating]:
        found = agreements([self._scaled[n] for n in range(len(ratings))], self._present, self._seed)
        return [replace(rating, agreement=share) for rating, share in zip(ratings, found, strict=True)]

    def prominence_of(self, weights: Array) -> float | None:
        """Of the merged distance. Every scheme is judged on the items that the first one can find."""
        used = np.flatnonzero(weights).tolist()
        distances = merged([self._scaled[n] for n in used], [weights[n] * self._present[n] for n in used])
        found = [present for present, m in zip(self._present, self.members, strict=True) if m.weight]
        return prominence(to_others(distances, np.flatnonzero(np.any(found, axis=0))))

    def scheme(self, weights: Array) -> Scheme:
        """It keeps the measures and scales of the scheme at the start."""
        members = [with_fields(m, weight=w) for m, w in zip(self.members, weights.tolist(), strict=True) if w]
        members.sort(key=lambda member: -member.weight)
        # A bare name stands for any parameters, so it must come before those that spell theirs out.
        named = sorted(members, key=lambda member: member.descriptor.label)
        return Scheme(
            {member.descriptor.label: member.weight for member in members},
            {member.descriptor.label: member.measure for member in named if member.measure},
            {member.descriptor.label: member.scale for member in named if member.scale},
        )
