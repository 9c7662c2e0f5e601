"""Small, seeded pictures that differ in colour, layout and edges."""

from pathlib import Path

import numpy as np
from PIL import Image


def pixels(seed, size=(96, 64)):
    """RGB rectangles on a gradient. `size` is (width, height)."""
    width, height = size
    random = np.random.default_rng(seed)
    left, right = random.integers(0, 256, (2, 3))
    rgb = np.tile(np.linspace(left, right, width).astype(np.uint8), (height, 1, 1))
    for _ in range(6):
        x, y = random.integers(width), random.integers(height)
        across, down = 1 + random.integers(width // 2 + 1), 1 + random.integers(height // 2 + 1)
        rgb[y : y + down, x : x + across] = random.integers(0, 256, 3)
    return rgb


def draw(path, seed, size=(96, 64)):
    """Saves in the format of the extension, or else as PNG, and returns the path."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    format = Image.registered_extensions().get(path.suffix.lower(), "PNG")
    Image.fromarray(pixels(seed, size)).save(path, format)
    return path
