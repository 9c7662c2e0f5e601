"""The contract of a distance measure."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from vizir.arrays import Array
from vizir.kernels.jit import Kernel
from vizir.measures.sketch import Sketch
from vizir.parameters import Parameterised
lazy from vizir.descriptors.contract import Descriptor
lazy from vizir.measures.calibration import Calibration


class Measure(Parameterised):
    """A distance between rows of one descriptor. Annotated attributes are its parameters."""

    needs_calibration: ClassVar[bool] = False

    def prepare(self, descriptor: Descriptor, values: Array) -> Array:
        """Do the work that depends on the example alone. Returns the flat `query` that the kernel gets.

        Its length and type must not depend on `values`.
        """
        return values

    def preparer(self, descriptor: Descriptor, calibration: Calibration) -> Callable[[Array], Array]:
        """Override this in place of `prepare`, and set `needs_calibration`, to use a collection's statistics.

        They must reach the kernel through the query alone.
        """
        return partial(self.prepare, descriptor)

    def kernel(self, descriptor: Descriptor) -> Kernel:
        """A kernel `(query, row) -> float` that is never negative and never NaN.

        It is compiled into the scan with both lengths as constants, so declare it with `inline=True`.
        """
        raise NotImplementedError

    def sketch(self, descriptor: Descriptor) -> Sketch | None:
        """Optional: a lower bound of the distance, which makes large scans faster and changes no result."""
        return None

    def effort(self, descriptor: Descriptor) -> float:
        """Optional: roughly how many times as long as city-block it takes. Scans and `tune` allow for it."""
        return 1

    def typical(self, descriptor: Descriptor) -> float:
        """The usual distance between unrelated pictures. A search scales it to ½: d / (d + typical)."""
        raise NotImplementedError
