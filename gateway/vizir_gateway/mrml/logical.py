"""VizIR's logicalQuery: clusters in distance space, as a query with a condition."""

from collections.abc import Callable

from vizir.errors import InvalidArgumentError
from vizir.search.logic.expression import And, Axis, Expression, Not, Or, Within, joined
from vizir.search.query import MOST_EXAMPLES, Example, Query
from vizir.search.where import Where
from vizir_gateway.mrml.reading import Element, number

MOST_DIMENSIONS = 256
_DIMENSIONS = "clusterRestriction/clusterDimension"


def logical_query(
    request: Element,
    item_at: Callable[[str], str],
    descriptor_named: Callable[[str], str],
    where: Where,
    k: int,
) -> Query:
    """The matches are ranked by the positive examples, with the descriptors of their dimensions."""
    if len(request.findall(f"clusterDefinition/{_DIMENSIONS}")) > MOST_DIMENSIONS:
        raise InvalidArgumentError(f"A logicalQuery has at most {MOST_DIMENSIONS} cluster dimensions.")
    positions: dict[str, int] = {}
    liked: set[int] = set()
    descriptors: dict[str, float] = {}
    wanted: list[Expression] = []
    unwanted: list[Expression] = []
    for definition in request.iterfind("clusterDefinition"):
        positive: list[Expression] = []
        negative: list[Expression] = []
        for dimension in definition.iterfind(_DIMENSIONS):
            low, high = _bounds(dimension)
            descriptor = descriptor_named(_child(dimension, "descriptor").get("name", ""))
            group = _child(dimension, "mediaGroup")
            kind = group.get("type") or "positive"
            if kind not in ("positive", "negative"):
                continue
            members = tuple(positions.setdefault(location, len(positions)) for location in _locations(group))
            (positive if kind == "positive" else negative).append(
                Within(Axis(descriptor, members), low, high)
            )
            if kind == "positive":
                liked.update(members)
                descriptors[descriptor] = 1.0
        if positive:
            wanted.append(joined(And, [*positive, *map(Not, negative)]))
        elif negative:
            unwanted.append(Not(joined(And, negative)))
    if not wanted:
        raise InvalidArgumentError("A logicalQuery needs a dimension with a positive mediaGroup.")
    if len(positions) > MOST_EXAMPLES:
        raise InvalidArgumentError(f"A query has at most {MOST_EXAMPLES:,} examples.")
    examples = tuple(
        Example(item=item_at(location), role="like" if position in liked else "neutral")
        for location, position in positions.items()
    )
    condition = joined(And, [joined(Or, wanted), *unwanted])
    return Query(examples, k, descriptors=descriptors, where=where, model="merge", condition=condition)


def _bounds(dimension: Element) -> tuple[float, float]:
    low, high = max(number(dimension, "lowerBound"), 0), min(number(dimension, "upperBound"), 1)
    if low > high:
        raise InvalidArgumentError("Bounds are distances from 0 to 1, and lowerBound is the smaller one.")
    return low, high


def _locations(group: Element) -> list[str]:
    _child(group, "mediaObject")
    return list(dict.fromkeys(member.get("dataLocation", "") for member in group.iterfind("mediaObject")))


def _child(parent: Element, name: str) -> Element:
    if (child := parent.find(name)) is None:
        raise InvalidArgumentError(f"A {parent.tag!s} needs a {name}.")
    return child
