"""Expressions written in Python: `(by("color-layout") <= 0.2) & ~by("edge-histogram").between(0.1, 0.3)`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from vizir.errors import InvalidArgumentError
from vizir.parameters import parse, spell
from vizir.search.logic.bounds import between, compared
from vizir.search.logic.expression import MOST_CONDITIONS, TOO_MANY, And, Axis, Expression, Not, Or


@dataclass(frozen=True, eq=False, repr=False)
class Clause:
    """An expression whose axes may still name examples, where a query has their positions."""

    draft: Expression

    def __and__(self, other: Clause) -> Clause:
        return self._joined(And, other)

    def __or__(self, other: Clause) -> Clause:
        return self._joined(Or, other)

    def __invert__(self) -> Clause:
        return Clause(self.draft.part if isinstance(self.draft, Not) else Not(self.draft))

    def __bool__(self) -> NoReturn:
        raise InvalidArgumentError(
            "Python cannot pass on `and`, `or`, `not` or a chained comparison. "
            "Write &, | and ~, and by(...).between(low, high)."
        )

    def _joined(self, kind: type[And] | type[Or], other: Clause) -> Clause:
        if not isinstance(other, Clause):
            _ask_for_brackets()
        # Kept flat, so that a long chain does not count as deep nesting.
        left, right = (
            side.parts if isinstance(side, kind) else (side,) for side in (self.draft, other.draft)
        )
        if len(left) + len(right) > MOST_CONDITIONS:
            raise InvalidArgumentError(TOO_MANY)
        return Clause(kind(left + right))

    def __rand__(self, other: object) -> NoReturn:
        _ask_for_brackets()

    __ror__ = __rand__


@dataclass(frozen=True, eq=False)
class Distance:
    """An axis that waits to be compared with a number."""

    axis: Axis
    __array_ufunc__ = None  # Makes a NumPy number on the left hand the comparison over.

    def between(self, low: float, high: float) -> Clause:
        """Both bounds are included."""
        return Clause(between(self.axis, low, high))

    def __lt__(self, threshold: float) -> Clause:
        return Clause(compared(self.axis, "<", threshold))

    def __le__(self, threshold: float) -> Clause:
        return Clause(compared(self.axis, "<=", threshold))

    def __gt__(self, threshold: float) -> Clause:
        return Clause(compared(self.axis, ">", threshold))

    def __ge__(self, threshold: float) -> Clause:
        return Clause(compared(self.axis, ">=", threshold))

    def __and__(self, other: object = None) -> NoReturn:
        _ask_for_brackets()

    __or__ = __rand__ = __ror__ = __invert__ = __bool__ = __and__


def by(descriptor: str, to: Any = None, measure: str | None = None) -> Distance:
    """One descriptor's distance, from 0 to 1, for a search's `condition`.

    `to` is an example, an index into the query's examples, or a list of these, of which the nearest counts.
    By default it is the positive examples.

    >>> (by("color-layout") <= 0.2) & ~by("edge-histogram", to="b.jpg").between(0.1, 0.3)
    """
    group = () if to is None else tuple(to) if isinstance(to, Sequence) and not _is_one(to) else (to,)
    if to is not None and not group:
        raise InvalidArgumentError("`to` needs at least one example.")
    return Distance(
        Axis(spell(*parse(descriptor)), group, None if measure is None else spell(*parse(measure)))
    )


def _is_one(example: object) -> bool:
    return isinstance(example, str | bytes | bytearray | memoryview)


def _ask_for_brackets() -> NoReturn:
    raise InvalidArgumentError(
        "&, | and ~ take comparisons, each in brackets of its own: "
        '(by("color-layout") <= 0.2) & (by("edge-histogram") > 0.3).'
    )
