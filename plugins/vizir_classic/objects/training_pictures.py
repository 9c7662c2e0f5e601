"""Drawn pictures with the local structure of photographs and print, from which the codebook is learnt."""

import string

import cv2
import numpy as np

from vizir.plugin import Array

_SIDE = 640
_LETTERS = list(string.ascii_letters + string.digits)


def training_picture(seed: int) -> Array:
    """Grey "dead leaves": shapes of all sizes that hide one another, with lettering, grain and shading."""
    random = np.random.default_rng(seed)
    canvas = np.full((_SIDE, _SIDE), 128, np.uint8)
    lettering = random.choice([0, 0.02, 0.1])
    for _ in range(random.integers(300, 2500)):
        radius, shade = min(7 / random.uniform(1e-4, 1) ** 0.6, 200), int(random.integers(256))
        x, y = random.integers(_SIDE, size=2).tolist()
        if random.random() < lettering:
            word = "".join(random.choice(_LETTERS, 6))
            cv2.putText(canvas, word, (x, y), cv2.FONT_HERSHEY_SIMPLEX, random.uniform(0.6, 2.5), shade, 2)
        elif random.random() < 0.5:
            axes = int(radius), int(radius * random.uniform(0.1, 1))
            cv2.ellipse(canvas, (x, y), axes, random.uniform(0, 180), 0, 360, shade, -1)
        else:
            corners = random.normal((x, y), radius, (random.integers(3, 6), 2))
            cv2.fillPoly(canvas, [corners.astype(np.int32)], shade)
    shaded = 0.7 * canvas + 38
    for cells in (4, 12, 40, 120):
        shaded += cv2.resize(random.normal(0, random.uniform(2, 18), (cells, cells)), (_SIDE, _SIDE))
    blurred = cv2.GaussianBlur(shaded.clip(0, 255).astype(np.uint8), (0, 0), random.uniform(0.5, 2))
    return cv2.resize(blurred, (_SIDE // 2, _SIDE // 2), interpolation=cv2.INTER_AREA)
