"""Forests, houses, faces and equipment, made of a few icons as in the Human World Features paper."""

import random
from pathlib import Path

from PIL import Image, ImageDraw

GROUP_SIZE = 16
_SIDE, _OVERSAMPLING = 256, 2
_GREENS = ("#2e8b3d", "#4caf50", "#1f6b35", "#8bb13a", "#d9a521")
_PAINTS = ("#c8372d", "#e8c547", "#3f6fb5", "#4c9a52", "#b0b0b0", "#e0a070", "#8a5a2b")
_SKINS = ("#f1c9a0", "#e0a070", "#a8703f", "#f0d860")
_CASES = ("#b0b0b0", "#808080", "#d8c8a0", "#303030", "#3f6fb5")
_WOOD, _GLASS = "#8a5a2b", "#9fd0f0"


class _Pen:
    """Draws outlined shapes in units of `size`, around the point (x, y) of a picture whose side is 1."""

    def __init__(self, image: Image.Image, x: float, y: float, size: float) -> None:
        self._draw = ImageDraw.Draw(image)
        self._origin, self._unit = (x * image.width, y * image.width), size * image.width

    def box(self, color: str, x: float, y: float, width: float, height: float) -> None:
        self._draw.rectangle(self._bounds(x, y, width, height), color, "black", _OVERSAMPLING)

    def oval(self, color: str, x: float, y: float, width: float, height: float) -> None:
        self._draw.ellipse(self._bounds(x, y, width, height), color, "black", _OVERSAMPLING)

    def gable(self, color: str, x: float, y: float, width: float, height: float) -> None:
        left, top, right, bottom = self._bounds(x, y, width, height)
        corners = [(left, bottom), (right, bottom), ((left + right) / 2, top)]
        self._draw.polygon(corners, color, "black", _OVERSAMPLING)

    def _bounds(self, x: float, y: float, width: float, height: float) -> list[float]:
        corners = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        return [self._origin[place % 2] + self._unit * value for place, value in enumerate(corners)]


def _tree(pen: _Pen, rng: random.Random) -> None:
    pen.box(_WOOD, 0, 0.35, 0.12, 0.3)
    rng.choice([pen.oval, pen.gable])(rng.choice(_GREENS), 0, -0.12, rng.uniform(0.5, 0.7), 0.75)


def _house(pen: _Pen, rng: random.Random) -> None:
    wall, roof = rng.sample(_PAINTS, 2)
    pen.box(wall, 0, 0.2, 0.8, 0.6)
    pen.gable(roof, 0, -0.28, 0.95, 0.36)
    pen.box(_WOOD, 0, 0.38, 0.14, 0.24)
    for x in rng.choice([(-0.22, 0.22), (-0.25, 0, 0.25)]):
        pen.box(_GLASS, x, 0.07, 0.16, 0.16)


def _face(pen: _Pen, rng: random.Random) -> None:
    skin, eye = rng.choice(_SKINS), rng.uniform(0.13, 0.2)
    pen.oval(rng.choice([_WOOD, "#303030", "#e8c547", "#b0b0b0"]), 0, -0.12, 0.86, 0.74)
    pen.oval(skin, 0, 0.05, rng.uniform(0.66, 0.8), 0.88)
    for x in (-0.16, 0.16):
        pen.oval("white", x, -0.06, eye, eye)
        pen.oval("#3f6fb5", x, -0.06, eye / 2, eye / 2)
    pen.gable(skin, 0, 0.1, 0.1, 0.14)
    pen.oval("#c8372d", 0, 0.3, rng.uniform(0.2, 0.34), rng.uniform(0.05, 0.12))


def _device(pen: _Pen, rng: random.Random) -> None:
    case = rng.choice(_CASES)
    if rng.random() < 0.6:
        pen.box(case, 0, -0.15, 0.8, 0.6)
        pen.box(rng.choice([_GLASS, "#4c9a52"]), 0, -0.15, 0.64, 0.44)
        pen.box(case, 0, 0.32, 0.9, 0.16)
    else:
        pen.box(case, 0, 0, 0.5, 0.9)
        for y in (-0.3, -0.14):
            pen.box("white", 0, y, 0.36, 0.1)
        pen.oval("#c8372d", 0, 0.22, 0.12, 0.12)


# The icon of each group, and the fewest and most of it in a picture.
_GROUPS = {
    "forests": (_tree, 4, 9),
    "houses": (_house, 1, 3),
    "faces": (_face, 1, 2),
    "equipment": (_device, 1, 4),
}


def draw_groups(folder: Path, seed: int) -> None:
    """Writes `<group>/<n>.png`, on white."""
    rng = random.Random(seed)
    for group, (icon, fewest, most) in _GROUPS.items():
        (folder / group).mkdir(parents=True)
        for number in range(GROUP_SIZE):
            image = Image.new("RGB", (_SIDE * _OVERSAMPLING,) * 2, "white")
            count = rng.randint(fewest, most)
            for place in range(count):
                if icon is _tree:
                    size, x = rng.uniform(0.25, 0.45), rng.uniform(0.17, 0.83)
                else:
                    size, x = rng.uniform(0.7, 0.95) / count, (place + 0.5) / count
                icon(_Pen(image, x, rng.uniform(size / 2, 1 - size / 2), size), rng)
            image.reduce(_OVERSAMPLING).save(folder / group / f"{number}.png")
