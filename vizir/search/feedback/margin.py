"""Trains a support vector machine by sequential minimal optimisation.

The pairs are chosen as in Fan, Chen and Lin, "Working set selection using second order information", 2005.
scikit-learn gives the same machine, but importing it takes longer than all the rest of a command.
"""

import numpy as np

from vizir.arrays import Array
from vizir.kernels.jit import kernel

_TOLERANCE = 1e-4
_FLATTEST = 1e-12  # Stands in for a curvature that is not positive, which some measures can give.
_MOST_STEPS = 1_000_000


def trained(similarities: Array, liked: Array, penalties: Array) -> Array:
    """Each mark's signed coefficient. It is 0 unless the mark is a support vector."""
    coefficients = np.zeros(len(liked))
    low, high = np.where(liked, 0.0, -penalties), np.where(liked, penalties, 0.0)
    _optimise(np.ascontiguousarray(similarities), low, high, np.where(liked, 1.0, -1.0), coefficients)
    return coefficients


@kernel
def _optimise(similarities: Array, low: Array, high: Array, slopes: Array, coefficients: Array) -> None:
    """Each step raises one coefficient and lowers another, so their sum stays 0."""
    for _ in range(_MOST_STEPS):
        up = down = -1
        for mark in range(slopes.size):
            if coefficients[mark] < high[mark] and (up < 0 or slopes[mark] > slopes[up]):
                up = mark
        if up < 0:
            return
        best = step = widest = 0.0
        for mark in range(slopes.size):
            gap = slopes[up] - slopes[mark]
            if coefficients[mark] > low[mark] and gap > 0:
                widest = max(widest, gap)
                curvature = similarities[up, up] + similarities[mark, mark] - 2 * similarities[up, mark]
                ideal = gap / max(curvature, _FLATTEST)
                if gap * ideal > best:
                    down, best, step = mark, gap * ideal, ideal
        if widest < _TOLERANCE:
            return
        room_above, room_below = high[up] - coefficients[up], coefficients[down] - low[down]
        step = min(step, room_above, room_below)
        coefficients[up] = high[up] if step == room_above else coefficients[up] + step
        coefficients[down] = low[down] if step == room_below else coefficients[down] - step
        for mark in range(slopes.size):
            slopes[mark] -= step * (similarities[up, mark] - similarities[down, mark])
