"""The payload: where each keypoint lies, and its signature."""

import struct
from typing import NamedTuple

import numpy as np

from vizir.plugin import Array

_HEADER = struct.Struct("<HH")
_BYTES_EACH = 24
STEP = np.float32(1 / 64)  # Of a pixel or a radian. 16 bits then reach to 1,024 pixels.


class Keypoints(NamedTuple):
    """Both arrays have a column for each keypoint, strongest first. That suits vector instructions."""

    width: int
    height: int
    signatures: Array  # Four rows of `uint32`.
    frames: Array  # x, y, size and angle, in steps.

    @classmethod
    def of(cls, width: int, height: int, signatures: Array, frames: Array) -> Keypoints:
        """From frames in pixels and radians."""
        return cls(width, height, signatures, np.rint(frames / STEP).clip(1, 2**16 - 1).astype("<u2"))

    def to_bytes(self) -> bytes:
        return _HEADER.pack(self.width, self.height) + self.signatures.tobytes() + self.frames.tobytes()

    @classmethod
    def from_bytes(cls, payload: bytes) -> Keypoints:
        count = (len(payload) - _HEADER.size) // _BYTES_EACH
        signatures = np.ndarray((4, count), "<u4", payload, _HEADER.size)
        frames = np.ndarray((4, count), "<u2", payload, _HEADER.size + signatures.nbytes)
        width, height = _HEADER.unpack_from(payload)
        return cls(width, height, signatures, frames)

    def only(self, chosen: Array) -> Keypoints:
        signatures, frames = self.signatures.compress(chosen, axis=1), self.frames.compress(chosen, axis=1)
        # As in a payload, so that one compiled kernel serves both.
        signatures.flags.writeable = frames.flags.writeable = False
        return self._replace(signatures=signatures, frames=frames)

    @property
    def places(self) -> Array:
        return self.frames[:2].T * STEP

    @property
    def corners(self) -> Array:
        return np.array([(0, 0), (self.width, 0), (self.width, self.height), (0, self.height)], float)
