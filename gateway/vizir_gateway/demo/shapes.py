"""Outlines of shields and charges, as polygons. y points down."""

from collections.abc import Sequence
from math import cos, pi, sin

Point = tuple[float, float]
Polygon = list[Point]


def curve(*points: Point) -> Polygon:
    """Cubic Bézier segments: a start, then two control points and an end for each."""
    polygon = [points[0]]
    for index in range(0, len(points) - 1, 3):
        a, b, c, d = (complex(*point) for point in points[index : index + 4])
        for step in range(1, 13):
            t = step / 12
            z = (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d
            polygon.append((z.real, z.imag))
    return polygon


def mirrored(half: Polygon) -> Polygon:
    return half + [(-x, y) for x, y in reversed(half)]


def placed(polygon: Sequence[Point], x: float, y: float, scale: float = 1, angle: float = 0) -> Polygon:
    turn = scale * complex(cos(angle), sin(angle))
    return [(x + z.real, y + z.imag) for z in (complex(*point) * turn for point in polygon)]


def box(left: float, top: float, right: float, bottom: float) -> Polygon:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def _arc(x: float, y: float, radius: float, start: float = 0, end: float = 2 * pi) -> Polygon:
    angles = (start + (end - start) * step / 32 for step in range(33))
    return [(x + radius * sin(angle), y - radius * cos(angle)) for angle in angles]


def _star(points: int, inner: float) -> Polygon:
    radii = [1, inner] * points
    return [(r * sin(pi * n / points), -r * cos(pi * n / points)) for n, r in enumerate(radii)]


def _around(polygon: Polygon, times: int) -> Polygon:
    return [point for n in range(times) for point in placed(polygon, 0, 0, angle=2 * pi * n / times)]


def _flipped(polygon: Polygon) -> Polygon:
    return [(-x, y) for x, y in polygon]


# fmt: off
# Shields span about -1 to 1 across and -1.15 to 1.25 down.
SHIELDS = [mirrored(half) for half in (
    [(0, -1.15), (1, -1.15), *curve((1, -0.15), (1, 0.6), (0.55, 1.05), (0, 1.28))],  # heater
    [(0, -1.15), (0.97, -1.15), *_arc(0, 0.26, 0.97, pi / 2, pi)],  # Iberian
    [(0, -1.15), (0.96, -1.15), *curve(  # French
        (0.96, 0.76), (0.96, 0.98), (0.84, 1.07), (0.62, 1.07), (0.3, 1.07), (0.12, 1.08), (0, 1.28))],
    curve(  # Swiss
        (0, -1.26), (0.3, -1.04), (0.65, -1.04), (0.98, -1.22),
        (1.04, -0.5), (1.02, 0.1), (0.86, 0.5), (0.7, 0.9), (0.35, 1.12), (0, 1.28)),
    curve(  # waisted
        (0, -1.2), (0.3, -1.2), (0.7, -1.18), (1.04, -1.08),
        (0.88, -0.6), (0.92, -0.2), (0.98, 0.25), (1.04, 0.85), (0.45, 1.02), (0, 1.28)),
)]

_LILY_PETAL = curve(
    (0.12, 0.25), (0.16, -0.55), (0.9, -0.7), (0.92, -0.12), (0.92, 0.18), (0.66, 0.3), (0.56, 0.2),
    (0.72, -0.15), (0.34, -0.25), (0.3, 0.25))
_LILY_FOOT = curve(
    (0.1, 0.35), (0.12, 0.8), (0.5, 0.85), (0.56, 0.58), (0.4, 0.66), (0.3, 0.55), (0.28, 0.35))

# Each charge fits the unit circle, more or less. Its polygons are painted in order.
CHARGES: dict[str, list[Polygon]] = {
    "mullet": [placed(_star(5, 0.42), 0, 0.08, 1.1)],
    "sun": [placed(_star(12, 0.58), 0, 0, 1.08), _arc(0, 0, 0.48)],
    "crescent": [_arc(0, 0, 0.92, 0.55, 2 * pi - 0.55) + _arc(0, -0.3, 0.68, 2 * pi - 0.78, 0.78)],
    "cross pattée": [_around(curve(
        (-0.15, -0.15), (-0.17, -0.5), (-0.3, -0.75), (-0.48, -0.92),
        (-0.2, -0.92), (0.2, -0.92), (0.48, -0.92), (0.3, -0.75), (0.17, -0.5), (0.15, -0.15)), 4)],
    "trefoil": [
        mirrored(curve((0.06, 0), (0.06, 0.5), (0.1, 0.8), (0.28, 1))),
        placed(_around(_arc(0, -0.48, 0.42, -2.45, 2.45), 3), 0, -0.08),
    ],
    "heart": [mirrored(curve(
        (0, -0.42), (0.2, -1.05), (0.92, -0.9), (0.9, -0.28), (0.88, 0.2), (0.3, 0.5), (0, 0.95)))],
    "rose": [
        _around([(-0.2, -0.6), (0, -1.06), (0.2, -0.6)], 5),
        placed(_around(_arc(0, -0.55, 0.42, -1.75, 1.75), 5), 0, 0, angle=pi),
        _around(_arc(0, -0.3, 0.23, -1.75, 1.75), 5),
        _arc(0, 0, 0.19),
    ],
    "fleur-de-lis": [
        _LILY_FOOT, _flipped(_LILY_FOOT), _LILY_PETAL, _flipped(_LILY_PETAL),
        mirrored(curve(
            (0, -1.1), (0.45, -0.6), (0.2, -0.3), (0.1, 0.25), (0.1, 0.6), (0.28, 0.75), (0, 1.08))),
        box(-0.38, 0.2, 0.38, 0.39),
    ],
    "tower": [
        mirrored([
            (0, -0.95), (0.14, -0.95), (0.14, -0.7), (0.38, -0.7), (0.38, -0.95), (0.66, -0.95),
            (0.66, -0.45), (0.46, -0.28), (0.54, 0.7), (0.7, 0.76), (0.7, 0.92), (0, 0.92)]),
        [(-0.22, 0.92), *_arc(0, 0.42, 0.22, -pi / 2, pi / 2), (0.22, 0.92)],
        box(-0.05, -0.32, 0.05, -0.04),
    ],
    "crown": [
        mirrored([(0, -0.62), (0.24, -0.02), (0.44, -0.48), (0.55, 0.04), (0.9, -0.36), (0.7, 0.45)]),
        *(_arc(x, y, 0.13) for x, y in
          [(0, -0.66), (0.44, -0.52), (-0.44, -0.52), (0.9, -0.4), (-0.9, -0.4)]),
        box(-0.74, 0.4, 0.74, 0.66),
    ],
}
# fmt: on
