"""The upper layer. These features see only the rows of the base features, never the pixels."""

from functools import cache
from typing import Any, ClassVar

import numpy as np

from vizir.plugin import Array, Description, Descriptor, Kernel, Measure, Picture, kernel
from vizir_classic.human_world.colors import BLACK, GREEN
from vizir_classic.human_world.objects import MOST_OBJECTS, WHOLE, present_objects

COLOR_TYPES = ("warm", "cold", "grey")
_RECTANGLES = (0.62, 0.82)  # A square's circularity is 0.785, and no triangle's is above 0.605.
_EDGE_LENGTHS = (0.5, 1.5, 3, 6)  # In macroblocks, for each bin.
_LARGEST_VARIANCE = ((_EDGE_LENGTHS[-1] - _EDGE_LENGTHS[0]) / 2) ** 2
_LEAST_SHARE = 0.02
_SAME_CIRCULARITY, _SAME_SIZE = 0.02, 0.1


def geometry(objects: Array, edges: Array) -> Array:
    """Straight lines (to 255) and right angles (to 20), as `uint8`, from `main_objects` and `edge_lengths`.

    Lines are the edges longer than two macroblocks. The paper derives right angles "from the circularity
    values" and does not say how. Chosen: four for each object as circular as a rectangle with sides from
    1 : 1 to about 1 : 2.7. Other shapes of that circularity are counted too.
    """
    circularity = present_objects(objects)[:, 1] / WHOLE
    rectangles = np.count_nonzero((_RECTANGLES[0] <= circularity) & (circularity <= _RECTANGLES[1]))
    return np.array([min(edges[2:].sum(), 255), 4 * rectangles], np.uint8)


def harmony(edges: Array, histogram: Array, dominant: Array) -> Array:
    """Activity (to 255), colour shades (to 9) and a place in `COLOR_TYPES`, as `uint8`.

    The arguments are rows of `edge_lengths`, `nine_colors` and `two_colors`. Activity is the variance of the
    edge lengths. The paper leaves the rest open. Chosen: the bins stand for 0.5, 1.5, 3 and 6 macroblocks,
    and 255 for the largest variance possible; a shade is a colour that covers 2% of the picture; the type is
    that of the first dominant colour that has a hue, with red, orange and yellow warm.
    """
    variance = float(np.cov(_EDGE_LENGTHS, fweights=edges, ddof=0)) if edges.any() else 0
    shades = np.count_nonzero(histogram >= 255 * _LEAST_SHARE)
    hues = dominant[dominant < BLACK]
    color_type = "grey" if not hues.size else "warm" if hues[0] < GREEN else "cold"
    activity = round(255 * variance / _LARGEST_VARIANCE)
    return np.array([activity, shades, COLOR_TYPES.index(color_type)], np.uint8)


def symmetry(objects: Array) -> Array:
    """How many `main_objects` have a like of equal size, and of another size: two `uint8` up to 5.

    This is the form that the paper tested, which finds no axes. It leaves "equal" open. Chosen: circularities
    within 0.02, and sizes within 10% of the larger. Position is left out, since no two objects share one.
    """
    size, circularity = present_objects(objects)[:, :2].T
    alike = np.abs(circularity[:, None] - circularity) <= _SAME_CIRCULARITY * WHOLE
    np.fill_diagonal(alike, False)
    equal = np.abs(size[:, None] - size) <= _SAME_SIZE * np.maximum(size[:, None], size)
    return np.array([(alike & equal).any(axis=1).sum(), (alike & ~equal).any(axis=1).sum()], np.uint8)


class CountDistance(Measure):
    """The root mean square of the differences, from 0 to 1.

    The paper normalises its distances and does not say how. Chosen: each difference is divided by the largest
    that its count can have. That of the colour type is 0 or 1.
    """

    name = "counts"

    def kernel(self, descriptor: Any) -> Kernel:
        return _count_kernel(tuple(descriptor.spans.values()))

    def typical(self, descriptor: Any) -> float:
        return float(descriptor.typical_distance)


@cache
def _count_kernel(spans: tuple[int, ...]) -> Kernel:
    units = 1 / np.array(spans, np.float32)

    @kernel(inline=True)
    def count_distance(query: Array, row: Array) -> Any:
        total = np.float32(0)
        for place in range(units.size):
            gap = min(abs(np.float32(query[place]) - np.float32(row[place])) * units[place], np.float32(1))
            total += gap * gap
        return np.sqrt(total / np.float32(units.size))

    return count_distance


class _Counts(Descriptor):
    spans: ClassVar[dict[str, int]]  # For each element, the difference that counts in full.
    typical_distance: ClassVar[float]
    dtype = np.uint8
    measures = (CountDistance(),)

    @property
    def length(self) -> int:
        return len(self.spans)

    @property
    def value_range(self) -> tuple[float, float]:
        return 0, max(self.spans.values())

    def to_dict(self, values: Array) -> dict[str, Any]:
        return dict(zip(self.spans, values.tolist(), strict=True))


class Geometry(_Counts):
    """How many straight lines and right angles there are."""

    name = "geometry"
    requires = ("main-objects", "edge-lengths")
    spans: ClassVar = {"straight_lines": 255, "right_angles": 4 * MOST_OBJECTS}
    typical_difference = 0.12
    typical_distance = 0.23

    def extract(self, picture: Picture, *required: Description) -> Array:
        return geometry(*(base.values for base in required))


class Harmony(_Counts):
    """How busy the picture is, how many colours it has, and whether they are warm."""

    name = "harmony"
    requires = ("edge-lengths", "nine-colors", "two-colors")
    spans: ClassVar = {"activity": 255, "color_shades": 9, "color_type": 1}
    typical_difference = 0.05
    typical_distance = 0.42

    def extract(self, picture: Picture, *required: Description) -> Array:
        return harmony(*(base.values for base in required))

    def to_dict(self, values: Array) -> dict[str, Any]:
        return super().to_dict(values) | {"color_type": COLOR_TYPES[min(values[2], len(COLOR_TYPES) - 1)]}


class Symmetry(_Counts):
    """How many of the main objects occur again, at the same size or another."""

    name = "symmetry"
    requires = ("main-objects",)
    spans: ClassVar = {"symmetries": MOST_OBJECTS, "repetitions": MOST_OBJECTS}
    typical_difference = 0.22
    typical_distance = 0.28

    def extract(self, picture: Picture, *required: Description) -> Array:
        return symmetry(*(base.values for base in required))
