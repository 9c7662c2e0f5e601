"""What duplicate search remembers of the pictures it has seen. It is a cache: all can be found again."""

import io
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import ID
from vizir.duplicates.fingerprints import LENGTH
from vizir.files import read_cached, write_cached

FILE = "duplicates-1.npz"  # A change to the layout, the fingerprint or a threshold takes a new name.
UNCHECKED = -1
ENTRY = np.dtype(
    [
        ("id", ID),
        ("width", "<u4"),
        ("height", "<u4"),
        ("size", "<i8"),
        ("is_damaged", "?"),
        ("is_comparable", "?"),
        # Each without and with turned copies. A leader is the row of a group's best picture.
        ("leader", "<i4", 2),
        ("difference", "<f4", 2),
    ]
)


@dataclass
class Memory:
    """One entry and one fingerprint for each picture, in order of id."""

    entries: Array = field(default_factory=lambda: np.empty(0, ENTRY))
    fingerprints: Array = field(default_factory=lambda: np.empty((0, LENGTH), np.uint8))
    is_saved: bool = True

    @classmethod
    def load(cls, folder: Path | None) -> Memory:
        if folder and (content := read_cached(folder / FILE)):
            with np.load(io.BytesIO(content)) as arrays:
                return cls(arrays["entries"], arrays["fingerprints"])
        return cls()

    def save(self, folder: Path | None) -> None:
        if folder and not self.is_saved:
            np.savez(stream := io.BytesIO(), entries=self.entries, fingerprints=self.fingerprints)
            write_cached(folder / FILE, stream.getbuffer())
            self.is_saved = True

    def add(self, entries: Array, fingerprints: Array) -> None:
        """They are new, and in order of id."""
        if not len(entries):
            return
        places = np.searchsorted(self.entries["id"], entries["id"])
        rows = np.arange(len(self.entries))
        renumbered = _renumbered(self.entries, rows + np.searchsorted(places, rows, side="right"))
        self._replace(
            np.insert(renumbered, places, entries), np.insert(self.fingerprints, places, fingerprints, axis=0)
        )

    def keep(self, is_kept: Array) -> None:
        """Pictures that lose their leader are unchecked again."""
        if not is_kept.all():
            renumbered = _renumbered(self.entries, np.where(is_kept, np.cumsum(is_kept) - 1, UNCHECKED))
            self._replace(renumbered[is_kept], self.fingerprints[is_kept])

    def _replace(self, entries: Array, fingerprints: Array) -> None:
        # In one step, since what Ctrl-C leaves is saved.
        self.entries, self.fingerprints, self.is_saved = entries, fingerprints, False


def _renumbered(entries: Array, new_rows: Array) -> Array:
    renumbered = entries.copy()
    renumbered["leader"] = np.where(entries["leader"] == UNCHECKED, UNCHECKED, new_rows[entries["leader"]])
    return renumbered


def is_among(ids: Array, sorted_ids: Array) -> Array:
    if not len(sorted_ids):
        return np.zeros(len(ids), bool)
    return np.asarray(sorted_ids[np.minimum(np.searchsorted(sorted_ids, ids), len(sorted_ids) - 1)] == ids)


def ranks_of(entries: Array) -> Array:
    """0 is the best picture: whole, with the most pixels, and then with the most bytes."""
    pixels = entries["width"].astype(np.int64) * entries["height"]
    ranks = np.empty(len(entries), np.int64)
    ranks[np.lexsort((-entries["size"], -pixels, entries["is_damaged"]))] = np.arange(len(entries))
    return ranks
