"""Turns a merged result into the logical expression that holds exactly its hits."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from vizir.errors import InvalidArgumentError
from vizir.items import Hits
from vizir.search.logic import axis_label, cubes_around
from vizir.search.logic.expression import And, Axis
from vizir.search.query import Query


def as_expression(query: Query, run: Callable[[Query], Hits]) -> Query:
    if not isinstance(query, Query):
        raise InvalidArgumentError(f"to_expression takes a query from Library.query, not {query!r:.80}.")
    # A cube holds only hits if coming nearer on an axis never worsens the rank.
    if (
        query.rerank
        or query.model not in (None, "merge", "svm")
        or any(e.role == "unlike" for e in query.examples)
    ):
        raise InvalidArgumentError("Only a merged result, without negative examples or re-ranking, converts.")
    positives = [position for position, example in enumerate(query.examples) if example.role == "like"]
    labels = [label for hit in run(replace(query, k=1, offset=0)) for label in hit.parts]
    axes = [Axis(label, (position,) if positives[1:] else ()) for position in positives for label in labels]
    hits = run(
        replace(query, k=None if query.k is None else query.offset + query.k, offset=0, axes=tuple(axes))
    )
    if not (hits and axes):
        raise InvalidArgumentError("The query has no merged hits to convert.")
    axes = [axis for axis in axes if axis_label(axis) in hits[0].coordinates]
    names = [axis_label(axis) for axis in axes]
    cubes = cubes_around(
        axes, np.array([[hit.coordinates[name] for name in names] for hit in hits], np.float32)
    )
    return replace(
        query, k=None, condition=cubes if query.condition is None else And((query.condition, cubes))
    )
