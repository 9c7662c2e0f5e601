"""Expressions as the text that the parser reads."""

from vizir.search.logic.bounds import bound
from vizir.search.logic.expression import And, Axis, Expression, Not, Or, Within, axes_in


def axis_label(axis: Axis) -> str:
    """Text counts examples from #1."""
    group = ", ".join(f"#{position + 1}" for position in axis.to)
    return axis.descriptor + f" to {group}" * bool(group) + f" by {axis.measure}" * bool(axis.measure)


def format_expression(expression: Expression) -> str:
    """Reads back as the same expression, with the same `float32` bounds."""
    return _text(expression, {axis: axis_label(axis) for axis in axes_in(expression)})


def _text(node: Expression, labels: dict[Axis, str], is_operand: bool = False) -> str:
    if isinstance(node, Within):
        return _comparison(node, labels[node.axis])
    if isinstance(node, Not):
        if isinstance(node.part, Within):
            return _comparison(node.part, labels[node.part.axis], is_negated=True)
        return f"not {_text(node.part, labels, is_operand=True)}"
    if not node.parts:
        return "false" if isinstance(node, Or) else "true"
    word = " and " if isinstance(node, And) else " or "
    text = word.join(_text(part, labels, is_operand=True) for part in node.parts)
    return f"({text})" if is_operand else text


def _comparison(within: Within, label: str, is_negated: bool = False) -> str:
    low, high = (repr(bound(side)).removesuffix(".0") for side in (within.low, within.high))
    if low == "0":
        return f"{label} {'>' if is_negated else '<='} {high}"
    if high == "1":
        return f"{label} {'<' if is_negated else '>='} {low}"
    return "not " * is_negated + f"{low} <= {label} <= {high}"
