"""Camera Motion: what the camera does, for how much of the time and how fast."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vizir.plugin import Array, Frame
from vizir_mpeg7.motion.estimation import Step, estimate_motion, mean_over
from vizir_mpeg7.motion.rows import MotionDescriptor, share_codes, shares_of, speed_codes, speeds_of

OPERATIONS = (
    *("pan_left", "tilt_up", "zoom_in", "roll_anticlockwise"),
    *("pan_right", "tilt_down", "zoom_out", "roll_clockwise"),
)
_SLOWEST = 0.015
_SIDE_EFFECT = 0.15  # Of the fastest operation at that moment.


def camera_motion(steps: Sequence[Step]) -> Array:
    """17 codes: the share of time of each of `OPERATIONS` and of none, then their mean speeds over the shot.

    Source: the mixture mode of ISO/IEC 15938-3. Departures: depth is not estimated, so a track counts as a
    pan, a boom as a tilt and a dolly as a zoom; there is no focus of expansion.
    """
    speeds = np.array([_speeds(step.background) for step in steps])
    is_on = speeds >= np.maximum(_SLOWEST, _SIDE_EFFECT * speeds.max(axis=1, keepdims=True))
    shares = mean_over(steps, np.column_stack([is_on, ~is_on.any(axis=1)]))
    return np.concatenate([share_codes(shares), speed_codes(mean_over(steps, speeds * is_on))])


def _speeds(background: Array) -> Array:
    """The picture moves against the camera: to the right in a pan to the left."""
    (xx, xy, right), (yx, yy, down) = background
    signed = np.array([right, down, (xx + yy) / 2, (yx - xy) / 2])
    return np.concatenate([signed, -signed]).clip(0)


class CameraMotion(MotionDescriptor):
    """How the camera pans, tilts, zooms and rolls during a shot."""

    name = "camera-motion"
    length = 2 * len(OPERATIONS) + 1
    typical_difference = 0.075

    def extract_shot(self, frames: Sequence[Frame]) -> Array:
        return camera_motion(estimate_motion(frames))

    def to_dict(self, values: Array) -> dict[str, Any]:
        *shares, fixed = shares_of(values[: -len(OPERATIONS)])
        operations = zip(OPERATIONS, shares, speeds_of(values[-len(OPERATIONS) :]), strict=True)
        return {"fixed": fixed} | {
            name: {"share": share, "speed": speed} for name, share, speed in operations
        }
