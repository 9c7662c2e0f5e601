"""A segment: the items that changed in one range of revisions, in memory or in one mapped file."""

import json
import math
import mmap
import os
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import FACTS, ID, Block, Shards
from vizir.files import replacing
from vizir.kernels.vectors import PADDING
from vizir.store.records import Revision

SUFFIX = ".columns1"  # A new layout takes a new suffix, and is built afresh from the store.
_ALIGNMENT = 64
_WEEK = 7 * 24 * 3600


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

    def without(self, ids: Array) -> "Segment":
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

    def within(self, shards: Shards) -> "Segment":
        """A copy in memory of the living rows of some shards."""
        masks = [block.mask_of_shards(shards) for block in self.blocks]
        alive = [mask if own is None else mask & own for mask, own in zip(masks, self.alive, strict=True)]
        blocks = [block.take(mask) for block, mask in zip(self.blocks, alive, strict=True) if mask.any()]
        return replace(self, blocks=blocks, alive=[None] * len(blocks), file=None)

    @classmethod
    def merged(cls, segments: Sequence["Segment"], revision: Revision) -> "Segment":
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

    def publish(self, folder: Path) -> "Segment":
        """Writes the file, which appears whole or not at all, and maps it."""
        contents = {
            "checksum": self._checksum(),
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
        with replacing(file, durable=True) as stream:
            header = json.dumps(contents).encode() + b"\n"
            stream.write(zlib.crc32(header).to_bytes(4) + header)
            for array in self._arrays():
                stream.write(bytes(-stream.tell() % _ALIGNMENT))
                stream.write(array.tobytes())
            stream.write(bytes(PADDING))
        _mark_as_checked(file)
        return replace(Segment.load(file), alive=self.alive)

    @classmethod
    def load(cls, file: Path) -> "Segment":
        """Raises `OSError` or `ValueError` if the file is gone or damaged."""
        with file.open("rb") as stream:
            mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
            is_checked = os.fstat(stream.fileno()).st_mtime == _start_of_week()
        if int.from_bytes(mapped.read(4)) != zlib.crc32(header := mapped.readline()):
            raise ValueError(f"{file} has a damaged header")
        position = mapped.tell()

        def next_array(dtype: np.dtype[np.generic] | str, *shape: int) -> Array:
            nonlocal position
            position += -position % _ALIGNMENT
            array = np.frombuffer(mapped, dtype, math.prod(shape), position).reshape(shape)
            position += array.nbytes
            return array

        contents = json.loads(header)
        superseded = next_array(ID, contents["superseded"])
        blocks = [
            Block(
                next_array(ID, block["rows"]),
                next_array(FACTS, block["rows"]),
                {name: next_array(kind, block["rows"], n) for name, (kind, n) in block["columns"].items()},
            )
            for block in contents["blocks"]
        ]
        if position + PADDING != len(mapped):
            raise ValueError(f"{file} has the wrong length")
        segment = cls(*span_of(file), blocks, superseded, [None] * len(blocks), file)
        if "checksum" in contents and not is_checked:  # The first release wrote none.
            if segment._checksum() != contents["checksum"]:
                raise ValueError(f"{file} has damaged rows")
            _mark_as_checked(file)
        return segment

    def _checksum(self) -> int:
        checksum = 0
        for array in self._arrays():
            checksum = zlib.crc32(array.ravel().view(np.uint8).data, checksum)
        return checksum

    def _arrays(self) -> Iterator[Array]:
        yield self.superseded
        for block in self.blocks:
            yield from (block.ids, block.facts, *block.columns.values())


def _mark_as_checked(file: Path) -> None:
    """Checking the rows would slow every opening. The mark lapses with the week, or with any write."""
    with suppress(OSError):
        os.utime(file, (time.time(), _start_of_week()))


def _start_of_week() -> float:
    return time.time() // _WEEK * _WEEK


def span_of(file: Path) -> tuple[int, int, Revision]:
    after, last, number, token = file.stem.split("-")
    return int(after), int(last), Revision(int(number), token)
