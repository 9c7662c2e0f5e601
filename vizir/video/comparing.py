"""Kernels that compare miniatures, as `VideoFrame.miniature` gives them."""

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import kernel
from vizir.video.frames import MINIATURE_COLUMNS as COLUMNS
from vizir.video.frames import MINIATURE_ROWS as ROWS

BLOCK = 6
BLOCK_ROWS, BLOCK_COLUMNS = ROWS // BLOCK, COLUMNS // BLOCK

_PIXELS = ROWS * COLUMNS
_REACH = 4  # How far a block may have moved.
_PAN_REACH = 6
_NOISE = 4.0  # Differences of fewer grey levels mean little.


@kernel
def measure_frames(miniatures: Array, contrast: Array, edges: Array, block_change: Array) -> None:
    """Each frame's mean deviation and mean squared gradient, and each block's mean squared step."""
    flat = miniatures.reshape(len(miniatures), 3, _PIXELS)
    columns = np.empty(COLUMNS, np.int32)
    for n in range(len(miniatures)):
        luma = flat[n, 0]
        total = np.int32(0)
        for pixel in range(_PIXELS):
            total = np.int32(total + luma[pixel])
        mean, spread = np.float32(total / _PIXELS), np.float32(0)
        for pixel in range(_PIXELS):
            spread += abs(np.float32(luma[pixel]) - mean)
        contrast[n] = spread / _PIXELS  # Not squared, so that a logo on black is still blank.
        edges[n] = _edge_energy(luma)
        now, before = flat[n], flat[max(n - 1, 0)]
        for row in range(BLOCK_ROWS):
            columns[:] = 0
            for plane in range(3):
                for y in range(row * BLOCK, (row + 1) * BLOCK):
                    new, old = now[plane, y * COLUMNS :], before[plane, y * COLUMNS :]
                    for x in range(COLUMNS):
                        step = np.int32(np.int32(new[x]) - np.int32(old[x]))
                        columns[x] += step * step
            for column in range(BLOCK_COLUMNS):
                total = np.int32(0)
                for x in range(BLOCK):
                    total += columns[column * BLOCK + x]
                block_change[n, row * BLOCK_COLUMNS + column] = total / BLOCK**2


@kernel
def _squared_gap(first: Array, second: Array) -> float:
    total = np.int32(0)
    for n in range(first.size):
        gap = np.int32(np.int32(first[n]) - np.int32(second[n]))
        total = np.int32(total + gap * gap)
    return float(total)


