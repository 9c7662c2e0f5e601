"""Painting one coat of arms."""

import random
from functools import cache

from PIL import Image, ImageChops, ImageDraw, ImageFilter

from vizir_gateway.demo.families import Color, Family
from vizir_gateway.demo.shapes import SHIELDS, Polygon, placed

SIZE = (308, 352)

# Pillow draws hard edges, so everything is drawn larger and then averaged.
_OVERSAMPLING = 3
_CANVAS = (SIZE[0] * _OVERSAMPLING, SIZE[1] * _OVERSAMPLING)
_UNIT = 128 * _OVERSAMPLING
_INK = (30, 26, 30)
_PAPER = (250, 248, 242)


def paint_arms(family: Family, charge: list[Polygon], rng: random.Random) -> Image.Image:
    layout = rng.choice(family.layouts)
    colors = dict.fromkeys([family.field, family.tincture, *(spot[3] for spot in layout)])
    shades = {color: _shade(color, rng) for color in colors}

    canvas = Image.new("RGB", _CANVAS, shades[family.field])
    draw = ImageDraw.Draw(canvas)
    # All lines before all fills, so that parts which overlap share one outline.
    for part in family.pattern:
        _outline(draw, part, _INK, 8)
    for part in family.pattern:
        draw.polygon(_on_canvas(part), shades[family.tincture])
    if family.boss:
        draw.polygon(_on_canvas(family.boss), shades[family.tincture])
        _outline(draw, family.boss, shades[family.field], 14)
    for x, y, radius, color in layout:
        for part in charge:
            part = placed(part, x, y, radius)
            draw.polygon(_on_canvas(part), shades[color])
            _outline(draw, part, _INK, 4)

    arms = ImageChops.multiply(canvas.reduce(_OVERSAMPLING), _lighting())
    surround, opening = _frame(rng.randrange(len(SHIELDS)))
    return Image.composite(arms, surround, opening)


def _shade(color: Color, rng: random.Random) -> Color:
    brightness = rng.uniform(0.96, 1.07)
    # Near-neutral tinctures would look stained if their channels drifted apart.
    drift = (max(color) - min(color)) / 14
    red, green, blue = (min(255, round(value * brightness + rng.uniform(-drift, drift))) for value in color)
    return red, green, blue


def _on_canvas(polygon: Polygon) -> Polygon:
    return placed(polygon, _CANVAS[0] / 2, _CANVAS[1] / 2 - 0.05 * _UNIT, _UNIT)


def _outline(draw: ImageDraw.ImageDraw, polygon: Polygon, color: Color | int, width: int) -> None:
    draw.line(_on_canvas(polygon + polygon[:2]), color, width, "curve")


@cache
def _lighting() -> Image.Image:
    """Light from the upper left, as on a slightly domed shield."""
    distance = Image.radial_gradient("L").resize(SIZE, Image.Resampling.BILINEAR, (64, 72, 224, 232))
    return distance.point(lambda value: 255 - round(52 * (value / 200) ** 2)).convert("RGB")


@cache
def _frame(shield: int) -> tuple[Image.Image, Image.Image]:
    """The paper with the shield's shadow and rim, and the mask of what lies inside the rim."""
    mask = Image.new("L", _CANVAS)
    draw = ImageDraw.Draw(mask)
    draw.polygon(_on_canvas(SHIELDS[shield]), 255)
    _outline(draw, SHIELDS[shield], 255, 12)
    body = mask.reduce(_OVERSAMPLING)
    _outline(draw, SHIELDS[shield], 0, 12)

    paper = Image.new("RGB", SIZE, _PAPER)
    paper.paste((176, 170, 160), mask=ImageChops.offset(body, 3, 4).filter(ImageFilter.GaussianBlur(4)))
    paper.paste(_INK, mask=body)
    return paper, mask.reduce(_OVERSAMPLING)
