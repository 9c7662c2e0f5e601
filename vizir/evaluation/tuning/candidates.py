"""The measures that a descriptor may get, with their distances on the sample."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.evaluation.table import Table
from vizir.evaluation.workbench import Workbench
from vizir.measures.bound import BoundMeasure
from vizir.measures.catalogue import find_measure
from vizir.measures.contract import Measure

# Few, since each costs a compilation and a matrix for each descriptor.
GENERAL = (
    "city-block",
    "euclidean",
    "chi-square",
    "hellinger",
    "canberra",
    "bray-curtis",
    "correlation",
    "standardised-euclidean",
    "mahalanobis",
)
_ABSENT = 1e12  # It scales to 1, as an absent row does in a search.


@dataclass(frozen=True, eq=False)
class Candidate:
    """`distances` go from each query to each item, in units of the measure's typical distance."""

    descriptor: Descriptor
    measure: str
    is_default: bool
    effort: float
    distances: Array

    @classmethod
    def of(cls, table: Table, queries: Array, bound: BoundMeasure) -> Candidate:
        descriptor, present = bound.descriptor, table.rows[bound.descriptor].present
        distances = table.distances(bound, queries) / np.float32(bound.measure.typical(descriptor))
        distances[:, ~present] = distances[~present[queries]] = _ABSENT
        effort = descriptor.length * bound.effort
        label = bound.measure.label
        return cls(descriptor, label, label == find_measure(descriptor, None).label, effort, distances)

    def scaled(self, rows: Array, scale: float) -> Array:
        distances = self.distances[rows]
        return np.asarray(distances / (distances + np.float32(scale)))


def candidates_for(
    bench: Workbench, table: Table, queries: Array, descriptor: Descriptor
) -> Iterator[Candidate]:
    """Its default measure, then those others that put an example first for itself as surely."""
    own = Candidate.of(table, queries, bench.bind(descriptor))
    yield own
    rivals, tried = _rivals_of_self(own, queries), {own.measure}
    for name in (*(m.name if isinstance(m, Measure) else m for m in descriptor.measures), *GENERAL):
        bound = bench.bind(descriptor, name)
        if bound.measure.label not in tried:
            tried.add(bound.measure.label)
            candidate = Candidate.of(table, queries, bound)
            nearest = candidate.distances.min(axis=1) >= _to_self(candidate, queries)
            if nearest.all() and _rivals_of_self(candidate, queries) <= rivals:
                yield candidate


def _to_self(candidate: Candidate, queries: Array) -> Array:
    return np.asarray(candidate.distances[np.arange(len(queries)), queries])


def _rivals_of_self(candidate: Candidate, queries: Array) -> int:
    return int(np.count_nonzero(candidate.distances <= _to_self(candidate, queries)[:, None]))
