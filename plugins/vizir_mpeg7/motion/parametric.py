"""Parametric Motion: the background's motion as an affine model."""

from collections.abc import Sequence
from typing import Any

from vizir.plugin import Array, Frame
from vizir_mpeg7.motion.estimation import Step, estimate_motion, mean_over
from vizir_mpeg7.motion.rows import MotionDescriptor, speed_codes, speeds_of


def parametric_motion(steps: Sequence[Step]) -> Array:
    """Six speed codes, a₁ to a₆: the mean velocity at (x, y) is (a₁ + a₃x + a₄y, a₂ + a₅x + a₆y).

    Source: ISO/IEC 15938-3. Departures: the affine model only, and one model for the whole shot.
    """
    model = mean_over(steps, [step.background for step in steps])
    return speed_codes([*model[:, 2], *model[:, :2].ravel()])


class ParametricMotion(MotionDescriptor):
    """How the background of a shot shifts, turns, grows and shears."""

    name = "parametric-motion"
    length = 6
    typical_difference = 0.06

    def extract_shot(self, frames: Sequence[Frame]) -> Array:
        return parametric_motion(estimate_motion(frames))

    def to_dict(self, values: Array) -> dict[str, Any]:
        return {"model": "affine", "parameters": speeds_of(values)}
