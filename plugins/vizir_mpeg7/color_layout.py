"""Color Layout: where the colours are."""

from functools import cache
from typing import Any, Literal

import numpy as np

from vizir.plugin import (
    Array,
    Descriptor,
    Kernel,
    Measure,
    Picture,
    Sketch,
    kernel,
    shuffler,
    vector,
    vector_at,
)

Coefficients = Literal[3, 6, 10, 15, 21, 28, 64]

_GRID = 8
# Each quantiser is a polyline through these points, rounded down.
_LUMA_DC = (0, 64, 96, 160, 192, 256), (0, 8, 16, 48, 56, 64)
_CHROMA_DC = (64, 96, 112, 144, 160, 188), (0, 8, 16, 48, 56, 63)
_AC_MAGNITUDE = (0, 64, 128, 256), (0, 64, 96, 128)
# Measured between unrelated photographs, for rows of these lengths.
_LENGTHS = (9, 12, 18, 30, 45, 84, 192)
_TYPICAL_EXCESS = (-3, 0, 4, 7, 9, 12, 15)
_TYPICAL_DIFFERENCES = (0.10, 0.098, 0.083, 0.064, 0.053, 0.038, 0.023)


def color_layout(rgb: Array, *, y_coefficients: int = 6, chroma_coefficients: int = 3) -> Array:
    """The lowest frequencies of the picture, reduced to 8 × 8 cells in Y, Cb and Cr.

    `rgb` is `uint8` of shape (rows, columns, 3). The result is `uint8`: `y_coefficients` values for Y, then
    `chroma_coefficients` for Cb and as many for Cr, each in zigzag order. A plane's first value is its mean,
    from 0 to 63. The others are from 0 to 31, where 16 stands for zero.

    Source: ISO/IEC 15938-3, as its reference software (XM) computes it. There are no departures.
    """
    for axis in (0, 1):
        if rgb.shape[axis] < _GRID:
            rgb = rgb.repeat(_GRID, axis)
    cells = np.empty((3, _GRID, _GRID))
    _average_cells(rgb.reshape(len(rgb), -1), cells)
    cosines, zigzag = _transform()
    spectra = np.floor(cosines @ cells @ cosines.T + 0.499999).reshape(3, -1)[:, zigzag]
    y, cb, cr = _quantise(spectra)
    return np.concatenate([y[:y_coefficients], cb[:chroma_coefficients], cr[:chroma_coefficients]])


@kernel
def _average_cells(lines: Array, cells: Array) -> None:
    height, width = lines.shape[0], lines.shape[1] // 3
    totals = np.empty((3, width), np.uint32)
    for row in range(_GRID):
        top, bottom = _cell_start(row, height), _cell_start(row + 1, height)
        totals.fill(0)
        for line in range(top, bottom):
            _add_line(lines[line], totals[0], totals[1], totals[2])
        for column in range(_GRID):
            left, right = _cell_start(column, width), _cell_start(column + 1, width)
            for plane in range(3):
                total = 0
                for x in range(left, right):
                    total += totals[plane, np.uintp(x)]
                cells[plane, row, column] = total // ((bottom - top) * (right - left))


@kernel(inline=True)
def _cell_start(cell: int, side: int) -> int:
    return (cell * side + _GRID - 1) // _GRID


@kernel(inline=True)
def _add_line(line: Array, y: Array, cb: Array, cr: Array) -> None:
    # Double precision in this order: exact arithmetic would round 46 colours differently.
    for x in range(y.size):
        red, green, blue = line[3 * x], line[3 * x + 1], line[3 * x + 2]
        luma = (0.299 * red + 0.587 * green + 0.114 * blue) / 256
        y[x] += np.int32(219 * luma + 16.5)
        cb[x] += np.int32(224 * 0.564 * (blue / 256 - luma) + 128.5)
        cr[x] += np.int32(224 * 0.713 * (red / 256 - luma) + 128.5)


@cache
def _transform() -> tuple[Array, Array]:
    """The DCT matrix, with the reference's seven digits because they decide ties, and the zigzag order."""
    row, column = np.divmod(np.arange(_GRID * _GRID), _GRID)
    exact = np.where(row, 0.5, np.sqrt(1 / 8)) * np.cos((2 * column + 1) * row * np.pi / 16)
    cosines = np.array([float(f"{entry:.7g}") for entry in exact]).reshape(_GRID, _GRID)
    diagonal = row + column
    return cosines, np.lexsort((np.where(diagonal % 2, row, column), diagonal))


