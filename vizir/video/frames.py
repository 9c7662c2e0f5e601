"""Decoded frames, whose pixels are converted only when asked for."""

from dataclasses import dataclass

import numpy as np
lazy import av
lazy import cv2

from vizir.arrays import Array
from vizir.errors import InvalidArgumentError, MediaError
from vizir.media.picture import Picture

MINIATURE_ROWS, MINIATURE_COLUMNS = 36, 48

_PLANAR = {f"yuv{range}{layout}p" for range in ("", "j") for layout in (420, 422, 444)}
_OVERSAMPLING = 4


@dataclass(frozen=True)
class Display:
    """How a player shows the frames: turned anticlockwise, then mirrored, at this size."""

    width: int
    height: int
    quarter_turns: int
    mirrored: bool


@dataclass(frozen=True, eq=False)
class VideoFrame:
    """`time` and `duration` are in seconds. A frame stays usable after its video is closed."""

    index: int
    time: float
    duration: float
    _decoded: av.VideoFrame
    _display: Display

    def picture(self, size: int | None = None) -> Picture:
        """Upright with square pixels, its long side at most `size` and never enlarged."""
        if size is not None and (not isinstance(size, int | np.integer) or size < 1):
            raise InvalidArgumentError(f"a size is a whole number of pixels, at least 1, not {size!r}")
        display = self._display
        scale = 1 if size is None else min(1, size / max(display.width, display.height))
        width, height = (max(1, round(side * scale)) for side in (display.width, display.height))
        if display.quarter_turns % 2:
            width, height = height, width
        try:
            rgb = self._decoded.to_ndarray(width=width, height=height, format="rgb24", interpolation="AREA")
        except av.FFmpegError as error:
            raise MediaError("its frames cannot be converted to RGB") from error
        rgb = np.rot90(rgb, display.quarter_turns)
        return Picture(rgb[:, ::-1] if display.mirrored else rgb)

    def miniature(self) -> Array:
        """Y, Cb and Cr as stored, not turned: `uint8` of shape (3, MINIATURE_ROWS, MINIATURE_COLUMNS)."""
        size = MINIATURE_COLUMNS, MINIATURE_ROWS
        larger = MINIATURE_COLUMNS * _OVERSAMPLING, MINIATURE_ROWS * _OVERSAMPLING
        decoded = self._decoded
        if decoded.format.name not in _PLANAR:
            try:
                decoded = decoded.reformat(*larger, "yuv420p")
            except av.FFmpegError as error:
                raise MediaError("its frames cannot be converted to YCbCr") from error
        luma, *chroma = (
            np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
            for plane in decoded.planes
        )
        # Averaging a few samples of each cell costs the same at any resolution.
        samples = cv2.resize(luma, larger, interpolation=cv2.INTER_NEAREST)
        cells = cv2.resize(samples, size, interpolation=cv2.INTER_AREA)
        return np.stack([cells, *(cv2.resize(plane, size) for plane in chroma)])
