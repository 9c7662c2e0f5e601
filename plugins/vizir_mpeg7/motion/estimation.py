"""How the picture moves during a shot.

Lengths are in longer sides of the picture, from its centre, with x to the right and y down. Speeds are per
second.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
lazy import cv2

from vizir.plugin import Array, Frame, NotApplicableError

SIDE = 160
_SPACING = 6
_WINDOW = 11
_MOST_STEPS = 48
_STEP_SECONDS = 0.075  # Over less, slow motion drowns in noise.
_GAP = 3  # Times the usual interval between frames.
_FEWEST_POINTS = 4
_ROUND_TRIP_PIXELS = 0.5
_MISMATCH = 0.45  # Of a window's contrast. Unrelated windows differ by about all of it.
_BACKGROUND_SPREAD = 0.4  # Of the grid's own, in its narrower direction.


@dataclass(frozen=True, eq=False)
class Step:
    """The motion between two frames, on a grid of shape (rows, columns)."""

    time: float  # Halfway between the frames.
    seconds: float
    extent: Array  # The picture's width and height.
    places: Array  # (rows, columns, 2), halfway along each point's path.
    velocities: Array  # (rows, columns, 2)
    followed: Array  # (rows, columns): where the velocity is known.
    background: Array  # (2, 3): its velocity at (x, y) is background @ (x, y, 1).


def estimate_motion(frames: Sequence[Frame]) -> list[Step]:
    """At most 48 steps in time order, by pyramidal Lucas-Kanade and a least-median affine fit.

    Gaps in the frames' times are not bridged. Steps in which nothing can be followed, as across a cut, are
    left out, and `NotApplicableError` is raised if none remains.
    """
    if not (pairs := _pairs(frames)):
        raise NotApplicableError("Motion needs at least two frames at different times.")
    height, width = frames[0].picture.rgb.shape[:2]
    size = round(width * SIDE / max(width, height)), round(height * SIDE / max(width, height))
    if min(size) < 2 * _WINDOW:
        raise NotApplicableError("The frames are too narrow to follow motion in.")
    steps = (_step(_small(a, size), _small(b, size), size, a.time, b.time) for a, b in pairs)
    if not (followed := [step for step in steps if step]):
        raise NotApplicableError("Nothing can be followed from frame to frame.")
    return followed


def mean_over(steps: Sequence[Step], values: Sequence[Array | float] | Array) -> Array:
    """The mean in time of one value for each step."""
    return np.asarray(np.average(np.asarray(values), axis=0, weights=[step.seconds for step in steps]))


def _pairs(frames: Sequence[Frame]) -> list[tuple[Frame, Frame]]:
    by_time = {frame.time: frame for frame in frames if np.isfinite(frame.time)}
    ordered = [by_time[time] for time in sorted(by_time)]
    if len(ordered) < 2:
        return []
    usual = np.quantile(np.diff(sorted(by_time)), 0.25, method="lower")
    runs = [[ordered[0]]]
    for before, frame in pairwise(ordered):
        if frame.time - before.time > max(_GAP * usual, _STEP_SECONDS):
            runs.append([])
        runs[-1].append(frame)
    pairs = [pair for run in runs for pair in pairwise(_thinned(run))]
    chosen = np.linspace(0, len(pairs) - 1, min(len(pairs), _MOST_STEPS)).round()
    return [pairs[int(position)] for position in chosen]


def _thinned(run: list[Frame]) -> list[Frame]:
    kept = run[:1]
    for frame in run[1:]:
        if frame.time - kept[-1].time >= _STEP_SECONDS or (frame is run[-1] and len(kept) == 1):
            kept.append(frame)
    return kept


def _small(frame: Frame, size: tuple[int, int]) -> bytes:
    return cv2.resize(frame.picture.grey, size, interpolation=cv2.INTER_AREA).tobytes()


# The four descriptors ask for the same steps, one after another.
@lru_cache(maxsize=_MOST_STEPS)
def _step(first: bytes, second: bytes, size: tuple[int, int], start: float, end: float) -> Step | None:
    before, after = (np.frombuffer(grey, np.uint8).reshape(size[::-1]) for grey in (first, second))
    grid = np.dstack(np.meshgrid(*map(_grid_line, size))).astype(np.float32)
    shifts, followed = _follow(before, after, grid)
    if followed.sum() < _FEWEST_POINTS:
        return None
    # Measured from halfway, a turn has no trace of a zoom.
    places = (grid + shifts / 2 - (np.array(size) - 1) / 2) / SIDE
    velocities = shifts.astype(np.float64) / SIDE / (end - start)
    background = np.zeros((2, 3))
    # Detail in one small part of a plain picture is taken for an object.
    if _spread(grid[followed]) >= _BACKGROUND_SPREAD * _spread(grid.reshape(-1, 2)):
        background = _affine(places[followed], velocities[followed])
    return Step(
        (start + end) / 2, end - start, np.array(size) / SIDE, places, velocities, followed, background
    )


def _grid_line(length: int) -> Array:
    count = (length - _WINDOW) // _SPACING + 1
    return np.arange(count) * _SPACING + (length - 1 - (count - 1) * _SPACING) // 2


def _follow(before: Array, after: Array, grid: Array) -> tuple[Array, Array]:
    """Each point's shift in pixels, and whether it leads back to its start and to a like window."""

    def track(source: Array, target: Array, points: Array) -> tuple[Array, Array, Array]:
        stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.02)
        return cv2.calcOpticalFlowPyrLK(
            source, target, points, points.copy(), winSize=(_WINDOW, _WINDOW), maxLevel=3, criteria=stop
        )

    starts = grid.reshape(-1, 2)
    ends, arrived, mismatch = track(before, after, starts)
    returns, returned, _ = track(after, before, ends)
    window, grey = (_WINDOW, _WINDOW), before.astype(np.float64)
    variance = cv2.blur(grey**2, window) - cv2.blur(grey, window) ** 2
    contrast = np.sqrt(variance[starts[:, 1].astype(int), starts[:, 0].astype(int)].clip(0))
    followed = (arrived & returned).ravel().astype(bool)
    followed &= np.linalg.norm(returns - starts, axis=1) < _ROUND_TRIP_PIXELS
    # The mismatch of a lost point is undefined.
    followed[followed] = mismatch.ravel()[followed] < _MISMATCH * contrast[followed]
    shifts = np.where(followed[:, None], ends - starts, 0)
    return shifts.reshape(grid.shape), followed.reshape(grid.shape[:2])


def _spread(points: Array) -> float:
    return float(np.sqrt(max(np.linalg.eigvalsh(np.cov(points.T))[0], 0)))


def _affine(places: Array, velocities: Array) -> Array:
    # OpenCV seeds its sampling afresh in each call. It rejects maps that collapse the plane, as a uniform
    # velocity would, hence the places on both sides.
    fit, _ = cv2.estimateAffine2D(places, places + velocities, method=cv2.LMEDS)
    return np.zeros((2, 3)) if fit is None else np.asarray(fit - np.eye(2, 3))
