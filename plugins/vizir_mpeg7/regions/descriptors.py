"""Descriptors whose row is another descriptor's rows for parts of the picture."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vizir.plugin import (
    LONGEST_ROW,
    Array,
    Description,
    Descriptor,
    Frame,
    InvalidArgumentError,
    Measure,
    Picture,
    cropped,
    describe_picture,
    describe_shot,
    find_descriptor,
    find_measure,
    located,
)
from vizir_mpeg7.regions.cellwise import cellwise

_MOST_CELLS_A_SIDE = 16


class _OnParts(Descriptor):
    of: str = "color-structure"

    def __post_init__(self) -> None:
        # All spellings of the inner descriptor make one identity.
        object.__setattr__(self, "of", self.inner.label)

    @property
    def inner(self) -> Descriptor:
        return find_descriptor(self.of)

    @property
    def cells(self) -> int:
        return 1

    @property
    def wraps(self) -> tuple[Descriptor]:
        return (self.inner,)

    @property
    def length(self) -> int:
        return self.cells * self.inner.length

    @property
    def dtype(self) -> type[np.number[Any]]:
        return self.inner.dtype

    @property
    def value_range(self) -> tuple[float, float]:
        return self.inner.value_range

    @property
    def typical_difference(self) -> float:
        return self.inner.typical_difference

    @property
    def working_size(self) -> int:
        return self.inner.working_size

    @property
    def measures(self) -> tuple[Measure, ...]:
        return tuple(
            cellwise(find_measure(self.inner, measure) if isinstance(measure, str) else measure)
            for measure in self.inner.measures
        )

    def extract(self, picture: Picture, *_: object) -> tuple[Array, bytes]:
        return _joined([describe_picture(self.inner, self._part(picture, n)) for n in range(self.cells)])

    def extract_shot(self, frames: Sequence[Frame]) -> tuple[Array, bytes]:
        shots = (
            [Frame(self._part(frame.picture, cell), frame.time) for frame in frames]
            for cell in range(self.cells)
        )
        return _joined([describe_shot(self.inner, shot) for shot in shots])

    def _part(self, picture: Picture, cell: int) -> Picture:
        raise NotImplementedError


def _joined(cells: list[Description]) -> tuple[Array, bytes]:
    return np.concatenate([cell.values for cell in cells]), cells[0].payload if len(cells) == 1 else b""


class GridLayout(_OnParts):
    """Another descriptor on each cell of a grid.

    The row is the cells' rows in reading order. The distance is the mean of the cells' distances.

    Source: the Grid Layout of ISO/IEC 15938-3. Departure: every cell is described.
    """

    name = "grid-layout"
    rows: int = 2
    columns: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (1 <= self.rows <= _MOST_CELLS_A_SIDE and 1 <= self.columns <= _MOST_CELLS_A_SIDE):
            raise InvalidArgumentError(f"{self.name} has 1 to {_MOST_CELLS_A_SIDE} rows and columns.")
        if self.length > LONGEST_ROW or self.pieces > _MOST_CELLS_A_SIDE**2:
            raise InvalidArgumentError(
                f"{self.name} holds at most {_MOST_CELLS_A_SIDE**2} cells and {LONGEST_ROW} numbers in all; "
                f"this has {self.pieces} and {self.length}. Choose fewer cells."
            )

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def pieces(self) -> int:
        """Its cells, counting those of the grids inside it."""
        innermost = self.inner
        while isinstance(innermost, _OnParts):
            innermost = innermost.inner
        return self.length // innermost.length

    def to_dict(self, values: Array) -> dict[str, Any]:
        cells = [self.inner.to_dict(cell) for cell in values.reshape(self.cells, -1)]
        return {"rows": self.rows, "columns": self.columns, "cells": cells}

    def _part(self, picture: Picture, cell: int) -> Picture:
        row, column = divmod(cell, self.columns)
        left, right = column / self.columns, (column + 1) / self.columns
        return cropped(picture, left, row / self.rows, right, (row + 1) / self.rows)


class RegionLocator(_OnParts):
    """Another descriptor on a rectangle, or on the opaque pixels in it.

    The row and the distances are that descriptor's.

    Source: the Region Locator of ISO/IEC 15938-3. Departures: the edges are fractions of the width and the
    height, so that they hold at any size, and a mask takes the place of polygons.
    """

    name = "region-locator"
    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0
    masked: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (0 <= self.left < self.right <= 1 and 0 <= self.top < self.bottom <= 1):
            raise InvalidArgumentError(f"{self.name} needs 0 ≤ left < right ≤ 1 and 0 ≤ top < bottom ≤ 1.")

    def to_dict(self, values: Array) -> dict[str, Any]:
        return self.inner.to_dict(values)

    def _part(self, picture: Picture, cell: int) -> Picture:
        return located(picture, self.left, self.top, self.right, self.bottom, self.masked)
