"""Pairs the keypoints of two pictures, and keeps the pairs that agree on a place, a size and an angle."""

from typing import Any

import numpy as np

from vizir.plugin import Array, intrinsic, kernel
from vizir_classic.objects.keypoints import STEP

_FARTHEST = 36  # Bits of 128.
_RATIO = 0.9  # Of the nearest signature's distance to that of the next.
_MOST_TRIED = 64
# One pair predicts the others only roughly, since it knows nothing of perspective.
_ANGLE, _SIZE_FACTOR, _DRIFT, _SLACK = 0.6, 1.7, 0.35, 4.0


@kernel
def agreeing_pairs(signatures: Array, frames: Array, other_signatures: Array, other_frames: Array) -> Array:
    """Rows of x and y in one picture, and x and y in the other. No place is used twice."""
    ours, theirs = _mutual_nearest(signatures, other_signatures)
    pairs = np.empty((len(ours), 6), np.float32)
    for n in range(len(ours)):
        i, j = ours[n], theirs[n]
        scale = np.float32(other_frames[2, j]) / np.float32(frames[2, i])
        angle = STEP * other_frames[3, j] - STEP * frames[3, i]
        pairs[n, 0], pairs[n, 1] = STEP * frames[0, i], STEP * frames[1, i]
        pairs[n, 2], pairs[n, 3] = STEP * other_frames[0, j], STEP * other_frames[1, j]
        pairs[n, 4], pairs[n, 5] = scale * np.cos(angle), scale * np.sin(angle)
    best, most = 0, 0
    for tried in range(0, len(pairs), 1 + len(pairs) // _MOST_TRIED):
        votes = 0
        for n in range(len(pairs)):
            votes += _agree(pairs, tried, n)
        if votes > most:
            best, most = tried, votes
    kept, count = np.empty((most, 4), np.float32), 0
    for n in range(len(pairs)):
        if count < most and _agree(pairs, best, n) and not _is_taken(kept, count, pairs, n):
            for column in range(4):
                kept[count, column] = pairs[n, column]
            count += 1
    return kept[:count]


@kernel
def _mutual_nearest(signatures: Array, others: Array) -> tuple[Array, Array]:
    """A key is a distance in the upper 16 bits and a keypoint in the lower, so one minimum finds both."""
    count, nothing = signatures.shape[1], np.uint32(2**32 - 1)
    first, second = np.full(count, nothing), np.full(count, nothing)
    chosen = np.empty(others.shape[1], np.uint32)
    for j in range(others.shape[1]):
        a, b, c, d = others[0, j], others[1, j], others[2, j], others[3, j]
        least = nothing
        for i in range(count):
            bits = _differing(signatures[0, i], a) + _differing(signatures[1, i], b)
            bits += _differing(signatures[2, i], c) + _differing(signatures[3, i], d)
            key, before = np.uint32(bits << 16 | j), first[i]
            second[i] = min(second[i], max(before, key))
            first[i] = min(before, key)
            least = min(least, np.uint32(bits << 16 | i))
        chosen[j] = least
    ours, theirs, found = np.empty(count, np.int64), np.empty(count, np.int64), 0
    for i in range(count):
        bits, j = first[i] >> 16, first[i] & 0xFFFF
        if bits <= _FARTHEST and bits < _RATIO * (second[i] >> 16) and chosen[j] & 0xFFFF == i:
            ours[found], theirs[found] = i, j
            found += 1
    return ours[:found], theirs[:found]


@kernel(inline=True)
def _agree(pairs: Array, one: int, other: int) -> Any:
    """Each pair's turn and change of size is the complex number in its last two columns."""
    a, b, c, d = pairs[one, 4], pairs[one, 5], pairs[other, 4], pairs[other, 5]
    square, other_square = a * a + b * b, c * c + d * d
    along = a * c + b * d
    if along <= 0 or along * along < np.cos(_ANGLE) ** 2 * square * other_square:
        return False
    if max(square, other_square) > _SIZE_FACTOR**2 * min(square, other_square):
        return False
    x, y = pairs[other, 0] - pairs[one, 0], pairs[other, 1] - pairs[one, 1]
    miss_x = pairs[other, 2] - pairs[one, 2] - (a * x - b * y)
    miss_y = pairs[other, 3] - pairs[one, 3] - (b * x + a * y)
    return miss_x * miss_x + miss_y * miss_y <= _SLACK**2 + _DRIFT**2 * square * (x * x + y * y)


@kernel(inline=True)
def _is_taken(kept: Array, count: int, pairs: Array, n: int) -> bool:
    """SIFT gives a place one keypoint for each of its main directions. They are one piece of evidence."""
    taken = False
    for earlier in range(count):
        taken |= abs(kept[earlier, 0] - pairs[n, 0]) + abs(kept[earlier, 1] - pairs[n, 1]) < 2
        taken |= abs(kept[earlier, 2] - pairs[n, 2]) + abs(kept[earlier, 3] - pairs[n, 3]) < 2
    return taken


@intrinsic
def _differing(_: Any, one: Any, other: Any) -> Any:
    from numba import types

    def emit(_: Any, builder: Any, __: Any, words: Any) -> Any:
        return builder.ctpop(builder.xor(*words))

    return types.uint32(types.uint32, types.uint32), emit
