"""How the marked examples of a query become a score, and scores become distances."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.descriptors.stored import stored_form
from vizir.measures.bound import BoundMeasure
from vizir.measures.calibration import Calibration
from vizir.search.plan import WHOLE, Dimension, Ranking, Score, WeightedSum
from vizir.search.schemes import Member


@dataclass(frozen=True)
class Feature:
    """One descriptor of a query. The weights of all features sum to 1."""

    measure: BoundMeasure
    weight: float

    @property
    def descriptor(self) -> Descriptor:
        return self.measure.descriptor


def features_of(
    members: Sequence[Member], bind: Callable[[Descriptor, str | None], BoundMeasure]
) -> list[Feature]:
    return [Feature(bind(m.descriptor, m.measure).rescaled(m.scale), m.weight) for m in members]


@dataclass(frozen=True, eq=False)
class Mark:
    """A described example. It has no values for a descriptor that does not apply to it or count for it."""

    values: dict[Descriptor, Array]
    weight: float = 1.0
    id: str | None = None  # If it is an item of the library.
    payloads: dict[Descriptor, bytes] = field(default_factory=dict)  # Those that re-ranking will verify.
    # For words that lie apart from pictures: the measures from them. Their values are not a picture's.
    apart: dict[Descriptor, BoundMeasure] = field(default_factory=dict)

    def measure_for(self, between_pictures: BoundMeasure) -> BoundMeasure:
        return self.apart.get(between_pictures.descriptor, between_pictures)


@dataclass(frozen=True)
class Evidence:
    """What a model learns from. There is at least one mark, and every mark has values."""

    features: Sequence[Feature]
    positives: Sequence[Mark]
    negatives: Sequence[Mark]
    exponential: bool
    bind: Callable[[Descriptor, str | None], BoundMeasure]  # Any measure, calibrated for this library.
    calibration: Callable[[Descriptor], Calibration]


class Space:
    """Collects the dimensions of a scan. Asking twice for one gives the same number."""

    def __init__(self) -> None:
        self.descriptors: list[Descriptor] = []
        self.origins: dict[int, Array] = {}  # The values that a dimension measures from, if it has any.
        self._numbers: dict[Dimension, int] = {}

    @property
    def dimensions(self) -> tuple[Dimension, ...]:
        return tuple(self._numbers)

    def distance_to(self, values: Array, measure: BoundMeasure) -> int:
        dimension = self.add(measure, measure.query_of(values), measure.typical)
        self.origins.setdefault(dimension, values)
        return dimension

    def add(self, measure: BoundMeasure, query: Array, typical: float) -> int:
        spelling = stored_form(measure.descriptor).spelling
        dimension = Dimension(spelling, measure.measure.label, query.tobytes(), typical)
        if dimension not in self._numbers:
            self._numbers[dimension] = len(self._numbers)
            self.descriptors.append(measure.descriptor)
        return self._numbers[dimension]


@dataclass(frozen=True)
class Scoring:
    """What a model learnt.

    `distances` maps scores, as fractions of 1, into [0, 1] without changing their order. `blame` gives for
    each ranked row the parts of its distance, by dimension and to any scale. `notes` go to the user.
    """

    score: Score
    blame: Callable[[Ranking], Array]
    distances: Callable[[Array], Array] | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of_sum(cls, score: WeightedSum, notes: tuple[str, ...] = ()) -> Scoring:
        def blame(ranking: Ranking) -> Array:
            weights = np.zeros(ranking.distances.shape[1])
            weights[list(score.weights)] = list(score.weights.values())
            return np.asarray(
                weights * (-np.expm1(-ranking.distances) if score.exponential else ranking.distances)
            )

        return cls(score, blame, notes=notes)

    def distances_of(self, ranking: Ranking) -> Array:
        # Rounding each share up can lift the worst score just above WHOLE.
        fractions = np.minimum(ranking.scores / WHOLE, 1)
        return self.distances(fractions) if self.distances else fractions


def merged(
    features: Sequence[Feature], marks: Sequence[Mark], space: Space, exponential: bool = False
) -> WeightedSum:
    """Linear weighted merging: the weighted mean over each descriptor and the examples that count for it."""
    weights: dict[int, float] = {}
    for mark in marks:
        for feature in features:
            if (values := mark.values.get(feature.descriptor)) is not None:
                dimension = space.distance_to(values, mark.measure_for(feature.measure))
                weights[dimension] = weights.get(dimension, 0) + feature.weight * mark.weight
    total = math.fsum(weights.values())
    return WeightedSum({dimension: weight / total for dimension, weight in weights.items()}, exponential)
