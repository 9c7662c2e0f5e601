"""A folder with copies in it."""

import shutil
from pathlib import Path

from PIL import Image

from tests.support.clips import scene

GROUPS = [["0.png", "0 again.png", "0-half.jpg", "0-quarter.jpg"], ["1.png", "1-poor.jpg"]]


def save(path, picture, scale=1.0, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    size = round(picture.width * scale), round(picture.height * scale)
    picture.resize(size, Image.Resampling.LANCZOS).save(path, **options)
    return path


def photo(seed):
    return Image.fromarray(scene(seed, 480, 320))


def draw_copies(folder):
    """Five pictures, with the copies in `GROUPS` and a turned one of the third."""
    for seed in range(5):
        save(folder / f"{seed}.png", photo(seed))
    shutil.copy(folder / "0.png", folder / "0 again.png")
    save(folder / "small" / "0-half.jpg", photo(0), 0.5)
    save(folder / "small" / "0-quarter.jpg", photo(0), 0.25, quality=30)
    save(folder / "1-poor.jpg", photo(1), quality=30)
    save(folder / "2-turned.jpg", photo(2).transpose(Image.Transpose.ROTATE_90), 0.5)
    return folder


def names(groups):
    return [[Path(hit.path).name for hit in group] for group in groups]
