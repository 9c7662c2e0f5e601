"""Keeps a chain of segments level with the store.

No lock is needed between processes: a segment's content follows from the revisions in its name, so whoever
needs one may publish it, and whoever finds one gone builds it again.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import Block, Shards
from vizir.columns.segment import SUFFIX, Segment, span_of
from vizir.files import PARTIAL
from vizir.store.interface import Store
from vizir.store.records import Revision

LARGEST_SEGMENT = 2**18  # Rows. It bounds the memory and time of a merge.
SMALLEST_FILE = 512  # Fewer rows are read from the store as fast as from a file.
_ALWAYS_MERGED = 64
_CATCH_UP_ROWS = 2**13  # So few stay in the processor's cache, and in memory that is used again.
_ABANDONED_AFTER = 3600  # Seconds.


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All items at one revision."""

    revision: Revision
    segments: tuple[Segment, ...]

    def __iter__(self) -> Iterator[tuple[Block, Array | None]]:
        """Every block, with the mask of its living rows."""
        for segment in self.segments:
            yield from zip(segment.blocks, segment.alive, strict=True)

    @cached_property
    def size(self) -> int:
        return sum(segment.living for segment in self.segments)

    def holds(self, ids: Array, identities: set[str]) -> list[bool]:
        """For each id, whether it is an item with all of these descriptors."""
        order = np.argsort(ids)  # Searching in order spares the processor's cache.
        ids, found = ids[order], np.zeros(len(ids), bool)
        for block, alive in self:
            if identities <= block.columns.keys():
                rows = np.minimum(np.searchsorted(block.ids, ids), len(block) - 1)
                found[order] |= (block.ids[rows] == ids) & (True if alive is None else alive[rows])
        return list(found.tolist())


class ColumnCache:
    """Without a folder, or where it cannot be written, the columns stay in memory.

    With `shards` it holds only those, and needs a folder of its own.
    """

    def __init__(self, store: Store, folder: Path | None, shards: Shards | None = None) -> None:
        self._store = store
        self._shards = None if shards is None else bytes(sorted(shards))
        self._folder = folder
        self._snapshot = Snapshot(Revision(), ())
        self._lock = threading.Lock()

    def current(self, revision: Revision | None = None) -> Snapshot:
        """No older than `revision`, which is by default the store's latest."""
        latest = revision or self._store.revision()
        if self._snapshot.revision != latest:
            with self._lock:
                self._snapshot = self._caught_up(latest)
        return self._snapshot

    def start_from(self, wider: Snapshot, shards: Shards) -> None:
        """Copies some shards of another cache, which is quicker than reading them from the store."""
        chain: list[Segment] = []
        for segment in wider.segments:
            # Dead rows are left out, so the copy is only right for a chain that goes on to this revision.
            chain.append(self._published(replace(segment.within(shards), revision=wider.revision)))
        self._snapshot = Snapshot(wider.revision, tuple(chain))

    def _caught_up(self, target: Revision) -> Snapshot:
        if self._snapshot.revision == target:
            return self._snapshot
        chain = list(self._snapshot.segments) if self._store.went_through(self._snapshot.revision) else []
        if chain and self._snapshot.revision.number > target.number:
            return self._snapshot  # Another thread got there first.
        while (reached := chain[-1].last if chain else 0) < target.number:
            segment = self._from_file(reached) or self._from_store(reached)
            # A segment leaves out items that changed again later, so the chain must go on to those changes.
            target = max(target, segment.revision, key=lambda revision: revision.number)
            chain = [*(earlier.without(segment.superseded) for earlier in chain), segment]
            if segment.file is None:
                chain = self._compacted(chain, target)
            del segment  # Once it is in a file, its memory is free for the next.
        return Snapshot(target, tuple(chain))

    def _compacted(self, chain: list[Segment], revision: Revision) -> list[Segment]:
        """Merges the newest segments while they are of like size, so that a row is seldom copied."""
        start, rows = len(chain) - 1, chain[-1].living
        while start and chain[start - 1].living <= min(2 * rows + _ALWAYS_MERGED, LARGEST_SEGMENT - rows):
            start -= 1
            rows += chain[start].living
        newest = Segment.merged(chain[start:], revision) if start < len(chain) - 1 else chain[-1]
        older = [
            self._published(Segment.merged([segment], revision))
            if 2 * segment.living < segment.size
            else segment
            for segment in chain[:start]
        ]
        return [*older, self._published(newest)]

    def _published(self, segment: Segment) -> Segment:
        is_small = segment.size + len(segment.superseded) < SMALLEST_FILE
        # A small segment is still written where it takes the place of a file.
        if self._folder and (not is_small or self._starting_at(segment.after)):
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                segment = segment.publish(self._folder)
                self._delete_outdated(self._folder, segment)
        return segment

    def _from_store(self, after: int) -> Segment:
        """As much as a segment holds, so that a long way is sorted and written only once."""
        pieces: list[Segment] = []
        for _ in range(LARGEST_SEGMENT // _CATCH_UP_ROWS or 1):
            delta = self._store.delta(after, _CATCH_UP_ROWS, self._shards)
            alive = [None] * len(delta.blocks)
            pieces = [earlier.without(delta.superseded) for earlier in pieces]
            pieces.append(Segment(after, delta.last, delta.revision, delta.blocks, delta.superseded, alive))
            if (after := delta.last) == delta.revision.number:
                break
        return Segment.merged(pieces, delta.revision) if len(pieces) > 1 else pieces[0]

    def _from_file(self, after: int) -> Segment | None:
        for file in self._starting_at(after):
            with suppress(OSError, ValueError):
                if self._store.went_through(span_of(file)[2]):
                    return Segment.load(file)
        return None

    def _starting_at(self, after: int) -> list[Path]:
        """The files that continue from a number, the farthest-reaching first."""
        reach = {}
        # A pattern with the number in it would be compiled, and kept, for every write.
        for file in self._folder.glob(f"*{SUFFIX}") if self._folder else ():
            with suppress(ValueError):
                if file.name.startswith(f"{after}-"):
                    reach[file] = span_of(file)[1]
        return sorted(reach, key=reach.__getitem__, reverse=True)

    def _delete_outdated(self, folder: Path, newest: Segment) -> None:
        went_through = cache(self._store.went_through)  # A segment shares its name with its tiles.
        for file in folder.iterdir():
            with suppress(OSError, ValueError):
                if file.suffix == PARTIAL:
                    outdated = time.time() - file.stat().st_mtime > _ABANDONED_AFTER
                else:
                    after, last, revision = span_of(file)
                    covered = newest.after <= after and last <= newest.last
                    outdated = file != newest.file and (covered or not went_through(revision))
                if outdated:
                    file.unlink()
