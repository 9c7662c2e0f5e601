"""Embeddings as 8-bit rows, and the angle between such rows."""

import hashlib
from functools import cache

import numpy as np
lazy from scipy.fft import dct

from vizir.plugin import Array, Descriptor, Kernel, Measure, kernel

LARGEST = 127
SPREAD = LARGEST / 4  # The root mean square of a row's elements. Few lie beyond four times it.


def quantised(embeddings: Array) -> Array:
    """Rows of equal norm, with the angles that the embeddings have.

    A few elements of an embedding are many times as large as the rest. A fixed rotation spreads them, so that
    one scale suits every element of every model.
    """
    turned = dct(embeddings.astype(np.float64) * _signs(embeddings.shape[1]), norm="ortho")
    spread = np.sqrt(np.square(turned).mean(axis=1, keepdims=True)).clip(1e-30)
    rows: Array = np.rint(turned * (SPREAD / spread)).clip(-LARGEST, LARGEST).astype(np.int8)
    return rows


@cache
def _signs(length: int) -> Array:
    # From a hash, since NumPy does not promise the same random numbers in every release.
    return np.where(np.frombuffer(hashlib.shake_128(b"vizir").digest(length), np.uint8) & 1, 1.0, -1.0)


@kernel(inline=True)
def _one_minus_cosine(query: Array, row: Array) -> float:
    # The narrow types let the compiler multiply and add pairs in one instruction.
    total = np.int32(0)
    for i in range(len(row)):
        difference = np.int32(np.int16(query[i] - row[i]))
        total = np.int32(total + difference * difference)
    return float(total * (1 / (2 * len(row) * SPREAD**2)))


class Cosine(Measure):
    """1 − the cosine of the angle between two rows, which for rows of one norm is |x − y|² / (2 × norm²).

    It stands in for the general measure of this name, which would first shift the rows to 0..1.
    """

    name = "cosine"

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _one_minus_cosine

    def typical(self, descriptor: Descriptor) -> float:
        # Elements are close to normal, so the mean of |x − y| is spread × √(4 × distance / π).
        return float(np.pi / 4 * (descriptor.typical_difference * 2 * LARGEST / SPREAD) ** 2)
