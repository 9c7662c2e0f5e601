"""The self-organising map: hexagonal, seeded, and the best of several by quantisation error.

It is trained by Kohonen's batch rule. Each epoch moves every cell to the mean of the vectors, weighted by
a Gaussian of the distance on the grid to their best cells. The Gaussian narrows from epoch to epoch.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from scipy.optimize import linear_sum_assignment
lazy from scipy.spatial.distance import cdist

from vizir.arrays import Array
from vizir.errors import InvalidArgumentError
from vizir.kernels.jit import kernel
from vizir.search.query import whole_number

ROWS, COLUMNS = 6, 8
MOST_CELLS = 4096
_EPOCHS = 12
_LAST_RADIUS = 0.4  # In cells. Narrower fits the vectors better, and keeps less of the order.
_SAMPLE_PER_CELL = 100


@dataclass(frozen=True, eq=False)
class Som:
    """Cells are numbered row by row. Odd rows lie half a cell to the right."""

    rows: int
    columns: int
    codebook: Array  # A vector for each cell.

    def best_cells(self, vectors: Any) -> Array:
        """The nearest cell of each vector."""
        centre = self.codebook.mean(axis=0)
        centred = self._fitting(vectors) - centre
        best = np.empty(len(centred), np.int64)
        _find_best(centred, self.codebook - centre, best)
        return best

    def quantisation_error(self, vectors: Any) -> float:
        """The mean Euclidean distance from a vector to its nearest cell."""
        vectors = self._fitting(vectors)
        return float(np.linalg.norm(vectors - self.codebook[self.best_cells(vectors)], axis=1).mean())

    def topographic_error(self, vectors: Any) -> float:
        """The share of vectors whose two nearest cells do not touch."""
        nearest = np.argsort(self._costs(vectors), axis=1)[:, :2]
        return float((_grid_distances(self.rows, self.columns)[nearest[:, 0], nearest[:, -1]] > 1.01).mean())

    def own_cells(self, vectors: Any) -> Array:
        """A different cell for each vector, such that the sum of squared distances is least."""
        if len(vectors) > len(self.codebook):
            raise InvalidArgumentError(f"{len(vectors)} vectors do not fit in {len(self.codebook)} cells.")
        return np.asarray(linear_sum_assignment(self._costs(vectors))[1])

    def _costs(self, vectors: Any) -> Array:
        return np.asarray(cdist(self._fitting(vectors), self.codebook, "sqeuclidean"))

    def _fitting(self, vectors: Any) -> Array:
        matrix = _matrix(vectors)
        if matrix.shape[1] != (length := self.codebook.shape[1]):
            raise InvalidArgumentError(f"This map takes vectors of {length} numbers, not {matrix.shape[1]}.")
        return matrix


def train(vectors: Any, rows: int = ROWS, columns: int = COLUMNS, *, seed: int = 0, tries: int = 3) -> Som:
    """The best of `tries` maps. Beyond 100 vectors a cell, they are trained and judged on a sample."""
    matrix = _matrix(vectors)
    cells = whole_number("rows", rows, 1) * whole_number("columns", columns, 1)
    if cells > MOST_CELLS:
        raise InvalidArgumentError(f"A map has at most {MOST_CELLS:,} cells, not {cells:,}.")
    random = np.random.default_rng(whole_number("seed", seed))
    if len(matrix) > (most := cells * _SAMPLE_PER_CELL):
        matrix = matrix[random.choice(len(matrix), most, replace=False)]
    centre = matrix.mean(axis=0)
    centred = matrix - centre  # Dot products lose precision far from the origin.
    radii = np.geomspace(max(rows, columns) / 3 + _LAST_RADIUS, _LAST_RADIUS, _EPOCHS)
    squared = _grid_distances(rows, columns) ** 2
    maps = []
    for _ in range(whole_number("tries", tries, 1)):
        codebook = centred[random.choice(len(centred), cells, replace=len(centred) < cells)]
        _train(centred, codebook, squared, radii)
        maps.append(Som(rows, columns, codebook + centre))
    return min(maps, key=lambda som: som.quantisation_error(matrix)) if maps[1:] else maps[0]


def positions(rows: int, columns: int) -> Array:
    """The centre (x, y) of each cell. Cells that touch are 1 apart."""
    row, column = np.divmod(np.arange(rows * columns), columns)
    return np.column_stack([column + row % 2 / 2, row * np.sqrt(3) / 2])


def _grid_distances(rows: int, columns: int) -> Array:
    centres = positions(rows, columns)
    return np.asarray(np.linalg.norm(centres[:, None] - centres, axis=2))


def _matrix(vectors: Any) -> Array:
    try:
        with np.errstate(over="ignore"):
            matrix = np.ascontiguousarray(vectors, np.float32)
        # Larger numbers overflow when squared and summed. NaN fails both comparisons.
        if matrix.ndim == 2 and matrix.min() > -1e15 and matrix.max() < 1e15:
            return matrix
    except TypeError, ValueError:
        pass
    raise InvalidArgumentError("A map takes one or more equally long vectors of numbers within ±1e15.")


@kernel(reorder=True)
def _find_best(vectors: Array, codebook: Array, best: Array) -> None:
    count, length = vectors.shape
    halves = np.zeros(len(codebook), np.float32)
    for cell in range(len(codebook)):
        for element in range(length):
            halves[cell] += codebook[cell, element] * codebook[cell, element] / 2
    least = np.empty(4, np.float32)
    last = count - 1
    # Four vectors share each pass over a cell, which saves loads. The last one fills up its group.
    for first in range(0, count, 4):
        a, b = vectors[first], vectors[min(first + 1, last)]
        c, d = vectors[min(first + 2, last)], vectors[min(first + 3, last)]
        least[:] = np.inf
        for cell in range(len(codebook)):
            code = codebook[cell]
            with_a = with_b = with_c = with_d = np.float32(0)
            for element in range(length):
                with_a += a[element] * code[element]
                with_b += b[element] * code[element]
                with_c += c[element] * code[element]
                with_d += d[element] * code[element]
            for place, product in enumerate((with_a, with_b, with_c, with_d)):
                if halves[cell] - product < least[place]:
                    least[place] = halves[cell] - product
                    best[min(first + place, last)] = cell


@kernel(reorder=True)
def _train(vectors: Array, codebook: Array, squared_distances: Array, radii: Array) -> None:
    cells, length = codebook.shape
    best = np.empty(len(vectors), np.int64)
    for radius in radii:
        _find_best(vectors, codebook, best)
        sums, counts = np.zeros((cells, length), np.float32), np.zeros(cells)
        for index in range(len(vectors)):
            total, vector = sums[best[index]], vectors[index]
            counts[best[index]] += 1
            for element in range(length):
                total[element] += vector[element]
        weights = np.empty(cells)
        for cell in range(cells):
            mass = 0.0
            for other in range(cells):
                closeness = np.exp(-squared_distances[cell, other] / (2 * radius**2))
                weights[other] = closeness if counts[other] else 0
                mass += weights[other] * counts[other]
            if mass < 1e-200:
                continue  # No vector is near enough to move it.
            code = codebook[cell]
            code[:] = 0
            for other in range(cells):
                weight, total = np.float32(weights[other] / mass), sums[other]
                if weight > 1e-12:
                    for element in range(length):
                        code[element] += weight * total[element]
