"""Which filters answer periodically, and how well they agree on the period."""

import math
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from vizir.plugin import Array
from vizir_mpeg7.texture_browsing.gabor import DIRECTIONS


class _Candidate(NamedTuple):
    scale: int
    direction: int
    contrast: float
    spacing: tuple[float, float]  # The mean and the standard deviation of the gaps between maxima.


def scale_and_credit(projections: Array) -> tuple[int, float]:
    """The scale, from 1 to 4, of one set of projections, and what it adds to the regularity."""
    found = (_candidate(number, projection) for number, projection in enumerate(projections))
    kept, scattered = _select([candidate for candidate in found if candidate])
    if not kept:
        return 1, 0.0
    credit = math.fsum(0.2 if scattered else _credit(candidate, kept) for candidate in kept)
    return 1 + max(kept, key=lambda candidate: candidate.contrast).scale, credit


def _candidate(number: int, projection: Array) -> _Candidate | None:
    filled = np.flatnonzero(projection)
    if filled.size < 3:
        return None
    similarity = _self_similarity(projection[filled[0] : filled[-1] + 1])
    before, inner, after = similarity[:-2], similarity[1:-1], similarity[2:]
    maxima = np.flatnonzero((inner > before) & (inner > after))
    if maxima.size < 2:
        return None
    rising = np.flatnonzero(inner <= after)
    heights = inner[maxima]
    contrast = float(heights.mean() - inner[rising[rising.searchsorted(maxima[:-1])]].mean())
    gaps = [later - earlier for earlier, later in pairwise(maxima.tolist())]
    mean = sum(gaps) / len(gaps)
    deviation = math.sqrt(sum((gap - mean) ** 2 for gap in gaps) / len(gaps))
    if maxima.size == 2:
        is_periodic = abs(heights[0] - heights[1]) <= 0.13 and contrast > 0.5
    else:
        is_periodic = deviation < 0.14 * mean
    return _Candidate(*divmod(number, DIRECTIONS), contrast, (mean, deviation)) if is_periodic else None


def _self_similarity(signal: Array) -> Array:
    """The cosine of the overlapping parts, from the most negative lag to the most positive."""
    lags = int(0.75 * (signal.size - 2) + 0.5) + 1
    products = np.correlate(signal, signal, "full")[signal.size - 1 :][:lags]
    heads, tails = np.cumsum(signal**2)[::-1][:lags], np.cumsum(signal[::-1] ** 2)[::-1][:lags]
    # Rounded, so that the last bits of a constant signal make no maxima.
    cosines = (products / np.sqrt(heads * tails)).round(12)
    return np.concatenate([cosines[:0:-1], cosines])


def _select(candidates: list[_Candidate]) -> tuple[list[_Candidate], bool]:
    """The largest group with like spacings, or else all, which are then scattered."""
    if len(candidates) < 3:
        return candidates, any(math.dist(a.spacing, b.spacing) > 4 for a, b in pairwise(candidates))
    clusters = [[candidate] for candidate in candidates]
    centres = [candidate.spacing for candidate in candidates]
    while len(clusters) > 2:
        pairs = combinations(range(len(clusters)), 2)
        gap, first, second = min((math.dist(centres[a], centres[b]), a, b) for a, b in pairs)
        if gap >= 2:
            break
        clusters[first] += clusters.pop(second)
        del centres[second]
        means, deviations = zip(*(member.spacing for member in clusters[first]), strict=True)
        centres[first] = sum(means) / len(means), sum(deviations) / len(means)
    if len(clusters) == len(candidates):
        return candidates, True
    return max(clusters, key=len), False


def _credit(candidate: _Candidate, kept: list[_Candidate]) -> float:
    steps = {
        (abs(other.scale - candidate.scale), (other.direction - candidate.direction) % DIRECTIONS)
        for other in kept
    } - {(0, 0)}
    if steps & {(1, 0), (0, 1), (0, DIRECTIONS - 1)}:
        return 1
    return 0.5 if any(0 in step for step in steps) else 0.2
