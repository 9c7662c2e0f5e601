"""Shots whose motion is known. Lengths are in widths, and speeds per second."""

from functools import cache

import cv2
import numpy as np

from vizir.plugin import Frame, Picture

_WORLD = 512


@cache
def _scenery(seed):
    rng = np.random.default_rng(seed)
    layers = (rng.normal(0, 22, (side, side, 3)).astype(np.float32) for side in (8, 24, 64, 128))
    world = sum(cv2.resize(layer, (_WORLD, _WORLD), interpolation=cv2.INTER_CUBIC) for layer in layers)
    return (world + rng.uniform(90, 165, 3)).clip(0, 255).astype(np.uint8)


def view(time, *, seed=0, size=(160, 120), pan=0, tilt=0, zoom=0, roll=0, objects=(), noise=0):
    """The camera turns right, down and clockwise, and zooms in.

    An object is (x, y, speed right, speed down, radius), from the picture's top left corner.
    """
    width, height = size
    y, x = (np.indices((height, width), np.float32) + 0.5) / width
    place = x + 1j * y
    seen = (place - (0.5 + 0.5j * height / width)) * np.exp((1j * roll - zoom) * time)
    rgb = _sampled(seed, seen + (pan + 1j * tilt) * time)
    for number, (left, top, right, down, radius) in enumerate(objects):
        offset = place - complex(left + right * time, top + down * time)
        rgb = np.where(abs(offset)[..., None] < radius, _sampled(seed + 100 + number, offset), rgb)
    if noise:
        rgb = rgb + np.random.default_rng(round(time * 1000)).normal(0, noise, rgb.shape)
    return rgb.clip(0, 255).astype(np.uint8)


def shot(times=None, **motion):
    times = np.arange(25) / 25 if times is None else times
    return [Frame(Picture(view(time, **motion)), float(time)) for time in times]


def _sampled(seed, places):
    x, y = ((part * 200 + _WORLD / 2).astype(np.float32) for part in (places.real, places.imag))
    return cv2.remap(_scenery(seed), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
