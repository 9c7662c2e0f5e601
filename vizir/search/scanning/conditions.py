"""What follows from a condition: its bounding cube, and the tests that decide it."""

import math
from collections.abc import Iterator

from vizir.errors import InvalidArgumentError
from vizir.search.plan import AllOf, AnyOf, Condition, Interval
from vizir.search.scanning.steps import ACCEPT, REJECT

# Bounds by dimension. These leave a dimension free, since scaled distances lie in [0, 1].
Cube = dict[int, tuple[float, float]]
FREE = (-1.0, 2.0)
Test = tuple[Interval, int, int]  # With the tests that come next, for a row inside and for one outside.
_DEEPEST = 200


def checked(condition: Condition, dimensions: int, depth: int = 0) -> Condition:
    """The same condition, with bounds that `float32` can hold."""
    if depth > _DEEPEST:
        raise InvalidArgumentError(f"A condition can be nested {_DEEPEST} deep at most.")
    if not isinstance(condition, Interval):
        return type(condition)(tuple([checked(part, dimensions, depth + 1) for part in condition.parts]))
    dimension, low, high = condition.dimension, condition.low, condition.high
    if not 0 <= dimension < dimensions or math.isnan(low) or math.isnan(high):
        raise InvalidArgumentError(
            f"This scan has no interval from {low} to {high} in dimension {dimension}."
        )
    if -1 <= low <= 2 and -1 <= high <= 2:
        return condition
    return Interval(dimension, min(max(low, -1), 2), min(max(high, -1), 2))


def conjuncts(condition: Condition) -> Iterator[Interval | AnyOf]:
    if isinstance(condition, Interval) or (isinstance(condition, AnyOf) and len(condition.parts) != 1):
        yield condition
    else:
        for part in condition.parts:
            yield from conjuncts(part)


def bounding_cube(condition: Condition) -> Cube:
    """Every row that passes lies inside (Eidenberger's LR+)."""
    if isinstance(condition, Interval):
        return {condition.dimension: (condition.low, condition.high)}
    if isinstance(condition, AnyOf):
        return hull([bounding_cube(part) for part in condition.parts])
    cube: Cube = {}
    for part in condition.parts:
        for dimension, bounds in bounding_cube(part).items():
            known = cube.get(dimension)
            cube[dimension] = (max(known[0], bounds[0]), min(known[1], bounds[1])) if known else bounds
    return cube


def hull(cubes: list[Cube]) -> Cube:
    around: Cube = {}
    for dimension in cubes[0] if cubes else ():
        lows, highs = zip(*[cube.get(dimension, FREE) for cube in cubes], strict=True)
        if min(lows) > 0 or max(highs) < 1:
            around[dimension] = min(lows), max(highs)
    return around


def tests_of(condition: Condition) -> list[Test]:
    """A row starts at the last test. With no tests, every row passes."""
    tests: list[Test] = []

    def entry(part: Condition, passed: int, failed: int) -> int:
        if isinstance(part, Interval):
            tests.append((part, passed, failed))
            return len(tests) - 1
        following = passed if isinstance(part, AllOf) else failed
        for inner in reversed(part.parts):
            following = (
                entry(inner, following, failed)
                if isinstance(part, AllOf)
                else entry(inner, passed, following)
            )
        return following

    # An empty part can settle the verdict, or make later tests unreachable.
    if (first := entry(condition, ACCEPT, REJECT)) == REJECT:
        return [(Interval(0, *FREE), REJECT, REJECT)]
    return tests[: first + 1]
