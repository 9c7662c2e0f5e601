"""A block: items that have the same descriptors, in order of id, with one matrix for each descriptor."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vizir.arrays import Array
from vizir.kernels.vectors import padded

ID = np.dtype("S16")
FACTS = np.dtype([("date", "<i8"), ("size", "<i8"), ("width", "<u4"), ("height", "<u4"), ("kind", "u1")])
NO_DATE = -(2**63)


@dataclass(frozen=True, eq=False)
class Block:
    """Immutable. `columns` are keyed by descriptor identity, and padded for the distance kernels."""

    ids: Array
    facts: Array
    columns: Mapping[str, Array]

    @classmethod
    def sorted(cls, ids: Array, facts: Array, columns: Mapping[str, Array]) -> "Block":
        return cls(ids, facts, columns).take(np.argsort(ids, kind="stable"))

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> "Block":
        ids, facts = np.concatenate([b.ids for b in blocks]), np.concatenate([b.facts for b in blocks])
        order = np.argsort(ids, kind="stable")
        columns = {
            identity: padded(np.concatenate([block.columns[identity] for block in blocks])[order])
            for identity in blocks[0].columns
        }
        return cls(ids[order], facts[order], columns)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def addresses(self) -> dict[str, int]:
        return {identity: column.ctypes.data for identity, column in self.columns.items()}

    def take(self, rows: Array) -> "Block":
        columns = {identity: padded(column[rows]) for identity, column in self.columns.items()}
        return Block(self.ids[rows], self.facts[rows], columns)

    def rows_of(self, ids: Array) -> Array:
        """The rows of those `ids` that are here."""
        rows = np.minimum(np.searchsorted(self.ids, ids), len(self) - 1)
        return np.asarray(rows[self.ids[rows] == ids])


def id_array(ids: Iterable[str]) -> Array:
    return np.frombuffer(bytes.fromhex("".join(ids)), ID)


def id_list(ids: Array) -> list[str]:
    # Reading single elements would drop trailing zero bytes.
    return ids.tobytes().hex(" ", ID.itemsize).split()
