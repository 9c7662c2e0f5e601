"""Motion Activity: the pace of a shot."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vizir.plugin import Array, Frame
from vizir_mpeg7.motion.estimation import Step, estimate_motion, mean_over
from vizir_mpeg7.motion.rows import MotionDescriptor, share_codes, shares_of, speed_codes, speeds_of

_LEVELS = (0.02, 0.08, 0.2, 0.5)  # The speeds at which intensities 2 to 5 begin.
_DOMINANT = 0.5


def motion_activity(steps: Sequence[Step]) -> Array:
    """13 codes, from the velocities of all points, be it the camera or an object that moves.

    The root mean square and the deviation of their speeds; the moving points' mean direction as x and y, of
    length 1 if they all agree; the share of the picture that moves, and that in short, medium and long runs
    of rest along its rows; the share of time at each of five intensities.

    Source: ISO/IEC 15938-3. Departures: the standard grades the deviation of a codec's vectors, by which a
    fast pan is calm, where this grades the root mean square; runs are shares of the picture, not counts.
    """
    speeds = [np.linalg.norm(step.velocities[step.followed], axis=1) for step in steps]
    paces = np.array([np.sqrt(np.mean(each**2)) for each in speeds])
    moving = [np.linalg.norm(step.velocities, axis=2) >= _LEVELS[0] for step in steps]
    flows = [step.velocities[where] for step, where in zip(steps, moving, strict=True)]
    travel = float(mean_over(steps, [np.linalg.norm(flow, axis=1).sum() for flow in flows]))
    pace = float(mean_over(steps, paces))
    # In a calm shot, the few points that stray have no direction worth the name.
    direction = mean_over(steps, [flow.sum(axis=0) for flow in flows]) / max(travel, 1e-9)
    return np.concatenate(
        [
            speed_codes([pace, float(mean_over(steps, [each.std() for each in speeds]))]),
            share_codes(direction * min(pace / _LEVELS[0], 1) ** 2),
            share_codes(mean_over(steps, [_layout(where) for where in moving])),
            share_codes(mean_over(steps, np.eye(len(_LEVELS) + 1)[np.digitize(paces, _LEVELS)])),
        ]
    )


def _layout(moving: Array) -> Array:
    """The shares that move, and that rest in runs of up to one, two and three thirds of a row."""
    edges = np.flatnonzero(np.diff(np.pad(~moving, ((0, 0), (1, 1))).ravel()))
    runs = edges[1::2] - edges[::2]
    resting = np.bincount((3 * runs - 1) // moving.shape[1], runs, 3)
    return np.asarray(np.append(moving.sum(), resting) / moving.size)


class MotionActivity(MotionDescriptor):
    """How much moves in a shot, which way, where and when."""

    name = "motion-activity"
    length = 13
    typical_difference = 0.13

    def extract_shot(self, frames: Sequence[Frame]) -> Array:
        return motion_activity(estimate_motion(frames))

    def to_dict(self, values: Array) -> dict[str, Any]:
        speed, deviation = speeds_of(values[:2])
        right, down, moving, *runs = shares_of(values[2:8])
        degrees = round(float(np.degrees(np.arctan2(-down, right)))) % 360
        return {
            "intensity": int(np.digitize(speed, _LEVELS)) + 1,
            "speed": speed,
            "speed_deviation": deviation,
            "direction": degrees if np.hypot(right, down) >= _DOMINANT else None,
            "moving_share": moving,
            "resting_runs": runs,
            "time_at_intensity": shares_of(values[8:]),
        }
