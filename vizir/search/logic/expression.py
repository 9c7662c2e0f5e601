"""The expressions that a query carries."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from vizir.errors import InvalidArgumentError

MOST_CONDITIONS = 10_000
MOST_LEVELS = 32
TOO_MANY = f"An expression holds at most {MOST_CONDITIONS:,} conditions."
TOO_DEEP = f"An expression nests at most {MOST_LEVELS} levels deep."


class Axis(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One descriptor's scaled distance to the nearest of some examples.

    `to` holds positions among the query's examples. Empty, it stands for the positive ones.
    Without a `measure`, the query's measure for that descriptor applies.
    """

    descriptor: str
    to: tuple[int, ...] = ()
    measure: str | None = None


class Within(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag="within"):
    """low ≤ distance ≤ high."""

    axis: Axis
    low: float = 0
    high: float = 1


class And(Struct, frozen=True, forbid_unknown_fields=True, tag="and"):
    parts: tuple[Expression, ...]


class Or(Struct, frozen=True, forbid_unknown_fields=True, tag="or"):
    parts: tuple[Expression, ...]


class Not(Struct, frozen=True, forbid_unknown_fields=True, tag="not"):
    part: Expression


Expression = Within | And | Or | Not


def joined(kind: type[And] | type[Or], parts: Iterable[Expression]) -> Expression:
    listed = tuple(parts)
    return listed[0] if len(listed) == 1 else kind(listed)


def conditions_in(expression: Expression) -> Iterator[Within]:
    """From left to right. Refuses an expression as soon as it passes a limit, and never recurses."""
    pending, leaves = [(expression, 0)], 0
    while pending:
        node, level = pending.pop()
        if not isinstance(node, Expression):
            raise InvalidArgumentError(
                f"A condition is text, or is made with vizir.by. It cannot be of type {type(node).__name__}."
            )
        if level > MOST_LEVELS:
            raise InvalidArgumentError(TOO_DEEP)
        parts = () if isinstance(node, Within) else (node.part,) if isinstance(node, Not) else node.parts
        leaves += not parts
        if leaves + len(parts) > MOST_CONDITIONS:
            raise InvalidArgumentError(TOO_MANY)
        pending += [(part, level + 1) for part in reversed(parts)]
        if isinstance(node, Within):
            yield node


def axes_in(expression: Expression) -> list[Axis]:
    """Each once, in order of appearance."""
    return list(dict.fromkeys(condition.axis for condition in conditions_in(expression)))
