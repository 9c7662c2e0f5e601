"""From a mask to points on its outline, and the measures of the polygon that they make."""

import numpy as np
lazy import cv2

from vizir.plugin import Array, kernel

SAMPLES = 500
# East first, then anticlockwise as seen.
_STEP_X, _STEP_Y = (1, 1, 0, -1, -1, -1, 0, 1), (0, -1, -1, -1, 0, 1, 1, 1)


def main_piece(mask: Array) -> Array:
    """The piece whose outline encloses most. Pixels that touch at a corner belong together."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if len(outlines) == 1:
        return mask
    # The length stands for the pixels on the outline itself, which are all that a thin line has.
    largest = max(outlines, key=lambda outline: cv2.contourArea(outline) + cv2.arcLength(outline, True) / 2)
    return cv2.fillPoly(np.zeros(mask.shape, np.uint8), [largest], 1).view(bool)


def sample_outline(mask: Array) -> Array:
    """`SAMPLES` evenly spaced points around the first piece in reading order: a line of x and a line of y."""
    y, x = divmod(int(mask.argmax()), mask.shape[1])
    pixels = np.ascontiguousarray(mask).view()
    pixels.flags.writeable = False
    boundary = np.empty((_trace(pixels, x, y, np.empty((0, 2))), 2))
    _trace(pixels, x, y, boundary)
    points = np.empty((2, SAMPLES))
    _resample(boundary, points)
    return points


@kernel
def _trace(mask: Array, start_x: int, start_y: int, boundary: Array) -> int:
    """Counts the boundary's points, and notes as many as there is room for."""
    x, y, heading, first_step, count = start_x, start_y, 0, -1, 0
    while True:
        step = -1
        for turn in range(3, -5, -1):
            tried = (heading + turn) & 7
            if _lands(mask, x, y, tried) and not _lands(mask, x, y, (tried + 1) & 7):
                step = tried
                break
        if count and x == start_x and y == start_y and step == first_step:
            return count
        if count < len(boundary):
            boundary[count, 0], boundary[count, 1] = x, y
        if step < 0:
            return 1
        if not count:
            first_step = step
        x, y, heading, count = x + _STEP_X[step], y + _STEP_Y[step], step, count + 1


@kernel(inline=True)
def _lands(mask: Array, x: int, y: int, step: int) -> bool:
    x, y = x + _STEP_X[step], y + _STEP_Y[step]
    return 0 <= y < mask.shape[0] and 0 <= x < mask.shape[1] and mask[y, x]


@kernel
def _resample(boundary: Array, points: Array) -> None:
    count = len(boundary)
    # As in the reference, the segment that leaves a point has the length of the one that reaches it.
    lengths = np.empty(count)
    for i in range(count):
        dx, dy = boundary[i, 0] - boundary[i - 1, 0], boundary[i, 1] - boundary[i - 1, 1]
        lengths[i] = np.sqrt(dx * dx + dy * dy)
    spacing, segment, passed = lengths.sum() / SAMPLES, 0, 0.0
    for sample in range(SAMPLES):
        position = sample * spacing
        while segment < count - 1 and passed + lengths[segment] <= position:
            passed += lengths[segment]
            segment += 1
        share = (position - passed) / lengths[segment] if count > 1 else 0.0
        for axis in range(2):
            start, end = boundary[segment, axis], boundary[(segment + 1) % count, axis]
            points[axis, sample] = start + share * (end - start)


def circularity_and_eccentricity(points: Array) -> tuple[float, float]:
    """Of the pixels in a polygon. Both are infinite for a line, and at their least for a point."""
    x, y = points
    perimeter = float(np.hypot(x - np.roll(x, 1), y - np.roll(y, 1)).sum())
    area, xx, yy, xy = _moments(x, y)
    if not area:
        return (np.inf, np.inf) if perimeter else (0, 0)
    mean, half_gap = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    eccentricity = (
        np.sqrt((mean + half_gap) / (mean - half_gap)) if mean > half_gap else np.inf if mean else 0
    )
    return perimeter**2 / area, float(eccentricity)


@kernel
def _moments(x: Array, y: Array) -> tuple[float, float, float, float]:
    """The area and the central second moments of the pixels that the reference's filling would set."""
    x_min, x_max, y_min, y_max = x.min(), x.max(), y.min(), y.max()
    first_column, first_row = int(x_min), int(y_min)
    top = max(int(np.ceil(y_min - 0.5)), first_row)
    bottom = min(int(np.floor(y_max - 0.5)), first_row + int(y_max - y_min))
    crossings = np.empty(x.size)
    area = sum_x = sum_y = xx = yy = xy = 0.0
    for row in range(top, bottom + 1):
        count = 0
        for i in range(x.size):
            if (y[i] <= row + 0.5) != (y[i - 1] <= row + 0.5):
                crossing = x[i - 1] + (row - y[i - 1]) * (x[i] - x[i - 1]) / (y[i] - y[i - 1])
                place = count
                while place and crossings[place - 1] > crossing:
                    crossings[place] = crossings[place - 1]
                    place -= 1
                crossings[place] = crossing
                count += 1
        done = -1.0
        for pair in range(0, count, 2):
            left = max(np.ceil(crossings[pair]) - first_column, done + 1)
            right = min(np.floor(crossings[pair + 1]) - first_column, np.floor(x_max - x_min))
            if left <= right:
                run, middle, down, done = right - left + 1, (left + right) / 2, float(row - top), right
                area += run
                sum_x, sum_y = sum_x + run * middle, sum_y + run * down
                xx += run * (middle * middle + (run * run - 1) / 12)
                yy, xy = yy + run * down * down, xy + run * middle * down
    return area, xx - sum_x * sum_x / area, yy - sum_y * sum_y / area, xy - sum_x * sum_y / area
