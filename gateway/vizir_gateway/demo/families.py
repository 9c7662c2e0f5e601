"""The families of the collection. Each keeps its tinctures and its pattern; its members vary the rest."""

from dataclasses import dataclass
from math import pi, sin

from vizir_gateway.demo.shapes import Polygon, box, mirrored, placed

Color = tuple[int, int, int]
#: The centre and radius of a charge, and its tincture.
Spot = tuple[float, float, float, Color]

OR = (238, 190, 52)
ARGENT = (240, 240, 234)
GULES = (196, 34, 44)
AZURE = (30, 80, 168)
VERT = (26, 126, 72)
SABLE = (56, 54, 62)
PURPURE = (116, 48, 138)
TENNE = (216, 112, 32)
CELESTE = (112, 182, 226)
MURREY = (124, 28, 62)


@dataclass(frozen=True)
class Family:
    """`pattern` is painted in `tincture` on `field`. A member takes one of the `layouts` for its charges."""

    name: str
    field: Color
    tincture: Color
    pattern: list[Polygon]
    layouts: list[list[Spot]]
    #: A plate laid over the pattern, where it leaves no plain ground for a charge.
    boss: Polygon | None = None


def _pair(x: float, y: float, radius: float, color: Color) -> list[Spot]:
    return [(-x, y, radius, color), (x, y, radius, color)]


def _row(y: float, color: Color) -> list[Spot]:
    return [*_pair(0.58, y, 0.23, color), (0, y, 0.23, color)]


def _wave(y: float) -> Polygon:
    crest = [(step / 25, y + 0.055 * sin(step / 25 * 3 * pi + pi / 2)) for step in range(-30, 31)]
    return crest + [(x, y + 0.21) for x, y in reversed(crest)]


def _diagonal(angle: float, half_width: float) -> Polygon:
    return placed(box(-2, -half_width, 2, half_width), 0, -0.1, angle=angle)


_CHEVRON = mirrored([(0, -0.56), (1.2, 0.56), (1.2, 1.12), (0, 0)])
_CHECKS = [
    placed(box(0, 0, 0.4, 0.4), column * 0.4 - 1.4, row * 0.4 - 0.35)
    for row in range(4)
    for column in range(7)
    if (row + column) % 2
]
_GYRONS = [placed([(0, 0), (0, -3), (3, -3)], 0, -0.1, angle=turn * pi / 2) for turn in range(4)]
_BOSS = placed([(sin(n * pi / 24), sin(n * pi / 24 + pi / 2)) for n in range(48)], 0, -0.1, 0.52)

# fmt: off
FAMILIES = [
    Family("chevron", AZURE, OR, [_CHEVRON], [
        [*_pair(0.55, -0.7, 0.27, OR), (0, 0.63, 0.3, OR)],
        [*_pair(0.55, -0.7, 0.27, ARGENT), (0, 0.63, 0.3, ARGENT)],
    ]),
    Family("cross", ARGENT, GULES, [box(-0.2, -2, 0.2, 2), box(-2, -0.35, 2, 0.05)], [
        _pair(0.57, -0.72, 0.25, GULES),
        [*_pair(0.57, -0.72, 0.25, GULES), *_pair(0.5, 0.38, 0.21, GULES)],
    ]),
    Family("bend", VERT, ARGENT, [_diagonal(0.82, 0.32)], [
        [(0.51 * n, 0.54 * n - 0.1, 0.23, VERT) for n in (-1, 0, 1)],
        [(0.5, -0.65, 0.29, ARGENT), (-0.42, 0.44, 0.26, ARGENT)],
    ]),
    Family("saltire", OR, SABLE, [_diagonal(0.82, 0.19), _diagonal(-0.82, 0.19)], [
        [(0, -0.78, 0.23, SABLE), (0, 0.66, 0.25, SABLE), *_pair(0.66, -0.1, 0.2, SABLE)],
        [(0, -0.78, 0.23, GULES), (0, 0.66, 0.25, GULES)],
    ]),
    Family("fess", GULES, OR, [box(-2, -0.35, 2, 0.2)], [
        [*_pair(0.48, -0.72, 0.27, OR), (0, 0.66, 0.3, OR)],
        [*_row(-0.72, OR), (0, 0.66, 0.3, OR)],
        _row(-0.075, GULES),
    ]),
    Family("pale", PURPURE, ARGENT, [box(-0.33, -2, 0.33, 2)], [
        [(0, y, 0.25, PURPURE) for y in (-0.7, -0.03, 0.64)],
        [(0, -0.15, 0.26, PURPURE), *_pair(0.64, -0.15, 0.22, OR)],
    ]),
    Family("quarterly", SABLE, ARGENT, [box(0, -2, 2, -0.05), box(-2, -0.05, 0, 2)], [
        [(-0.48, -0.58, 0.33, ARGENT), (0.42, 0.39, 0.28, ARGENT)],
        [(-0.48, -0.58, 0.33, ARGENT), (0.42, 0.39, 0.28, ARGENT),
         (0.48, -0.58, 0.33, SABLE), (-0.42, 0.39, 0.28, SABLE)],
    ]),
    Family("wavy", CELESTE, AZURE, [_wave(y) for y in (-0.02, 0.4, 0.82)], [
        [(0, -0.6, 0.4, OR)], _pair(0.45, -0.6, 0.32, ARGENT), _row(-0.6, ARGENT),
    ]),
    Family("chequy", VERT, OR, [*_CHECKS, box(-2, -0.41, 2, -0.35)], [
        _row(-0.75, OR), _pair(0.42, -0.75, 0.26, OR), [(0, -0.76, 0.28, ARGENT)],
    ]),
    Family("pile", TENNE, SABLE, [[(-0.92, -1.3), (0.92, -1.3), (0, 1.05)]], [
        [(0, -0.6, 0.38, OR)],
        [(0, -0.66, 0.33, ARGENT), *_pair(0.58, 0.28, 0.19, SABLE)],
    ]),
    Family("gyronny", ARGENT, MURREY, _GYRONS, [
        [(0, -0.1, 0.39, OR)], [(0, -0.1, 0.39, ARGENT)],
    ], boss=_BOSS),
]
# fmt: on
