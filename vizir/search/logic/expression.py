"""The expressions that a query carries."""

from typing import TypeAlias

from msgspec import Struct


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
    parts: "tuple[Expression, ...]"


class Or(Struct, frozen=True, forbid_unknown_fields=True, tag="or"):
    parts: "tuple[Expression, ...]"


class Not(Struct, frozen=True, forbid_unknown_fields=True, tag="not"):
    part: "Expression"


Expression: TypeAlias = Within | And | Or | Not
