"""Motion Trajectory: the path of the main region that moves against the background."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import cv2

from vizir.plugin import Array, Frame
from vizir_mpeg7.motion.estimation import SIDE, Step, estimate_motion
from vizir_mpeg7.motion.rows import MotionDescriptor, share_codes, shares_of, speed_codes, speeds_of

KEY_POINTS = 5
_LEAST_PIXELS = 0.3  # In one step, against the background.
_FIT_ERROR = 0.2  # Of the background's speed.
_NOISE = 7  # Times the lower quartile of all speeds against the background.
_ALIKE = 0.5  # Of the faster neighbour's speed.
_FEWEST_POINTS = 4
_LEAST_PRESENCE = 0.2
_REACH = 0.1  # A region this far from where the last was heading counts for 1/e of its area.


@dataclass(frozen=True)
class _Region:
    time: float
    area: float
    centre: Array  # In half widths and half heights.
    drift: Array  # Of the centre.
    velocity: Array  # Against the background.


def motion_trajectory(steps: Sequence[Step]) -> Array:
    """14 codes, all 0 if no region moves against the background in a fifth of the steps.

    The share of steps in which it is seen; the root of its share of the picture; its mean velocity against
    the background; its centre's x and y, from −1 to 1 across the picture, at five even times from its first
    sighting to its last.

    Source: ISO/IEC 15938-3, which leaves finding the region open. Departures: a fixed number of key points,
    joined by straight lines.
    """
    sightings = [regions for step in steps if (regions := _regions(step))]
    if len(sightings) < _LEAST_PRESENCE * len(steps):
        return np.zeros(MotionTrajectory.length, np.int8)
    path = _main_path(sightings)
    times = [region.time for region in path]
    key_times = np.linspace(times[0], times[-1], KEY_POINTS)
    points = [np.interp(key_times, times, axis) for axis in np.transpose([region.centre for region in path])]
    return np.concatenate(
        [
            share_codes([len(path) / len(steps), np.sqrt(np.median([region.area for region in path]))]),
            speed_codes(np.mean([region.velocity for region in path], axis=0)),
            share_codes(np.transpose(points)),
        ]
    )


def _regions(step: Step) -> list[_Region]:
    expected = step.places @ step.background[:, :2].T + step.background[:, 2]
    own = step.velocities - expected
    speeds = np.linalg.norm(own, axis=2)
    least = _LEAST_PIXELS / SIDE / step.seconds + _FIT_ERROR * np.linalg.norm(expected, axis=2)
    noise = np.quantile(speeds[step.followed], 0.25) if step.followed.mean() > 0.25 else 0
    labels = _connected(step.followed & (speeds > np.maximum(least, _NOISE * noise)), own, speeds)
    return [
        _Region(
            step.time,
            float(where.mean()),
            2 * step.places[where].mean(axis=0) / step.extent,
            2 * np.median(step.velocities[where], axis=0) / step.extent,
            np.median(own[where], axis=0),
        )
        for label, count in enumerate(np.bincount(labels.ravel()))
        if label and count >= _FEWEST_POINTS
        for where in [labels == label]
    ]


def _connected(is_moving: Array, velocities: Array, speeds: Array) -> Array:
    """Labels from 1. Neighbours join if they move alike, so objects that pass each other stay apart."""
    rows, columns = is_moving.shape
    graph = np.zeros((2 * rows - 1, 2 * columns - 1), np.uint8)  # Points, and the links between them.
    graph[::2, ::2] = is_moving
    for links, one, other in (
        (graph[1::2, ::2], np.s_[1:], np.s_[:-1]),
        (graph[::2, 1::2], np.s_[:, 1:], np.s_[:, :-1]),
    ):
        gaps = np.linalg.norm(velocities[one] - velocities[other], axis=2)
        links[:] = (
            is_moving[one] & is_moving[other] & (gaps < _ALIKE * np.maximum(speeds[one], speeds[other]))
        )
    return np.asarray(cv2.connectedComponents(graph, connectivity=4)[1][::2, ::2])


def _main_path(sightings: list[list[_Region]]) -> list[_Region]:
    """From the largest region of all, forwards and backwards, so that it stays with one object."""
    first, largest = max(
        ((position, region) for position, regions in enumerate(sightings) for region in regions),
        key=lambda found: found[1].area,
    )
    return [
        *_onwards(largest, sightings[:first][::-1])[::-1],
        largest,
        *_onwards(largest, sightings[first + 1 :]),
    ]


def _onwards(last: _Region, sightings: list[list[_Region]]) -> list[_Region]:
    path = []
    for regions in sightings:
        heading = last.centre + last.drift * (regions[0].time - last.time)
        fits = [np.log(region.area) - np.linalg.norm(region.centre - heading) / _REACH for region in regions]
        last = regions[int(np.argmax(fits))]
        path.append(last)
    return path


class MotionTrajectory(MotionDescriptor):
    """The path of the main moving region of a shot."""

    name = "motion-trajectory"
    length = 4 + 2 * KEY_POINTS
    typical_difference = 0.18

    def extract_shot(self, frames: Sequence[Frame]) -> Array:
        return motion_trajectory(estimate_motion(frames))

    def to_dict(self, values: Array) -> dict[str, Any]:
        presence, side = shares_of(values[:2])
        points = [shares_of(point) for point in values[4:].reshape(-1, 2)] if presence else []
        return {
            "presence": presence,
            "area": round(side**2, 4),
            "velocity": speeds_of(values[2:4]),
            "key_points": [{"x": round((x + 1) / 2, 3), "y": round((y + 1) / 2, 3)} for x, y in points],
        }
