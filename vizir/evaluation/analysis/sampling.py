"""Reads a sample of bounded size: so many items, and so many of their elements."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Descriptor
from vizir.search.rows import Rows

MOST_ELEMENTS = 2048  # Of all descriptors together. Time grows with its cube.


@dataclass
class Sample:
    """What is kept of one descriptor's rows."""

    descriptor: Descriptor
    numbers: Array  # The elements that are examined.
    _values: list[Array] = field(default_factory=list)
    _present: list[Array] = field(default_factory=list)
    digests: list[int | None] = field(default_factory=list)  # Of each item's whole row, if it has one.

    def add(self, rows: Rows) -> None:
        self._values.append(rows.values[:, self.numbers][rows.present])
        self._present.append(rows.present)
        self.digests += [hash(row.tobytes()) if has else None for row, has in zip(*rows, strict=True)]

    @property
    def present(self) -> Array:
        return np.concatenate(self._present)

    @property
    def values(self) -> Array:
        """Of the items that have a row."""
        return np.concatenate(self._values)


def empty_samples(descriptors: Sequence[Descriptor], seed: int) -> list[Sample]:
    """Short rows stay whole, and long ones share what is left.

    Equally long rows keep the same elements, so that a copy is seen to be one.
    """
    lengths = np.array([descriptor.length for descriptor in descriptors])
    most = MOST_ELEMENTS
    while most > 1 and np.minimum(lengths, most).sum() > MOST_ELEMENTS:
        most -= 1
    return [
        Sample(descriptor, np.sort(np.random.default_rng(seed).permutation(descriptor.length)[:most]))
        for descriptor in descriptors
    ]


def standardised(values: Array) -> Array:
    """The columns that vary, with mean 0 and deviation 1."""
    varying = values[:, varies(values)].astype(np.float64)
    return np.asarray((varying - varying.mean(axis=0)) / varying.std(axis=0), np.float32)


def varies(values: Array) -> Array:
    return np.asarray((values != values[0]).any(axis=0))
