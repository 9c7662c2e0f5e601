"""A measure joined to a descriptor, ready to scan."""

import copy
import timeit
from functools import cached_property

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.errors import PluginError
from vizir.kernels.jit import Kernel
from vizir.kernels.vectors import PADDING, padded
from vizir.measures.block import compile_block, measure_all, measure_each
from vizir.measures.calibration import Calibration
from vizir.measures.contract import Measure
from vizir.measures.sketch import Sketch

_CACHE_LINE = 64
_TIMED_ROWS = 4096
BYTES_A_NANOSECOND = 25
_kernels: dict[str, Kernel] = {}


class BoundMeasure:
    """A measure on one descriptor, compiled for its row length and type.

    The calibration changes what `prepare` returns and nothing else.
    """

    def __init__(
        self, measure: Measure, descriptor: Descriptor, calibration: Calibration | None = None
    ) -> None:
        self.measure = measure
        self.descriptor = descriptor
        self._cost = 0.0
        try:
            self.query_of = measure.preparer(descriptor, calibration or Calibration.neutral(descriptor))
            self.typical = float(measure.typical(descriptor))
            self.effort = float(measure.effort(descriptor))
            query = self.prepare(np.full(descriptor.length, descriptor.value_range[1], descriptor.dtype))
            self.query_bytes, self.query_dtype = query.nbytes, query.dtype
            self.address = compile_block(
                _shared(measure.kernel(descriptor)),
                query.dtype.name,
                query.size,
                np.dtype(descriptor.dtype).name,
                descriptor.length,
            )
        except Exception as error:
            raise PluginError(f"The measure {measure.label} fails on {descriptor.label}: {error}") from error
        if not 0 < self.typical < np.inf:
            raise PluginError(f"The measure {measure.label} needs a positive typical distance.")

    @cached_property
    def sketch(self) -> Sketch | None:
        """A subclass that changes the distance does not inherit the bound of its parent."""
        defining = {"sketch", "kernel", "prepare", "preparer"}
        nearest = next(vars(cls) for cls in type(self.measure).__mro__ if defining & vars(cls).keys())
        return self.measure.sketch(self.descriptor) if "sketch" in nearest else None

    def rescaled(self, scale: float | None) -> BoundMeasure:
        """The same measure, with `scale` times its typical distance."""
        if scale is None:
            return self
        rescaled = copy.copy(self)
        rescaled.typical *= scale
        return rescaled

    def scaled(self, distances: Array) -> Array:
        """In [0, 1], as a search merges them."""
        return np.asarray(distances / (distances + np.float32(self.typical)))

    def prepare(self, values: Array) -> Array:
        """The padded query. It starts a cache line, since a load across two takes twice as long."""
        query = self.query_of(values)
        aligned = aligned_zeros(query.nbytes).view(query.dtype).reshape(query.shape)
        aligned[...] = query
        return aligned

    def prepare_each(self, rows: Array) -> Array:
        """A line for each row, which begins with what `prepare` gives."""
        stride = -(-(self.query_bytes + PADDING) // _CACHE_LINE) * _CACHE_LINE
        lines = aligned_zeros(len(rows) * stride).reshape(len(rows), stride).view(self.query_dtype)
        if len(rows):
            lines[:, : self.query_bytes // lines.itemsize] = [self.query_of(values) for values in rows]
        return lines

    def distances(self, values: Array, column: Array) -> Array:
        """Unscaled distances from one row of values to every row of a column."""
        return np.asarray(self.between(values[None], column)[0])

    def between(self, examples: Array, column: Array, *, is_padded: bool = False) -> Array:
        """Unscaled distances, with a line for each example."""
        if not is_padded:
            column = padded(np.asarray(column, self.descriptor.dtype).reshape(-1, self.descriptor.length))
        queries, distances = self.prepare_each(examples), np.empty((len(examples), len(column)), np.float32)
        at, stride = queries.ctypes.data, queries.strides[0]
        measure_each(self.address, at, stride, column.ctypes.data, column.strides[0], distances)
        return distances

    def cost(self, column: Array) -> float:
        """Nanoseconds a row, measured once on rows of `column`, and no less than reading them takes."""
        if not self._cost:
            sample = padded(column[:_TIMED_ROWS])
            query, out = self.prepare(sample[0]), np.empty(len(sample), np.float32)
            arguments = self.address, query.ctypes.data, sample.ctypes.data, sample.strides[0], out
            seconds = min(timeit.repeat(lambda: measure_all(*arguments), number=1, repeat=3))
            self._cost = max(1e9 * seconds / len(sample), sample.strides[0] / BYTES_A_NANOSECOND)
        return self._cost


def aligned_zeros(size: int) -> Array:
    space = padded(np.zeros(size + _CACHE_LINE, np.uint8))
    return space[-space.ctypes.data % _CACHE_LINE :][:size]


def _shared(kernel: Kernel) -> Kernel:
    """Measures that differ only in their queries load their machine code once."""
    return _kernels.setdefault(kernel.fingerprint, kernel)
