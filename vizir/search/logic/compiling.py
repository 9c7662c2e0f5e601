"""From an expression over axes to a scan's condition over dimensions."""

from collections.abc import Callable, Iterable

import numpy as np

from vizir.errors import InvalidArgumentError
from vizir.search.logic.bounds import just_above, just_below
from vizir.search.logic.expression import And, Axis, Expression, Not, Within, axes_in, conditions_in
from vizir.search.plan import AllOf, AnyOf, Condition, Interval

MOST_COMPARISONS = 100_000


def compile_expression(expression: Expression, dimensions_of: Callable[[Axis], list[int]]) -> Condition:
    """`dimensions_of` gives one dimension for each member of an axis's group. The nearest counts."""
    groups = {axis: dimensions_of(axis) for axis in axes_in(expression)}
    if sum(len(groups[condition.axis]) for condition in conditions_in(expression)) > MOST_COMPARISONS:
        raise InvalidArgumentError(
            f"An expression makes at most {MOST_COMPARISONS:,} comparisons: "
            "one for each condition and each example that it refers to."
        )

    def compiled(node: Expression, is_negated: bool) -> Condition:
        if isinstance(node, Not):
            return compiled(node.part, not is_negated)
        if isinstance(node, Within):
            low, high = float(np.float32(node.low)), float(np.float32(node.high))
            return (_outside if is_negated else _inside)(groups[node.axis], low, high)
        kind = AllOf if isinstance(node, And) != is_negated else AnyOf
        return _joined(kind, (compiled(part, is_negated) for part in node.parts))

    return compiled(expression, False)


def _inside(group: list[int], low: float, high: float) -> Condition:
    """Some member lies in the interval, and none is nearer."""
    some = _joined(AnyOf, (Interval(dimension, low, high) for dimension in group))
    if low == 0 or len(group) == 1:
        return some
    none_nearer = _joined(AllOf, (Interval(dimension, low, 1) for dimension in group))
    return _joined(AllOf, [some, none_nearer]) if high < 1 or not group else none_nearer


def _outside(group: list[int], low: float, high: float) -> Condition:
    if not group:
        return AllOf(())
    nearer = [_inside(group, 0, just_below(low))] if low > 0 else []
    farther = [_inside(group, just_above(high), 1)] if high < 1 else []
    return _joined(AnyOf, nearer + farther)


def _joined(kind: type[AllOf] | type[AnyOf], parts: Iterable[Condition]) -> Condition:
    """Flat, so that a planner is free to order all parts of one kind."""
    flat = tuple(inner for part in parts for inner in (part.parts if isinstance(part, kind) else (part,)))
    return flat[0] if len(flat) == 1 else kind(flat)
