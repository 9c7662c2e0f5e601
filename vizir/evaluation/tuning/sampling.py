"""The items that a tuning looks at, and its folds."""

from dataclasses import dataclass

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import id_list
from vizir.evaluation.truth.relevance import Relevance

_MOST_PAIRS = 8_000_000  # Of query and item, over all descriptors. Each costs four bytes a measure.
_FEWEST_CLASSES_TO_SPLIT = 20
_USUAL_DESCRIPTORS = 12
_GROUP = 20
_ROWS_AT_ONCE = 16


@dataclass(frozen=True)
class Sample:
    ids: list[str]
    queries: Array  # Positions in `ids`.
    relevant: Array  # By query and item.
    classes: Array  # By item; -1 for none. Where labels overlap, those that seek much the same.

    @property
    def splits_classes(self) -> bool:
        """A few classes are what the collection is about. Many are a sample of those that it may get."""
        return len(set(self.classes[self.queries])) >= _FEWEST_CLASSES_TO_SPLIT

    @property
    def units(self) -> Array:
        """For each item, what folds keep together and intervals treat as one observation."""
        alone = np.arange(len(self.ids))
        if not self.splits_classes:
            return alone
        return np.where(self.classes < 0, -1 - alone, self.classes)

    def folds(self, count: int, random: np.random.Generator) -> Array:
        """The fold of each item. Each gets an even share of the classes, or else of every class."""
        _, firsts, units = np.unique(self.units, return_index=True, return_inverse=True)
        strata = np.zeros(len(firsts)) if self.splits_classes else self.classes[firsts]
        asks = np.isin(np.arange(len(firsts)), units[self.queries])
        dealt = np.empty(len(firsts), int)
        dealt[np.lexsort((random.random(len(firsts)), strata, asks))] = np.arange(len(firsts)) % count
        return dealt[units]

    def visible(self, training: Array) -> Array:
        """The pairs of query and item that lie wholly among the `training` items."""
        pairs = np.outer(training[self.queries], training)
        pairs[np.arange(len(self.queries)), self.queries] = False
        return pairs


def drawn(relevance: Relevance, most: int, descriptors: int, random: np.random.Generator) -> Sample:
    rows = np.arange(len(relevance.ids)) if len(relevance.ids) <= most else _rows(relevance, most, random)
    queries = np.flatnonzero(np.isin(rows, relevance.queries))
    relevant = np.zeros((len(queries), len(rows)), bool)
    for first in range(0, len(queries), _ROWS_AT_ONCE):
        part = slice(first, first + _ROWS_AT_ONCE)
        relevant[part] = relevance.relevant(rows[queries[part]])[:, rows]
    room = _MOST_PAIRS // (len(rows) * max(descriptors, _USUAL_DESCRIPTORS))
    kept = np.sort(random.permutation(np.flatnonzero(relevant.any(axis=1)))[:room])
    return Sample(id_list(relevance.ids[rows]), queries[kept], relevant[kept], relevance.groups[rows])


def _rows(relevance: Relevance, most: int, random: np.random.Generator) -> Array:
    """Queries come with items to find, which a plain sample of many small classes would lack."""
    size, group = len(relevance.ids), min(_GROUP, most // 10)
    share = max(len(relevance.queries) / size, 0.5)
    chosen: set[int] = set()
    for query in map(int, random.permutation(relevance.queries)):
        if len(chosen) >= share * most - 1:
            break
        if query not in chosen:
            wanted = np.flatnonzero(relevance.relevant(np.array([query]))[0])
            count = min(len(wanted), group, most - len(chosen) - 1)
            chosen |= {query, *random.choice(wanted, count, replace=False).tolist()}
    others = random.choice(size, most, replace=False)
    others = others[~np.isin(others, list(chosen))][: most - len(chosen)]
    return np.sort(np.append(others, np.fromiter(chosen, int)))
