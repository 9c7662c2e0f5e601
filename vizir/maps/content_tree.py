"""The content tree: a set of vectors, split by one map after another until a cell holds one."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vizir.arrays import Array
from vizir.maps.records import CELLS, Route, no_map
from vizir.maps.som import train

_MAPS_KEPT = 256


class Cluster(NamedTuple):
    """Both are positions among the tree's vectors."""

    members: Array
    central: int


class ContentTree:
    def __init__(self, vectors: Array) -> None:
        self._vectors = vectors
        self._clusters = lru_cache(_MAPS_KEPT)(self._split)

    def clusters(self, route: Route) -> dict[int, Cluster]:
        """The cells of a map that are not empty."""
        return self._clusters(route)

    def branch(self, member: int) -> list[tuple[int, Cluster]]:
        """The cell that holds a member on each layer, down to its leaf."""
        branch: list[tuple[int, Cluster]] = []
        while not branch or len(branch[-1][1].members) > 1:
            clusters = self.clusters(tuple(cell for cell, _ in branch))
            branch.append(next(each for each in clusters.items() if member in each[1].members))
        return branch

    def _split(self, route: Route) -> dict[int, Cluster]:
        if not route:
            members, vectors = np.arange(len(self._vectors), dtype=np.int32), self._vectors
        elif (parent := self.clusters(route[:-1]).get(route[-1])) and len(parent.members) > 1:
            members, vectors = parent.members, self._vectors[parent.members]
        else:
            raise no_map(route)
        if not len(members):
            return {}
        cells, clusters = _cells(vectors), {}
        for cell in np.unique(cells).tolist():
            inside = cells == cell
            own = vectors[inside]
            central = np.square(own - own.mean(axis=0)).sum(axis=1).argmin()
            clusters[cell] = Cluster(members[inside], int(members[inside][central]))
        return clusters


def _cells(vectors: Array) -> Array:
    som = train(vectors)
    if len(vectors) <= CELLS:
        return som.own_cells(vectors)
    cells = som.best_cells(vectors)
    counts = np.bincount(cells, minlength=CELLS)
    # No map parts identical vectors. A cell with nearly all of them shares them with the empty cells, or
    # else they would never reach a leaf.
    if counts.max() > 0.9 * len(vectors):
        crowd = np.flatnonzero(cells == counts.argmax())
        free = np.append(counts.argmax(), np.flatnonzero(counts == 0))
        cells[crowd] = free[np.arange(len(crowd)) * len(free) // len(crowd)]
    return cells
