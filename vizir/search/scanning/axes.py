"""The dimensions of a scan, checked and bound to their kernels. A scan may come from the network."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import Block
from vizir.descriptors.catalogue import find_descriptor, identity
from vizir.errors import InvalidArgumentError, StoreError
from vizir.kernels.vectors import PADDING
from vizir.measures.catalogue import bind_measure
from vizir.search.plan import Dimension
from vizir.search.scanning.steps import AXIS
from vizir.search.scanning.sweep import coordinates

_CACHE_LINE = 64
_LARGEST_TYPICAL = 1e20


class Axes:
    """`entries` has the fields of `AXIS` for each dimension, with addresses that this object keeps alive."""

    def __init__(self, dimensions: Sequence[Dimension]) -> None:
        self.dimensions = dimensions
        self.measures = [bind_measure(find_descriptor(d.descriptor), d.measure) for d in dimensions]
        places = {name: place for place, name in enumerate(dict.fromkeys(d.descriptor for d in dimensions))}
        self.spellings = tuple(places)
        queries = [d.query + bytes(-len(d.query) % _CACHE_LINE) for d in dimensions]
        self._queries = np.empty(sum(map(len, queries)) + _CACHE_LINE + PADDING, np.uint8)
        address = self._queries.ctypes.data
        gap = -address % _CACHE_LINE
        self._queries.data[gap : gap - _CACHE_LINE - PADDING] = b"".join(queries)
        address += gap
        self.entries: list[tuple[int, int, int, float]] = []
        for dimension, measure, query in zip(dimensions, self.measures, queries, strict=True):
            if len(dimension.query) != measure.query_bytes:
                raise InvalidArgumentError(
                    f"A query by {measure.measure.label} on {measure.descriptor.label} has "
                    f"{measure.query_bytes} bytes, not {len(dimension.query)}."
                )
            if not 0 <= dimension.typical <= _LARGEST_TYPICAL:
                raise InvalidArgumentError(f"A typical distance cannot be {dimension.typical}.")
            self.entries.append((measure.address, address, places[dimension.descriptor], dimension.typical))
            address += len(query)
        self._table = np.array(self.entries, AXIS)

    def __len__(self) -> int:
        return len(self.entries)

    def label(self, dimension: int) -> str:
        """The descriptor, with its measure if the scan has several for it."""
        bound = self.measures[dimension]
        by = f" by {bound.measure.label}" if bound.descriptor in self._with_several_measures else ""
        return bound.descriptor.label + by

    @cached_property
    def _with_several_measures(self) -> set[object]:
        last = {bound.descriptor: bound.measure for bound in self.measures}
        return {bound.descriptor for bound in self.measures if bound.measure != last[bound.descriptor]}

    def distances(self, columns: Columns, rows: Array) -> Array:
        out = np.empty((len(rows), len(self)), np.float32)
        coordinates(self._table, columns.address, rows.astype(np.uint32), out)
        return out


class Columns:
    """The table of addresses through which kernels read some descriptors of a block."""

    def __init__(self, block: Block, spellings: tuple[str, ...]) -> None:
        self.identities = [identity(find_descriptor(spelling)) for spelling in spellings]
        self.arrays = [_column(block, spelling) for spelling in spellings]
        self.absent = tuple(name for name, array in zip(spellings, self.arrays, strict=True) if array is None)
        self.table = np.array([0 if array is None else array.ctypes.data for array in self.arrays], np.int64)
        self.address = self.table.ctypes.data


def _column(block: Block, spelling: str) -> Array | None:
    descriptor = find_descriptor(spelling)
    column = block.columns.get(identity(descriptor))
    if column is not None and (column.dtype != descriptor.dtype or column.shape[1] != descriptor.length):
        raise StoreError(
            f"The stored rows of {descriptor.label} have another type or length than its plugin declares. "
            "A plugin that changes them must raise its version."
        )
    return column
