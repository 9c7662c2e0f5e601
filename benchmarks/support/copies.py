"""Seeded copies of pictures, and drawn pictures that look alike without being copies."""

import io
import random
from collections.abc import Iterator

from PIL import Image, ImageDraw, ImageFont

_FILTERS = Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BILINEAR


def copy_of(picture: Image.Image, scale: float, quality: int, choose: random.Random) -> bytes:
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    stream = io.BytesIO()
    picture.convert("RGB").resize(size, choose.choice(_FILTERS)).save(stream, "JPEG", quality=quality)
    return stream.getvalue()


def copies_of(picture: Image.Image, choose: random.Random) -> list[bytes]:
    """One recompressed, one resized and recompressed, and one at both limits."""
    recipes = (1, choose.randint(30, 90)), (choose.uniform(0.25, 1), choose.randint(30, 90)), (0.25, 30)
    return [copy_of(picture, scale, quality, choose) for scale, quality in recipes]


def text_page(seed: int) -> Image.Image:
    """Every page has the same margins, and the same full lines."""
    choose, page = random.Random(seed), Image.new("L", (850, 1100), 255)
    block = Image.new("L", (690, 940), 255)
    pen, font = ImageDraw.Draw(block), ImageFont.load_default(15)
    for top in range(0, block.height, 20):
        words = ("".join(choose.choices("etaoinshrdlucmfwypg", k=choose.randint(2, 9))) for _ in range(22))
        pen.text((0, top), " ".join(words), 0, font)
    page.paste(block, (80, 80))
    return page


def marks() -> Iterator[Image.Image]:
    """Single letters in the middle of a white sheet, at three sizes."""
    for size in (24, 80, 200):
        for letter in "ABCDEFGHKOPRSX":
            sheet = Image.new("L", (640, 480), 255)
            ImageDraw.Draw(sheet).text((320, 240), letter, 0, ImageFont.load_default(size), "mm")
            yield sheet
