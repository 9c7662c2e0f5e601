"""Detailed pictures, and views of them whose corners are known."""

import cv2
import numpy as np
from PIL import Image

ANGLED = np.array([(0.3, 0.12), (0.85, 0.25), (0.78, 0.8), (0.14, 0.86)])


def scene(seed, size=(320, 240)):
    """Small coloured triangles. `size` is (width, height)."""
    random = np.random.default_rng(seed)
    rgb = np.full((size[1], size[0], 3), 128, np.uint8)
    for _ in range(size[0] * size[1] // 250):
        corners = random.normal(random.integers(size), random.choice([6, 12, 24]), (3, 2))
        cv2.fillPoly(rgb, [corners.astype(np.int32)], random.integers(256, size=3).tolist(), cv2.LINE_AA)
    return rgb


def view_of(rgb, corners=ANGLED, seed=1000, size=(400, 300)):
    """The picture with its corners at these fractions of a cluttered background."""
    height, width = rgb.shape[:2]
    own = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    mapping = cv2.getPerspectiveTransform(own - 0.5, np.float32(corners * size - 0.5))
    return cv2.warpPerspective(rgb, mapping, size, scene(seed, size), borderMode=cv2.BORDER_TRANSPARENT)


def save_scenes(folder):
    """0.png to 5.png, view.png which shows 0.png at an angle, and blank.png."""
    folder.mkdir()
    pictures = {seed: scene(seed) for seed in range(6)}
    pictures |= {"view": view_of(pictures[0]), "blank": np.full((60, 80, 3), 90, np.uint8)}
    for name, rgb in pictures.items():
        Image.fromarray(rgb).save(folder / f"{name}.png")
    return folder
