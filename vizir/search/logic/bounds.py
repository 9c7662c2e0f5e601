"""Comparisons as closed intervals. Distances are `float32`, so every bound is one too."""

from numbers import Real

import numpy as np

from vizir.errors import InvalidArgumentError
from vizir.search.logic.expression import Axis, Expression, Not, Within


def bound(given: float) -> float:
    """The number with the fewest digits that is the same `float32`."""
    if not (isinstance(given, Real) and 0 <= given <= 1):
        raise InvalidArgumentError(f"A distance is a number from 0 to 1, not {given!r:.80}.")
    exact = np.float32(abs(given))
    short = float(np.format_float_scientific(exact))
    # Rounding twice, to 64 bits and then to 32, can land on a neighbour.
    return short if np.float32(short) == exact else float(exact)


def just_above(distance: float) -> float:
    return float(np.nextafter(np.float32(distance), np.float32(2)))


def just_below(distance: float) -> float:
    return float(np.nextafter(np.float32(distance), np.float32(-1)))


def between(axis: Axis, low: float, high: float) -> Within:
    within = Within(axis, bound(low), bound(high))
    if within.low > within.high:
        raise InvalidArgumentError(
            f"No distance lies from {within.low} to {within.high}. Put the lower bound first."
        )
    return within


def compared(axis: Axis, operator: str, threshold: float) -> Expression:
    """`axis operator threshold`, for <, <=, > and >=."""
    within = between(axis, 0, threshold) if operator in ("<=", ">") else between(axis, threshold, 1)
    return within if operator.endswith("=") else Not(within)
