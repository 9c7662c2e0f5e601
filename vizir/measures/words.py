"""The distance from words to a picture, in a model that embeds both."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.kernels.jit import Kernel, kernel
from vizir.kernels.vectors import Vector
from vizir.measures.calibration import Calibration
from vizir.measures.contract import Measure
from vizir.measures.terms import TINY, query_of, totals

# With this, a picture that fits the words is about as near as two pictures of one subject are to each other.
_STEEPNESS = 0.3


class FromWords(Measure):
    """Ranks by the cosine about the middle of the range, and puts the library's average picture at ½.

    Such models keep words far from every picture, so plain distances all come out alike, and far.
    Here the scaled distance is a logistic function of how much the cosine exceeds the library's mean,
    in units of 1 / √length, by which the cosines of unrelated rows vary.
    """

    name = "from-words"
    needs_calibration = True

    def preparer(self, descriptor: Descriptor, calibration: Calibration) -> Callable[[Array], Array]:
        mean = calibration.mean - 0.5
        usual = mean / np.sqrt(max((mean**2 + calibration.deviation**2).sum(), TINY))

        def prepare(values: Array) -> Array:
            centred = query_of(descriptor, values) - 0.5
            direction = centred / np.sqrt(max((centred**2).sum(), TINY))
            return np.append(direction, (direction * usual).sum()).astype(np.float32)

        return prepare

    def kernel(self, descriptor: Descriptor) -> Kernel:
        sums, length = totals(descriptor, _products), descriptor.length
        slope, tiny = np.float32(_STEEPNESS * np.sqrt(length)), np.float32(TINY)

        @kernel(inline=True)
        def from_words(query: Array, row: Array) -> Any:
            along, square = sums(query, row, 0)
            return np.exp(slope * (query[length] - along / np.sqrt(square + tiny)))

        return from_words

    def typical(self, descriptor: Descriptor) -> float:
        return 1.0


@kernel(inline=True)
def _products(direction: Vector, row: Vector, _: Any) -> Any:
    centred = row - 0.5
    return (direction * centred).sum(), (centred * centred).sum()
