"""How much of each descriptor the others predict, on items that the prediction was not fitted to.

Ridge regression finds mixtures, but needs many items. With few, a plain copy would pass for new, so each
element is also predicted from the single element that follows it best. The better way counts.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import inv

from vizir.arrays import Array
from vizir.evaluation.analysis.records import Verdict

FEWEST_ITEMS = 20
REPEATS, PARTLY_NEW = 0.9, 0.5
_FOLDS = 4
_PENALTIES = 0.003, 0.1, 1.0, 10.0  # Added to the elements' variance of 1.
_NEARLY_ALL = 0.9


class Explained(NamedTuple):
    by_all: float
    by_each: list[float]  # Its own entry is what a remixed copy would explain.


class Predictions:
    """`standard` has the descriptors side by side in `blocks`, with 0 where `present` is false."""

    def __init__(self, standard: Array, blocks: Sequence[slice], present: Array, seed: int) -> None:
        self._standard, self._blocks, self._present, self._seed = standard, blocks, present, seed
        self.explained: dict[int, Explained] = {}

    def work(self) -> Iterator[float]:
        """Fills `explained` for the blocks that have enough items, and yields the share that is done."""
        groups = self._groups()
        steps, done = len(groups) * _FOLDS * (1 + len(_PENALTIES)), 0
        for rows, targets in groups:
            for _ in self._validate(rows, targets):
                done += 1
                yield done / steps

    def _groups(self) -> list[tuple[Array, list[int]]]:
        """A descriptor is predicted on the items that have it. Those that nearly all have share the work."""
        groups: dict[bytes, tuple[Array, list[int]]] = {}
        for target, has in enumerate(self._present.T):
            if has.sum() >= FEWEST_ITEMS:
                taken = np.ones_like(has) if has.mean() >= _NEARLY_ALL else has
                groups.setdefault(taken.tobytes(), (np.flatnonzero(taken), []))[1].append(target)
        return list(groups.values())

    def _validate(self, rows: Array, targets: list[int]) -> Iterator[None]:
        blocks, count = self._blocks, len(self._blocks)
        rows = np.random.default_rng(self._seed).permutation(rows)
        # Sums of squared errors, by target last.
        of_mean, of_all = np.zeros(count), np.zeros((len(_PENALTIES), count))
        of_twins, of_each = np.zeros((count, count)), np.zeros((len(_PENALTIES), count, count))
        for held_out in np.array_split(rows, _FOLDS):
            known = self._standard[np.setdiff1d(rows, held_out)]
            centre = known.mean(axis=0)
            known -= centre
            unseen, has = self._standard[held_out] - centre, self._present[held_out]
            covariance = (known.T @ known / len(known)).astype(np.float64)
            of_mean += self._errors(unseen, has)
            for source, block in enumerate(blocks):
                of_twins[source] += self._errors(unseen - _from_twins(covariance, unseen, block), has)
            yield
            for step, penalty in enumerate(_PENALTIES):
                for source, block in enumerate(blocks):
                    weighted = _single(unseen[:, block] @ _inverse(covariance[block, block], penalty))
                    of_each[step, source] += self._errors(unseen - weighted @ _single(covariance[block]), has)
                of_all[step] += self._errors(_left_by_the_rest(covariance, unseen, blocks, penalty), has)
                yield
        for target in targets:
            if of_mean[target] > 0:
                each = of_each[:, :, target].min(axis=0)
                others = np.arange(count) != target
                each[others] = np.minimum(each, of_twins[:, target])[others]
                least = each[others].min(initial=of_all[:, target].min())
                shares = np.maximum(1 - np.append(each, least) / of_mean[target], 0).tolist()
                self.explained[target] = Explained(shares[-1], shares[:-1])

    def _errors(self, residuals: Array, has: Array) -> Array:
        by_item = np.add.reduceat(residuals**2, [block.start for block in self._blocks], axis=1)
        return np.asarray((by_item * has).sum(axis=0, dtype=np.float64))


def verdict_of(explained: float, detectable: float) -> Verdict:
    if explained >= REPEATS:
        return "repeats"
    if detectable < REPEATS:
        return "unknown"  # With so few items, even a mixture of the others would look new.
    return "partly-new" if explained >= PARTLY_NEW else "new"


def _from_twins(covariance: Array, unseen: Array, source: slice) -> Array:
    """Every element, as predicted by the one in `source` that it is most correlated with."""
    slopes = covariance[source] / (covariance.diagonal()[source, None] + 1e-6)
    twins = (slopes * covariance[source]).argmax(axis=0)
    return np.asarray(unseen[:, source][:, twins] * _single(slopes[twins, np.arange(len(twins))]))


def _left_by_the_rest(covariance: Array, unseen: Array, blocks: Sequence[slice], penalty: float) -> Array:
    """The residuals of each block's ridge regression on all other blocks. One inverse serves them all."""
    # In proportion to their length, or a long row of noise would drown the short ones.
    lengths = np.array([block.stop - block.start for block in blocks])
    precision = _inverse(covariance, penalty * np.repeat(lengths / np.median(lengths), lengths))
    weighted = unseen @ precision
    return np.hstack([weighted[:, block] @ _inverse(precision[block, block], 0) for block in blocks])


def _inverse(symmetric: Array, penalty: float | Array) -> Array:
    return np.asarray(inv(symmetric + penalty * np.eye(len(symmetric)), assume_a="pos"))


def _single(numbers: Array) -> Array:
    return numbers.astype(np.float32)
