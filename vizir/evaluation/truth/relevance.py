"""Which items are relevant to which, by row number."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vizir.arrays import Array


class Lists:
    """For each of `count` keys, its distinct values in order."""

    def __init__(self, keys: Array, values: Array, count: int) -> None:
        pairs = np.sort(keys.astype(np.int64) << 32 | values)
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        self.keys, self.values = pairs >> 32, pairs & 0xFFFFFFFF
        self.sizes = np.bincount(self.keys, minlength=count)
        self.starts = np.cumsum(self.sizes) - self.sizes

    def __getitem__(self, key: int) -> Array:
        values: Array = self.values[self.starts[key] : self.starts[key] + self.sizes[key]]
        return values


@dataclass(frozen=True, eq=False)
class Relevance:
    """A row seeks some sets, and their members are relevant to it. With labels, it seeks those it is in."""

    ids: Array  # Sorted: the items that take part.
    queries: Array  # The rows that have something to find.
    classes: Array | None  # For each row, and -1 for none. None if labels overlap or are pairwise.
    class_names: list[str]
    sought: Lists
    members: Lists
    unmatched: list[str]  # Names that fit no item, or several.
    notes: list[str]

    def sample(self, count: int | None, seed: int) -> Array:
        """So many of the queries, or all."""
        return (
            self.queries if count is None else np.random.default_rng(seed).permutation(self.queries)[:count]
        )

    def relevant(self, rows: Array) -> Array:
        """Booleans by query and row. No query is relevant to itself."""
        rows = np.asarray(rows, np.intp)
        found = np.zeros((len(rows), len(self.ids)), bool)
        if self.classes is not None:
            np.equal(self.classes[rows, None], self.classes, out=found)
            found[self.classes[rows] < 0] = False
        else:
            for row, out in zip(rows.tolist(), found, strict=True):
                for label in self.sought[row].tolist():
                    out[self.members[label]] = True
        found[np.arange(len(rows)), rows] = False
        return found

    def counts(self, rows: Array) -> Array:
        """How many items are relevant to each of these rows."""
        if self.classes is not None:
            return np.where(self.classes[rows] < 0, 0, self.members.sizes[self.classes[rows]] - 1)
        return np.array([np.count_nonzero(self.relevant(row)) for row in np.reshape(rows, (-1, 1))], int)

    @cached_property
    def groups(self) -> Array:
        """A number for each row. Queries that share one seek much the same, and so are not independent."""
        if self.classes is not None:
            return self.classes
        groups = np.arange(len(self.ids))
        firsts = np.full(len(self.members.sizes), len(self.ids))
        np.minimum.at(firsts, self.members.keys, self.members.values)
        np.minimum.at(groups, self.sought.keys, firsts[self.sought.values])
        return groups
