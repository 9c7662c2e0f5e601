"""General measures on numbers. Elements count as if they were normalised to [0, 1] first."""

from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.kernels.jit import Kernel, kernel
from vizir.kernels.vectors import vector
from vizir.measures.contract import Measure


class CityBlock(Measure):
    """Σ|x − y|, the L1 distance."""

    name = "city-block"

    def kernel(self, descriptor: Descriptor) -> Kernel:
        low, high = descriptor.value_range
        unit = np.float32(1 / (high - low))

        @kernel(inline=True)
        def city_block(query: Array, row: Array) -> Any:
            x, y = vector(query), vector(row)
            return np.float32((x.maximum(y) - x.minimum(y)).sum()) * unit

        return city_block

    def typical(self, descriptor: Descriptor) -> float:
        return descriptor.length * descriptor.typical_difference
