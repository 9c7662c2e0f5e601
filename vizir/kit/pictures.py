"""The pictures that a descriptor is checked on."""

import random
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from vizir.arrays import Array
from vizir.errors import InvalidArgumentError, MediaError
from vizir.media.picture import Picture
from vizir.media.still import open_still

ORDINARY = 16
_LARGEST_DRAWN = 1024


def drawn_pictures(side: int) -> list[Picture]:
    """Unrelated shapes on grainy clouds."""
    side = min(side, _LARGEST_DRAWN)
    return [Picture(_scene(seed, side, max(1, 2 * side // 3))) for seed in range(ORDINARY)]


def sampled_pictures(folder: Path, side: int) -> list[Picture]:
    """The same random few of a folder's pictures each time."""
    paths = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
    random.Random(0).shuffle(paths)
    readable = filter(None, (_read(path, side) for path in paths))
    if len(pictures := list(islice(readable, ORDINARY))) < 3:
        raise InvalidArgumentError(f"{folder} must be a folder with at least three pictures.")
    return pictures


def odd_pictures() -> dict[str, list[Picture]]:
    scene = _scene(0, 97, 61)
    rows, columns = np.indices(scene.shape[:2])
    radius = np.hypot(rows - 30, columns - 48)
    return {
        "1 × 1": [Picture(scene[:1, :1])],
        "thin": [Picture(_scene(1, *size)) for size in [(384, 1), (1, 384), (384, 2), (3, 384)]],
        "blank": [Picture(np.full_like(scene, level)) for level in (0, 128, 255)],
        "noise": [Picture(np.random.default_rng(0).integers(0, 256, (255, 383, 3), np.uint8))],
        # A disc, one pixel, nothing and everything.
        "mask": [Picture(scene, radius < limit) for limit in (25, 1, 0, np.inf)],
        "large": [Picture(_scene(2, 600, 400).repeat(4, axis=0).repeat(4, axis=1))],
    }


def _read(path: Path, side: int) -> Picture | None:
    with suppress(MediaError):
        return open_still(path).at(side)
    return None


def _scene(seed: int, width: int, height: int) -> Array:
    rng = np.random.default_rng(seed)

    def clouds(across: int, down: int, strength: float) -> Array:
        coarse = rng.normal(0, strength, (down, across)).astype(np.float32)
        return np.asarray(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))

    def color() -> Array:
        return rng.uniform(40, 215) + rng.normal(0, 30, 3)

    ground = color() + np.dstack([clouds(3, 3, 12) for _ in range(3)])
    image = Image.fromarray(ground.clip(0, 255).astype(np.uint8))
    draw = ImageDraw.Draw(image)
    for _ in range(rng.integers(2, 12)):
        corners = rng.uniform(0.3, 0.7, 2) + rng.uniform(-0.28, 0.28, (rng.integers(3, 8), 2))
        draw.polygon((corners * (width, height)).ravel().tolist(), tuple(map(int, color().clip(0, 255))))
    across, down = np.geomspace(4, 256, 7).astype(int)[rng.integers(7, size=2)]
    grain = clouds(across, down, rng.uniform(1, 25))
    rgb: Array = (np.asarray(image) + grain[..., None]).clip(0, 255).astype(np.uint8)
    return rgb
