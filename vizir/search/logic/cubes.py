"""Expressions that nobody writes: unions of cubes in distance space, each with a corner at the origin."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from vizir.arrays import Array
from vizir.errors import InvalidArgumentError
from vizir.search.logic.bounds import bound
from vizir.search.logic.expression import MOST_CONDITIONS, And, Axis, Expression, Not, Or, Within, joined

# Unrelated pictures lie near 0.5 in every descriptor.
LONE_RADIUS = 0.45


def cubes_from_examples(
    descriptors: Sequence[str], roles: Sequence[Literal["like", "unlike", "neutral"]], distances: Array
) -> Expression:
    """A cube around each positive example, less a cube around each negative one. Neutral ones take no part.

    `distances[descriptor, i, j]` is the scaled distance from example i to example j, or 1 if either lacks it.
    """
    liked, unliked = ([n for n, role in enumerate(roles) if role == wanted] for wanted in ("like", "unlike"))
    if not liked and not unliked:
        raise InvalidArgumentError("Cubes need a positive or a negative example.")
    seen_from = np.asarray(distances, np.float32).transpose(1, 2, 0)

    def cube(example: int, radii: Array) -> Expression:
        sides = zip(descriptors, radii, strict=True)
        return joined(
            And, (Within(Axis(name, (example,)), 0, bound(side)) for name, side in sides if side < 1)
        )

    wanted = [cube(n, _reach(seen_from[n, n], seen_from[n, [m for m in liked if m != n]])) for n in liked]
    unwanted = [
        cube(n, radii) for n in unliked if (radii := _berth(seen_from[n, n], seen_from[n, liked])) is not None
    ]
    return joined(And, [joined(Or, wanted)] * bool(wanted) + [Not(joined(Or, unwanted))] * bool(unwanted))


def _reach(own: Array, positives: Array) -> Array:
    """As far as the nearest other positive example. Under some measures `own` is not 0."""
    radii = np.maximum(own, np.float32(LONE_RADIUS))
    if len(positives):
        nearest = positives[positives.sum(axis=1).argmin()]
        radii = np.maximum(radii, np.where(nearest < 1, nearest, 0))
    return np.asarray(radii)


def _berth(own: Array, positives: Array) -> Array | None:
    """Half way to the nearest positive example. None if no cube can tell the two apart."""
    if not len(positives):
        return _reach(own, positives)
    gaps = np.maximum(positives - own, 0)
    for radii in (own + gaps[gaps.sum(axis=1).argmin()] / 2, own):
        if not (positives <= radii).all(axis=1).any():
            return np.asarray(radii)
    return None


def cubes_around(axes: Sequence[Axis], coordinates: Array) -> Expression:
    """One cube from the origin to each row of coordinates, but none that lies inside another.

    Whatever lies in a hit's cube merges to a distance no greater than the hit's. So the cubes hold a merged
    result and nothing else, but for ties with its last hit.
    Source: Eidenberger, Visual Information Retrieval, 2004.
    """
    points = np.asarray(coordinates, np.float32).reshape(len(coordinates), len(axes))
    points = points[np.lexsort(points.T)]  # No row lies inside the cube of an earlier, different one.
    corners: list[Array] = []
    while len(points):
        if (len(corners) + 1) * len(axes) > MOST_CONDITIONS:
            raise InvalidArgumentError(
                f"This result needs more than {MOST_CONDITIONS:,} conditions. Convert fewer hits."
            )
        corners.append(points[-1].copy())
        points = points[(points > corners[-1]).any(axis=1)]
    return joined(
        Or,
        (
            joined(And, (Within(axis, 0, bound(side)) for axis, side in zip(axes, corner, strict=True)))
            for corner in corners
        ),
    )
