"""A block: items that have the same descriptors, in order of id, with one matrix for each descriptor."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vizir.arrays import Array
from vizir.kernels.vectors import padded, padded_zeros

ID = np.dtype("S16")
FACTS = np.dtype([("date", "<i8"), ("size", "<i8"), ("width", "<u4"), ("height", "<u4"), ("kind", "u1")])
NO_DATE = -(2**63)
# A shard is the items whose ids begin with one byte, and so a range of rows in every block.
Shards = frozenset[int]
ALL_SHARDS: Shards = frozenset(range(256))


class Home(NamedTuple):
    """The segment's file that holds a block, and a key that no other rows have had under that name."""

    file: Path
    key: str

    def beside(self, name: str) -> Path:
        """For what is derived from the block. It has the segment's stem, and so is deleted with it."""
        return self.file.with_suffix(f".{self.key}_{name}")


@dataclass(frozen=True, eq=False)
class Block:
    """Immutable. `columns` are keyed by descriptor identity, and padded for the distance kernels."""

    ids: Array
    facts: Array
    columns: Mapping[str, Array]
    home: Home | None = None

    @classmethod
    def sorted(cls, ids: Array, facts: Array, columns: Mapping[str, Array]) -> Block:
        return cls(ids, facts, columns).take(np.argsort(ids, kind="stable"))

    @classmethod
    def joined(cls, blocks: Sequence[Block]) -> Block:
        ids, facts = np.concatenate([b.ids for b in blocks]), np.concatenate([b.facts for b in blocks])
        order = np.argsort(ids, kind="stable")
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        columns = {
            identity: padded_zeros((len(ids), *column.shape[1:]), column.dtype)
            for identity, column in blocks[0].columns.items()
        }
        for block, rows in zip(blocks, np.split(places, np.cumsum([len(b) for b in blocks])), strict=False):
            for identity, column in columns.items():
                column[rows] = block.columns[identity]
        return cls(ids[order], facts[order], columns)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def addresses(self) -> dict[str, int]:
        return {identity: column.ctypes.data for identity, column in self.columns.items()}

    def take(self, rows: Array) -> Block:
        columns = {identity: padded(column[rows]) for identity, column in self.columns.items()}
        return Block(self.ids[rows], self.facts[rows], columns)

    def spans(self, shards: Shards) -> Array:
        """The start and stop of each run of rows that belong to these shards."""
        chosen = np.zeros(len(ALL_SHARDS) + 2, bool)
        chosen[[shard + 1 for shard in shards]] = True
        spans: Array = self._shard_starts[np.flatnonzero(np.diff(chosen))].reshape(-1, 2)
        return spans

    def mask_of_shards(self, shards: Shards) -> Array:
        return np.repeat([shard in shards for shard in range(len(ALL_SHARDS))], np.diff(self._shard_starts))

    def shard_sizes(self, mask: Array | None) -> Array:
        """How many rows each shard has, or how many of those in the mask."""
        starts = self._shard_starts
        return np.diff(starts if mask is None else np.flatnonzero(mask).searchsorted(starts))

    @cached_property
    def _shard_starts(self) -> Array:
        lowest = np.array([bytes([shard]) for shard in range(len(ALL_SHARDS))], ID)
        return np.append(np.searchsorted(self.ids, lowest), len(self))

    def rows_of(self, ids: Array) -> Array:
        """The rows of those `ids` that are here."""
        rows = np.minimum(np.searchsorted(self.ids, ids), len(self) - 1)
        return np.asarray(rows[self.ids[rows] == ids])


def id_array(ids: Iterable[str]) -> Array:
    return np.frombuffer(bytes.fromhex("".join(ids)), ID)


def merged_ids(runs: Sequence[Array]) -> Array:
    """One sorted array from several. It may be the only one of them itself."""
    *others, longest = sorted([np.empty(0, ID), *runs], key=len)
    rest = np.concatenate([np.empty(0, ID), *others])
    if 16 * len(rest) > len(longest):
        return np.sort(np.concatenate([longest, rest]), kind="stable")
    # Comparing ids is slow, and placing a few among many spares most comparisons.
    rest.sort(kind="stable")
    return np.insert(longest, np.searchsorted(longest, rest), rest) if len(rest) else longest


def id_list(ids: Array) -> list[str]:
    # Reading single elements would drop trailing zero bytes.
    return ids.tobytes().hex(" ", ID.itemsize).split()
