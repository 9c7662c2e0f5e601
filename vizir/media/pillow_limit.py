"""Lets a picture past Pillow's pixel limit, where `max_pixels` decides. Other threads keep that limit."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image

from vizir.media.shared_change import SharedChange


class _Allowance(threading.local):
    pixels = 0


_allowance = _Allowance()


class _Limit(int):
    """Pillow refuses what is over `2 * MAX_IMAGE_PIXELS`, and an AVIF over `MAX_IMAGE_PIXELS // 2`."""

    def __rmul__(self, factor: int) -> int:
        return max(factor * int(self), _allowance.pixels)

    def __floordiv__(self, divisor: int) -> int:
        return max(int(self) // divisor, _allowance.pixels)


@SharedChange
def _limit_by_thread() -> Iterator[None]:
    if (limit := Image.MAX_IMAGE_PIXELS) is not None:
        Image.MAX_IMAGE_PIXELS = _Limit(limit)
    yield
    if isinstance(Image.MAX_IMAGE_PIXELS, _Limit):  # Else the host has set another meanwhile.
        Image.MAX_IMAGE_PIXELS = limit


@contextmanager
def allowing_pixels(pixels: int) -> Iterator[None]:
    outer, _allowance.pixels = _allowance.pixels, pixels
    try:
        with _limit_by_thread():
            yield
    finally:
        _allowance.pixels = outer
