"""From a query to the scan that answers it."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.errors import InvalidArgumentError
from vizir.measures.bound import BoundMeasure
from vizir.measures.catalogue import bind_measure
from vizir.registry import unknown_name
from vizir.search import feedback, reranking
from vizir.search.calibrations import Calibrations
from vizir.search.choosing import Holdings
from vizir.search.examples import ExampleReader
from vizir.search.feedback.marks import distances_among
from vizir.search.logic import axis_label, compile_expression, cubes_from_examples
from vizir.search.logic.expression import And, Axis, Expression
from vizir.search.marking import Marking
from vizir.search.plan import WHOLE, Condition, Interval, Scan, WeightedSum
from vizir.search.query import Query
from vizir.search.scoring import Evidence, Mark, Scoring, Space, features_of
from vizir.search.where import Where

CUBES = "cubes"
MODELS = {
    **feedback.MODELS,
    CUBES: "Keeps what lies in cubes around the positive examples, and not in the negative ones.",
}
MOST_DIMENSIONS = 10_000
_EVERYTHING = 2**62


class PreparedQuery:
    """Describes the examples, learns from them, and lays out distance space."""

    def __init__(
        self, query: Query, holdings: Holdings, calibrations: Calibrations, reader: ExampleReader
    ) -> None:
        if query.model not in (None, *MODELS):
            raise InvalidArgumentError(unknown_name("model", str(query.model), list(MODELS)))
        self.query = query
        self.depth = _depth(query.rerank)
        self.space = Space()
        self._holdings = holdings
        self._calibrations = calibrations
        self._dimensions: dict[Axis, list[int]] = {}
        self.features = features_of(holdings.members(query), self._bind)
        self._reader = reader
        ranked = [feature.descriptor for feature in self.features]
        marking = Marking(query, ranked, holdings, reader, self._bind)
        self._marks = marking.marks
        self.positives, self.negatives = marking.by_role["like"], marking.by_role["unlike"]
        self.expression = self._expression()
        condition = None if self.expression is None else compile_expression(self.expression, self._needed)
        self.scoring = self._learn(condition)
        axes = [Axis(descriptor.label) for descriptor in ranked if query.coordinates]
        self.axes = {
            axis_label(axis): found for axis in (*axes, *query.axes) if (found := self._dimensions_of(axis))
        }
        self.notes = [*marking.notes, *self.scoring.notes]
        self.scan = self._scan(condition)

    def _bind(self, descriptor: Descriptor, measure: str | None) -> BoundMeasure:
        return bind_measure(descriptor, measure, self._calibrations)

    def _expression(self) -> Expression | None:
        given = self.query.condition
        if self.query.model != CUBES:
            return given
        labels = [feature.descriptor.label for feature in self.features]
        distances = np.stack([_between(self._marks, feature.measure) for feature in self.features])
        cubes = cubes_from_examples(labels, [example.role for example in self.query.examples], distances)
        return cubes if given is None else And((given, cubes))

    def _dimensions_of(self, axis: Axis) -> list[int]:
        if axis not in self._dimensions:
            self._dimensions[axis] = self._find_dimensions(axis)
        return self._dimensions[axis]

    def _find_dimensions(self, axis: Axis) -> list[int]:
        descriptor = self._holdings.held(axis.descriptor)
        own = [feature.measure for feature in self.features if feature.descriptor == descriptor]
        measure = (
            own[0] if own and not axis.measure else self._bind(descriptor, axis.measure or self.query.measure)
        )
        marks = [self._marks[position] for position in axis.to] or self.positives
        found = [
            self.space.distance_to(m.values[descriptor], m.measure_for(measure))
            for m in marks
            if descriptor in m.values
        ]
        self._check_size()
        return found

    def _needed(self, axis: Axis) -> list[int]:
        if not (dimensions := self._dimensions_of(axis)):
            raise InvalidArgumentError(f"The condition on {axis_label(axis)} has no example to measure from.")
        return dimensions

    def _learn(self, condition: Condition | None) -> Scoring:
        query, positives, negatives = self.query, self.positives, self.negatives
        model, exponential = query.model, query.transform == "exponential"
        if self.depth and not positives:
            raise InvalidArgumentError("Re-ranking needs a positive example.")
        if model == CUBES and positives:
            model, negatives = "merge", []
        elif model is None and not negatives and (exponential or any(e.descriptors for e in query.examples)):
            model = "merge"  # These options belong to merging.
        elif model is None and query.has_words:
            model = "merge"  # Hits should fit the words and the pictures, not either.
        if positives or negatives:
            evidence = Evidence(
                self.features, positives, negatives, exponential, self._bind, self._calibrations
            )
            return feedback.learn(None if model == CUBES else model, evidence, self.space)
        if condition is None:
            raise InvalidArgumentError("A search needs a positive or negative example, or a condition.")
        bounded = sorted(set(_bounded_dimensions(condition)))
        return Scoring.of_sum(
            WeightedSum({dimension: 1 / len(bounded) for dimension in bounded}, exponential)
        )

    def _scan(self, condition: Condition | None) -> Scan:
        query = self.query
        self._check_size()
        wanted = _EVERYTHING if query.k is None else min(query.offset + query.k, _EVERYTHING)
        # Other distances are not the scores themselves, and are compared with the threshold afterwards.
        is_plain = not self.depth and self.scoring.distances is None
        limit = (
            query.max_distance
            if is_plain and query.max_distance is not None and query.max_distance < 1
            else None
        )
        return Scan(
            self.space.dimensions,
            self.scoring.score,
            0 if query.k == 0 else max(wanted, self.depth),
            condition,
            self._where(),
            pinned=tuple(mark.id for mark in self.positives if mark.id),
            limit=None if limit is None else int(limit * WHOLE),
            explain=query.explain,
            shortcuts=query.shortcuts,
            partial=query.partial,
            origins=self._origins() if query.explain else (),
        )

    def _where(self) -> Where:
        """A still meets only key frames, which gives the best time. A shot meets shots too."""
        where = self.query.where
        if where.level or not self._holdings.has_video:
            return where
        ids = [mark.id for mark in self._marks if mark.id]
        by_shot = self._reader.has_shot(self.query.examples, ids)
        return replace(where, level=("shot", "key-frame") if by_shot else ("key-frame",))

    def _origins(self) -> tuple[str, ...]:
        """Examples are numbered as in a condition's text."""
        names = {
            id(values): f"#{number}"
            for number, mark in enumerate(self._marks, 1)
            for values in mark.values.values()
        }
        dimensions = range(len(self.space.descriptors))
        return tuple(names.get(id(self.space.origins.get(d)), "the learnt query") for d in dimensions)

    def _check_size(self) -> None:
        if len(self.space.descriptors) > MOST_DIMENSIONS:
            raise InvalidArgumentError(
                f"A search measures at most {MOST_DIMENSIONS:,} distances for each item."
            )


def _depth(rerank: bool | int) -> int:
    if rerank > reranking.DEEPEST:
        raise InvalidArgumentError(
            f"Re-ranking takes at most {reranking.DEEPEST:,} candidates, not {rerank:,}."
        )
    return reranking.DEFAULT_DEPTH if rerank is True else int(rerank)


def _between(marks: list[Mark], measure: BoundMeasure) -> Array:
    """The scaled distance from each example to every other, as the scan would find it."""
    having = [position for position, mark in enumerate(marks) if measure.descriptor in mark.values]
    distances = np.ones((len(marks), len(marks)), np.float32)
    if having:
        distances[np.ix_(having, having)] = distances_among([marks[position] for position in having], measure)
    return distances


def _bounded_dimensions(condition: Condition) -> Iterator[int]:
    """Those in which a hit has to be near."""
    if not isinstance(condition, Interval):
        for part in condition.parts:
            yield from _bounded_dimensions(part)
    elif condition.high < 1:
        yield condition.dimension
