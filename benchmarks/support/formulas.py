"""Every general measure at its defaults in plain NumPy, from an example `x` to rows `y` in [0, 1]."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vizir.measures.catalogue import MEASURES
from vizir.measures.quantisation import PredicateMeasure

SCIPY_NAMES = {
    "city-block": "cityblock",
    "euclidean": "euclidean",
    "squared-euclidean": "sqeuclidean",
    "canberra": "canberra",
    "bray-curtis": "braycurtis",
    "cosine": "cosine",
    "correlation": "correlation",
    "chebyshev": "chebyshev",
    "minkowski": "minkowski",
    "standardised-euclidean": "seuclidean",
    "mahalanobis": "mahalanobis",
}


def scipy_options(name: str, covariance: Any) -> dict[str, Any]:
    options: dict[str, dict[str, Any]] = {
        "minkowski": {"p": 3},
        "standardised-euclidean": {"V": np.diag(covariance)},
        "mahalanobis": {"VI": np.linalg.inv(covariance)},
    }
    return options.get(name, {})


def counts(x: Any, y: Any, mean: float, deviation: float) -> tuple[Any, Any, Any, Any]:
    """a, b, c and d of the quantisation model at p = 1."""
    middle, gap = (x + y) / 2, x - y
    return (
        (middle * (middle >= mean)).sum(1),
        (gap * (gap >= deviation)).sum(1),
        (-gap * (-gap >= deviation)).sum(1),
        ((1 - middle) * (middle <= 1 - mean)).sum(1),
    )


def formula(name: str, collection: Any, covariance: Any) -> Callable[[Any, Any], Any]:
    measure = MEASURES.create(name)
    if isinstance(measure, PredicateMeasure):
        mean, deviation, (alpha, beta) = collection.mean(), collection.std(), measure.weights()

        def predicate(x: Any, y: Any) -> Any:
            a, b, c, d = counts(x, y, mean, deviation)
            with np.errstate(all="ignore"):
                return measure.formula(a, alpha * b, beta * c, d, x.size)

        return predicate
    inverse = np.linalg.inv(covariance).astype(collection.dtype)
    deviations = np.sqrt(np.diag(covariance)).astype(collection.dtype)
    means = collection.mean(0)
    usual = ((collection > means).sum(0) + 0.5) / (len(collection) + 1)

    def binary_independence(x: Any, y: Any) -> Any:
        share = ((x > means) + usual) / 2
        weights = abs(np.log(share / (1 - share) * (1 - usual) / usual)).astype(y.dtype)
        return ((x > means) != (y > means)) @ weights / weights.sum()

    formulas: dict[str, Callable[[Any, Any], Any]] = {
        "city-block": lambda x, y: abs(x - y).sum(1),
        "squared-euclidean": lambda x, y: ((x - y) ** 2).sum(1),
        "euclidean": lambda x, y: np.sqrt(((x - y) ** 2).sum(1)),
        "canberra": lambda x, y: (abs(x - y) / (x + y + 1e-30)).sum(1),
        "clark": lambda x, y: np.sqrt((((x - y) / (x + y + 1e-30)) ** 2).sum(1)) / x.size,
        "wave-hedges": lambda x, y: (abs(x - y) / (np.maximum(x, y) + 1e-30)).sum(1),
        "chi-square": lambda x, y: ((x - y) ** 2 / (x + y + 1e-30)).sum(1),
        "bray-curtis": lambda x, y: abs(x - y).sum(1) / (x + y).sum(1),
        "soergel": lambda x, y: abs(x - y).sum(1) / np.maximum(x, y).sum(1),
        "histogram-intersection": lambda x, y: 1 - np.minimum(x, y).sum(1) / x.sum(),
        "hellinger": lambda x, y: np.sqrt(((np.sqrt(x) - np.sqrt(y)) ** 2).sum(1) / 2),
        "lorentzian": lambda x, y: np.log1p(abs(x - y)).sum(1),
        "cosine": _cosine,
        "cohen": lambda x, y: _cosine(x - 0.5, y - 0.5),
        "correlation": lambda x, y: _cosine(x - x.mean(), y - y.mean(1, keepdims=True)),
        "meehl": lambda x, y: (np.diff(x - y) ** 2).sum(1),
        "chebyshev": lambda x, y: abs(x - y).max(1),
        "minkowski": lambda x, y: (abs(x - y) ** 3).sum(1) ** (1 / 3),
        "standardised-euclidean": lambda x, y: np.sqrt((((x - y) / deviations) ** 2).sum(1)),
        "mahalanobis": lambda x, y: np.sqrt((((gap := x - y) @ inverse) * gap).sum(1)),
        "binary-independence": binary_independence,
        "feature-contrast": _feature_contrast,
    }
    return formulas[name]


def _cosine(x: Any, y: Any) -> Any:
    return 1 - y @ x / (np.linalg.norm(y, axis=1) * np.linalg.norm(x))


def _feature_contrast(x: Any, y: Any) -> Any:
    middle, gap = (x + y) / 2, x - y
    return 1 - (middle * (middle >= 0.4 - 1e-6)).mean(1) + (gap * (gap >= 0.1 - 1e-6)).mean(1)
