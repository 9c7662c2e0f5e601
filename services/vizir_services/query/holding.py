"""The shards that a peer has loaded."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vizir.columns.block import ALL_SHARDS, Shards
from vizir.columns.cache import ColumnCache, Snapshot
from vizir.search.scanning.scanner import SnapshotScanner
from vizir.store.interface import Store
from vizir.store.records import Revision
from vizir_services.query.questions import Answer, Listing, Question

_MOST_PARTS = 8
_NAME_DIGITS = len(ALL_SHARDS) // 4


@dataclass(frozen=True)
class _Part:
    """Shards that were loaded together. Gaining others then costs only the reading of those."""

    shards: Shards
    columns: ColumnCache


class Holding:
    """Any thread may ask while one thread changes what is held."""

    def __init__(self, store: Store, folder: Path) -> None:
        self._store = store
        self._folder = folder
        self._parts: tuple[_Part, ...] = ()
        self._view: tuple[list[Snapshot], SnapshotScanner] | None = None

    @property
    def shards(self) -> Shards:
        return _shards_of(self._parts)

    @property
    def rows(self) -> int:
        """As of the latest answer or catching up."""
        return self._view[1].snapshot.size if self._view else 0

    def answer(self, question: Question, shards: Shards) -> Answer:
        parts = self._parts
        shards &= _shards_of(parts)
        scanner = self._scanner(parts, question.revision)
        if question.listing:
            return _listed(scanner, question.listing, shards)
        return Answer(shards, scanner.scan(question.scans, shards))

    def hold(self, wanted: Shards) -> None:
        """Comes level with the store, loads the shards that are new, and lets go of the rest."""
        revision = self._store.revision()
        if wanted == self.shards:
            self._scanner(self._parts, revision)
            return
        known = self._parts or self._left_by_last_run()
        parts = [self._narrowed(part, wanted, revision) for part in known if part.shards & wanted]
        if gained := wanted - _shards_of(tuple(parts)):
            parts = [*parts, self._part(gained)] if len(parts) < _MOST_PARTS else [self._part(wanted)]
        self._scanner(tuple(parts), revision)
        self._parts = tuple(parts)
        for folder in set(self._folders()) - {self._folder_of(part.shards) for part in parts}:
            shutil.rmtree(folder, ignore_errors=True)

    def _scanner(self, parts: tuple[_Part, ...], revision: Revision) -> SnapshotScanner:
        snapshots, view = [part.columns.current(revision) for part in parts], self._view
        if view is None or view[0] != snapshots:
            whole = Snapshot(revision, tuple(segment for each in snapshots for segment in each.segments))
            view = self._view = snapshots, SnapshotScanner(self._store, whole)
        return view[1]

    def _narrowed(self, part: _Part, wanted: Shards, revision: Revision) -> _Part:
        if part.shards <= wanted:
            return part
        narrow = self._part(part.shards & wanted)
        narrow.columns.start_from(part.columns.current(revision), narrow.shards)
        return narrow

    def _part(self, shards: Shards) -> _Part:
        return _Part(shards, ColumnCache(self._store, self._folder_of(shards), shards))

    def _left_by_last_run(self) -> tuple[_Part, ...]:
        parts: tuple[_Part, ...] = ()
        for folder in self._folders():
            shards = frozenset(shard for shard in ALL_SHARDS if int(folder.name, 16) >> shard & 1)
            if shards.isdisjoint(_shards_of(parts)):  # A run that was killed may leave a shard twice.
                parts += (self._part(shards),)
        return parts

    def _folder_of(self, shards: Shards) -> Path:
        return self._folder / f"{sum(1 << shard for shard in shards):0{_NAME_DIGITS}x}"

    def _folders(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9a-f]" * _NAME_DIGITS))


def _listed(scanner: SnapshotScanner, listing: Listing, shards: Shards) -> Answer:
    sizes = np.zeros(len(ALL_SHARDS), int)
    for block, mask in scanner.select(listing.where):
        sizes += block.shard_sizes(mask)
    sizes[list(ALL_SHARDS - shards)] = 0
    if listing.most is not None and sizes.sum() > listing.most:
        return Answer(shards, sizes=sizes)
    return Answer(shards, ids=scanner.ids(listing.where, shards), sizes=sizes)


def _shards_of(parts: tuple[_Part, ...]) -> Shards:
    return frozenset().union(*(part.shards for part in parts))
