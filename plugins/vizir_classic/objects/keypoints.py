"""The payload: where each keypoint lies, and its signature."""

import struct
from typing import NamedTuple

import numpy as np

from vizir.plugin import Array

_HEADER = struct.Struct("<HH")
_BYTES_EACH = 24
_STEP = np.float32(1 / 64)  # Of a pixel or a radian. 16 bits then reach to 1,024 pixels.


class Keypoints(NamedTuple):
    """Both arrays have a column for each keypoint, strongest first. That suits vector instructions."""

    width: int
    height: int
    signatures: Array  # Four rows of `uint32`.
    frames: Array  # x, y, size and angle.

    def to_bytes(self) -> bytes:
        frames = np.rint(self.frames / _STEP).clip(1, 2**16 - 1).astype("<u2")
        return _HEADER.pack(self.width, self.height) + self.signatures.tobytes() + frames.tobytes()

    @classmethod
    def from_bytes(cls, payload: bytes) -> "Keypoints":
        count = (len(payload) - _HEADER.size) // _BYTES_EACH
        signatures = np.ndarray((4, count), "<u4", payload, _HEADER.size)
        frames = np.ndarray((4, count), "<u2", payload, _HEADER.size + signatures.nbytes)
        width, height = _HEADER.unpack_from(payload)
        return cls(width, height, signatures, frames * _STEP)

    def only(self, chosen: Array) -> "Keypoints":
        signatures = self.signatures.compress(chosen, axis=1)
        signatures.flags.writeable = False  # As in a payload, so that one compiled kernel serves both.
        return self._replace(signatures=signatures, frames=self.frames.compress(chosen, axis=1))

    @property
    def corners(self) -> Array:
        return np.array([(0, 0), (self.width, 0), (self.width, self.height), (0, self.height)], float)