def _quantise(spectra: Array) -> Array:
    means = spectra[:, 0] // 8
    spectra[0] = np.trunc(spectra[0] / 2)
    magnitudes = np.floor(np.interp(np.abs(np.minimum(spectra, 239)), *_AC_MAGNITUDE))
    values: Array = (np.copysign(magnitudes, spectra) + 132) // 8
    values[0, 0] = np.interp(means[0], *_LUMA_DC)
    values[1:, 0] = np.interp(means[1:], *_CHROMA_DC)
    return values.astype(np.uint8)


class LayoutDistance(Measure):
    """The sum over Y, Cb and Cr of a Euclidean distance that favours the first three coefficients."""

    name = "mpeg7"
    weights = (2, 2, 2), (2, 1, 1), (4, 2, 2)
    typical_by_default = 60

    def kernel(self, descriptor: Any) -> Kernel:
        return _distance_kernel(self.weights, descriptor.y_coefficients, descriptor.chroma_coefficients)

    def sketch(self, descriptor: Any) -> Sketch:
        """The Euclidean length of n numbers is at least the sum of their magnitudes, divided by √n."""
        counts = descriptor.y_coefficients, descriptor.chroma_coefficients, descriptor.chroma_coefficients
        planes = [np.r_[first, np.ones(n - 3)] / n for first, n in zip(self.weights, counts, strict=True)]
        return Sketch.weighted(np.sqrt(np.concatenate(planes)), *descriptor.value_range)

    def typical(self, descriptor: Any) -> float:
        return self.typical_by_default + float(np.interp(descriptor.length, _LENGTHS, _TYPICAL_EXCESS))


class XmLayoutDistance(LayoutDistance):
    """The same, with the weights that the reference's search application uses."""

    name = "mpeg7-xm"
    weights = (3, 3, 3), (2, 2, 2), (4, 2, 2)
    typical_by_default = 67


@cache
def _distance_kernel(leading: tuple[tuple[int, ...], ...], luma: int, chroma: int) -> Kernel:
    # Every fourth lane belongs to the same plane, so one fold adds up all three. Spare lanes weigh nothing.
    sources, weights = np.zeros((2, max(luma, chroma), 4), np.int16)
    for plane, (first, count) in enumerate([(0, luma), (luma, chroma), (luma + chroma, chroma)]):
        sources[:count, plane] = range(first, first + count)
        weights[:count, plane] = [*leading[plane], *[1] * (count - 3)]
    interleaved, weights, lanes = shuffler(sources.ravel()), weights.ravel(), weights.size

    @kernel(inline=True)
    def layout_distance(query: Array, row: Array) -> Any:
        difference = interleaved(vector(query)).astype(np.int16) - interleaved(vector(row)).astype(np.int16)
        terms = difference * difference * vector_at(weights, 0, lanes)
        return terms.astype(np.int32).fold(4).astype(np.float32).sqrt().sum()

    return layout_distance


class ColorLayout(Descriptor):
    """Where the colours are: a tiny, blurred copy of the picture."""

    name = "color-layout"
    y_coefficients: Coefficients = 6
    chroma_coefficients: Coefficients = 3

    dtype = np.uint8
    value_range = (0, 63)
    measures = (LayoutDistance(), XmLayoutDistance())

    @property
    def length(self) -> int:
        return self.y_coefficients + 2 * self.chroma_coefficients

    @property
    def typical_difference(self) -> float:
        return float(np.interp(self.length, _LENGTHS, _TYPICAL_DIFFERENCES))

    def extract(self, picture: Picture, *_: object) -> Array:
        return color_layout(
            picture.rgb, y_coefficients=self.y_coefficients, chroma_coefficients=self.chroma_coefficients
        )

    def to_dict(self, values: Array) -> dict[str, Any]:
        cb, cr = values[self.y_coefficients :].reshape(2, -1).tolist()
        return {"y": values[: self.y_coefficients].tolist(), "cb": cb, "cr": cr}
