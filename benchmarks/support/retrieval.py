"""Retrieval metrics. Every picture is a query, all the others are ranked, and its class is relevant."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import vizir

# One line for each query: whether the picture at each rank is relevant.
Relevance = NDArray[np.bool_]


def rank_all(library: vizir.Library, **options: Any) -> Relevance:
    """Ties go by id, which comes from a content hash: a fixed random order."""
    items = library.items()
    classes = {path: Path(path).parent.name for item in items for path in item.paths}
    lines = []
    for item in items:
        ranked = [path for hit in library.search(item, len(items), **options) for path in hit.paths]
        for query in item.paths:
            lines.append([classes[path] == classes[query] for path in ranked if path != query])
    return np.array(lines)


def mean_average_precision(relevant: Relevance) -> float:
    """Not interpolated."""
    precision = relevant.cumsum(axis=1) / np.arange(1, relevant.shape[1] + 1)
    return float(((precision * relevant).sum(axis=1) / relevant.sum(axis=1)).mean())


def precision_at(relevant: Relevance, rank: int) -> float:
    return float(relevant[:, :rank].mean())


def ns_score(relevant: Relevance) -> float:
    """UKBench's count of a group's members in the top four, the query included."""
    return 1 + 3 * precision_at(relevant, 3)
