"""What elements have in common, from their correlations: factors, dendrograms and the map."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from vizir.arrays import Array
from vizir.evaluation.analysis.elements import rounded
from vizir.evaluation.analysis.records import Merge
from vizir.maps import som

MOST_ROTATED = 100
_MAP_SIDE = 15
_MAP_DIMENSIONS = 128
_ROTATION_STEPS = 200


def correlations(centred: Array) -> Array:
    products = (centred.T @ centred).astype(np.float64)
    norms = np.sqrt(products.diagonal())
    return np.asarray(products / norms / norms[:, None])


def components(correlation: Array) -> tuple[Array, Array]:
    """The eigenvalues, largest first, and the loadings of the elements on each principal component."""
    values, vectors = np.linalg.eigh(correlation)
    values, vectors = np.maximum(values[::-1], 0), vectors[:, ::-1]
    return values, _signed(vectors * np.sqrt(values))


def factor_count(eigenvalues: Array) -> int:
    """Kaiser's criterion, as in the paper: those above 1. An element that stands alone has exactly 1."""
    return int((eigenvalues > 1 - 1e-6).sum())


def chance_factor_count(centred: Array, seed: int) -> int:
    """The criterion finds fewer factors than elements even in noise, the more so with few items."""
    shuffled = np.random.default_rng(seed).permuted(centred, axis=0)
    shuffled /= np.linalg.norm(shuffled, axis=0)
    # Both products have the same eigenvalues, but for zeros.
    smaller = shuffled @ shuffled.T if len(shuffled) < shuffled.shape[1] else shuffled.T @ shuffled
    return factor_count(np.linalg.eigvalsh(smaller.astype(np.float64)))


def varimax(loadings: Array) -> Array:
    """Rotated such that each factor loads on few elements, the strongest factor first.

    scikit-learn offers this rotation only for maximum-likelihood factors, not for principal components.
    """
    rotated, before = loadings, 0.0
    for _ in range(_ROTATION_STEPS):
        squares = rotated * rotated
        left, singular, right = np.linalg.svd(loadings.T @ (rotated * (squares - squares.mean(axis=0))))
        rotated = loadings @ (left @ right)
        if singular.sum() <= before * (1 + 1e-6):
            break
        before = singular.sum()
    return _signed(rotated[:, np.argsort(-(rotated**2).sum(axis=0), kind="stable")])


def dendrogram(correlation: Array) -> list[Merge]:
    """By single linkage. For standardised elements, 1 − r is the squared Euclidean distance, scaled."""
    if len(correlation) < 2:
        return []
    steps = linkage(squareform(np.maximum(1 - correlation, 0), checks=False), "single")
    return [Merge(int(left), int(right), rounded(distance)) for left, right, distance, _ in steps]


def map_cells(loadings: Array, seed: int) -> tuple[int, Array]:
    """The side of the map, and each element's cell. Rows of loadings lie as far apart as their elements."""
    side = min(_MAP_SIDE, max(2, round(np.sqrt(len(loadings)))))
    places = loadings[:, :_MAP_DIMENSIONS]
    return side, som.train(places, side, side, seed=seed).best_cells(places)


def _signed(loadings: Array) -> Array:
    """A factor's sign is arbitrary, and would otherwise depend on the build of LAPACK."""
    return np.asarray(loadings * np.where((loadings**3).sum(axis=0) < 0, -1, 1))
