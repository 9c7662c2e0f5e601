"""A segment: the items that changed in one range of revisions, in memory or in one mapped file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import FACTS, ID, Block, Home, Shards
from vizir.columns.mapped import MappedFile, write_mapped
from vizir.store.records import Revision

SUFFIX = ".columns1"  # A new layout takes a new suffix, and is built afresh from the store.


@dataclass(frozen=True, eq=False)
class Segment:
    """The items whose latest change, as of `revision`, has a number above `after` and up to `last`."""

    after: int
    last: int
    revision: Revision
    blocks: Sequence[Block]
    superseded: Array  # Tombstones for the rows of earlier segments.
    alive: Sequence[Array | None]  # For each block, the rows that no later segment supersedes. None is all.
    file: Path | None = None

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.blocks))

    @cached_property
    def living(self) -> int:
        return sum(
            len(b) if alive is None else int(alive.sum())
            for b, alive in zip(self.blocks, self.alive, strict=True)
        )

    def without(self, ids: Array) -> Segment:
        alive = list(self.alive)
        for position, block in enumerate(self.blocks if len(ids) else ()):
            if len(dead := block.rows_of(ids)):
                earlier = alive[position]
                mask = alive[position] = np.ones(len(block), bool) if earlier is None else earlier.copy()
                mask[dead] = False
        return (
            self
            if all(a is b for a, b in zip(alive, self.alive, strict=True))
            else replace(self, alive=alive)
        )

    def within(self, shards: Shards) -> Segment:
        """A copy in memory of the living rows of some shards."""
        masks = [block.mask_of_shards(shards) for block in self.blocks]
        alive = [mask if own is None else mask & own for mask, own in zip(masks, self.alive, strict=True)]
        blocks = [block.take(mask) for block, mask in zip(self.blocks, alive, strict=True) if mask.any()]
        return replace(self, blocks=blocks, alive=[None] * len(blocks), file=None)

    @classmethod
    def merged(cls, segments: Sequence[Segment], revision: Revision) -> Segment:
        """One segment for neighbouring ones, without the rows that are dead at `revision`."""
        by_profile: dict[tuple[str, ...], list[Block]] = {}
        for segment in segments:
            for block, alive in zip(segment.blocks, segment.alive, strict=True):
                if len(living := block if alive is None else block.take(alive)):
                    by_profile.setdefault(tuple(block.columns), []).append(living)
        blocks = [Block.joined(alike) for alike in by_profile.values()]
        after = segments[0].after
        superseded = np.unique(np.concatenate([segment.superseded for segment in segments]))
        tombstones = superseded if after else superseded[:0]
        return cls(after, segments[-1].last, revision, blocks, tombstones, [None] * len(blocks))

    def publish(self, folder: Path) -> Segment:
        """Writes the file, which appears whole or not at all, and maps it."""
        contents = {
            "superseded": len(self.superseded),
            "blocks": [
                {
                    "rows": len(b),
                    "columns": {name: [c.dtype.str, c.shape[1]] for name, c in b.columns.items()},
                }
                for b in self.blocks
            ],
        }
        file = folder / f"{self.after}-{self.last}-{self.revision.number}-{self.revision.token}{SUFFIX}"
        arrays = [array for b in self.blocks for array in (b.ids, b.facts, *b.columns.values())]
        write_mapped(file, contents, [self.superseded, *arrays])
        return replace(Segment.load(file), alive=self.alive)

    @classmethod
    def load(cls, file: Path) -> Segment:
        """Raises `OSError` or `ValueError` if the file is gone or damaged."""
        mapped = MappedFile(file)
        next_array = mapped.next_array
        superseded = next_array(ID, mapped.contents["superseded"])
        blocks = [
            Block(
                next_array(ID, block["rows"]),
                next_array(FACTS, block["rows"]),
                {name: next_array(kind, block["rows"], n) for name, (kind, n) in block["columns"].items()},
                Home(file, f"{mapped.signature:08x}_{number}"),
            )
            for number, block in enumerate(mapped.contents["blocks"])
        ]
        mapped.check()
        return cls(*span_of(file), blocks, superseded, [None] * len(blocks), file)


def span_of(file: Path) -> tuple[int, int, Revision]:
    after, last, number, token = file.stem.split("-")
    return int(after), int(last), Revision(int(number), token)