@kernel
def blend_errors(miniatures: Array, span: int, stride: int, gaps: Array, errors: Array) -> None:
    """For windows of `span` frames, `stride` apart: the mean squared gap between the ends, and the
    share of it by which the frames at the quarters miss an even blend of the ends."""
    flat = miniatures.reshape(len(miniatures), 3 * _PIXELS)
    for window in range(gaps.size):
        start = window * stride
        first, last = flat[start], flat[start + span]
        gap, error = _squared_gap(first, last), 0.0
        gaps[window] = gap / _PIXELS
        for quarter in range(1, 4):
            between = flat[start + quarter * span // 4]
            share = quarter * span // 4 / span
            # Stewart's theorem gives the distance to a point of the line between the ends.
            error += (1 - share) * _squared_gap(between, first) + share * _squared_gap(between, last)
            error -= share * (1 - share) * gap
        errors[window] = error / (3 * gap + 1)


@kernel
def edge_gaps(miniatures: Array, starts: Array, span: int, gaps: Array) -> None:
    """For each window, the mean squared gradient of the difference between its ends."""
    flat = miniatures.reshape(len(miniatures), 3, _PIXELS)
    difference = np.empty(_PIXELS, np.int16)
    for window in range(starts.size):
        first, last = flat[starts[window], 0], flat[starts[window] + span, 0]
        for pixel in range(_PIXELS):
            difference[pixel] = np.int16(first[pixel]) - np.int16(last[pixel])
        gaps[window] = _edge_energy(difference)


@kernel
def _edge_energy(luma: Array) -> float:
    across, down = _squared_gap(luma[1:], luma[:-1]), _squared_gap(luma[COLUMNS:], luma[:-COLUMNS])
    return float(across + down) / _PIXELS


@kernel
def novelty(old: Array, new: Array) -> float:
    """From 0 to 1, how much of `new` is found nowhere nearby in `old`.

    Each block counts at most once, so a caption weighs no more than its area. Empty bars are left out.
    """
    total, weights = 0.0, 1e-6
    for top in range(0, ROWS, BLOCK):
        for left in range(0, COLUMNS, BLOCK):
            best, best_y, best_x = _block_gap(old[0], new[0], top, left, top, left, 1 << 30), top, left
            for y in range(max(0, top - _REACH), min(ROWS - BLOCK, top + _REACH) + 1):
                for x in range(max(0, left - _REACH), min(COLUMNS - BLOCK, left + _REACH) + 1):
                    gap = _block_gap(old[0], new[0], y, x, top, left, best)
                    if gap < best:
                        best, best_y, best_x = gap, y, x
            for plane in (1, 2):
                best += _block_gap(old[plane], new[plane], best_y, best_x, top, left, 1 << 30)
            residue = best / BLOCK**2
            texture = (_texture(old[0], top, left) + _texture(new[0], top, left)) / 2
            weight = min(1.0, (texture + residue) / _NOISE)
            total += weight * min(1.0, residue / (_NOISE + texture))
            weights += weight
    return total / max(weights, BLOCK_ROWS * BLOCK_COLUMNS / 4)


@kernel
def _block_gap(old: Array, new: Array, y: int, x: int, top: int, left: int, enough: int) -> int:
    total = 0
    for row in range(BLOCK):
        before, now = old[y + row, x:], new[top + row, left:]
        for column in range(BLOCK):
            total += abs(int(np.int32(before[column]) - np.int32(now[column])))
        if total >= enough:
            break
    return total


@kernel
def _texture(luma: Array, top: int, left: int) -> float:
    block = luma[top : top + BLOCK, left : left + BLOCK]
    mean, total = block.mean(), 0.0
    for row in range(BLOCK):
        for column in range(BLOCK):
            total += abs(block[row, column] - mean)
    return total / BLOCK**2


@kernel
def left_by_panning(old: Array, new: Array) -> float:
    """The share of the squared difference that remains after the best shift of the whole picture."""
    still = least = _squared_gap(old[0].reshape(_PIXELS), new[0].reshape(_PIXELS)) / _PIXELS
    for down in range(-_PAN_REACH, _PAN_REACH + 1):
        for right in range(-_PAN_REACH, _PAN_REACH + 1):
            left, end, total = max(0, right), min(COLUMNS, COLUMNS + right), 0.0
            for y in range(max(0, down), min(ROWS, ROWS + down)):
                total += _squared_gap(old[0, y - down, left - right : end - right], new[0, y, left:end])
            least = min(least, total / ((end - left) * (ROWS - abs(down))))
    return float(least / (still + 1e-6))


@kernel
def edge_agreement(old: Array, new: Array) -> float:
    """From −1 to 1, how alike the directions of the edges are. Lighting does not change it."""
    total, count = 0.0, 0
    for y in range(ROWS - 1):
        for x in range(COLUMNS - 1):
            a, b = float(old[0, y, x + 1]) - old[0, y, x], float(old[0, y + 1, x]) - old[0, y, x]
            c, d = float(new[0, y, x + 1]) - new[0, y, x], float(new[0, y + 1, x]) - new[0, y, x]
            if a * a + b * b > _NOISE and c * c + d * d > _NOISE:
                total += (a * c + b * d) / np.sqrt((a * a + b * b) * (c * c + d * d))
                count += 1
    # A few shared edges, such as those of a logo, prove nothing.
    return total / max(count, _PIXELS // 5)
