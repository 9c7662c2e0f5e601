"""What the rows of the motion descriptors have in common."""

import numpy as np

from vizir.plugin import Array, Descriptor
from vizir_mpeg7.motion.estimation import SIDE

_TOP = 127
_SLOW = 0.02
_FASTEST = 4.0
_CODES_PER_UNIT = _TOP / float(np.arcsinh(_FASTEST / _SLOW))


class MotionDescriptor(Descriptor):
    dtype = np.int8
    value_range = (-_TOP, _TOP)
    working_size = SIDE


def speed_codes(speeds: Array | list[float]) -> Array:
    """Even steps near 0, then steps of 5%, so that twice as fast is equally far at any speed."""
    codes = np.arcsinh(np.ravel(speeds) / _SLOW) * _CODES_PER_UNIT
    return np.asarray(codes.round().clip(-_TOP, _TOP), np.int8)


def speeds_of(codes: Array) -> list[float]:
    return [round(float(_SLOW * np.sinh(code / _CODES_PER_UNIT)), 4) for code in codes.tolist()]


def share_codes(shares: Array | list[float]) -> Array:
    return np.asarray((np.ravel(shares).clip(-1, 1) * _TOP).round(), np.int8)


def shares_of(codes: Array) -> list[float]:
    return [round(code / _TOP, 3) for code in codes.tolist()]
