"""General measures on numbers. Elements count as if they were normalised to [0, 1] first."""

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.kernels.jit import Kernel, kernel
from vizir.measures.contract import Measure


class CityBlock(Measure):
    """Σ|x − y|, the L1 distance."""

    name = "city-block"

    def kernel(self, descriptor: Descriptor) -> Kernel:
        return _city_block

    def typical(self, descriptor: Descriptor) -> float:
        return descriptor.length * descriptor.typical_difference


@kernel(inline=True)
def _city_block(query: Array, row: Array) -> float:
    total = np.int32(0)
    for element in range(row.size):
        total = np.int32(total + np.abs(np.int32(np.int32(query[element]) - np.int32(row[element]))))
    return float(total)
