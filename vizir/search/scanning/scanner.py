"""The scanner of the columns on this machine."""

from functools import lru_cache, partial
from weakref import ref

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import ALL_SHARDS, Block, Shards, merged_ids
from vizir.columns.cache import ColumnCache, Snapshot
from vizir.columns.paging import Pages
from vizir.search.plan import Ranking, Scan
from vizir.search.scanning.axes import Columns
from vizir.search.scanning.planner import explained, plan
from vizir.search.scanning.program import Program
from vizir.search.scanning.rankings import merge_rankings
from vizir.search.scanning.selection import count, select
from vizir.search.scanning.steps import CHUNK, SHARED_CHUNK, WORKSPACE
from vizir.search.scanning.sweep import ROW_BITS, TASK, sweep
from vizir.search.where import Where
from vizir.store.interface import Store
from vizir.store.records import Revision
from vizir.threads import in_parallel

__all__ = ["ColumnScanner", "SnapshotScanner", "merge_rankings"]

_LARGE_FROM = 2**16  # Rows. A smaller scan ends before another thread has woken.
_PLANNED_FROM, _SIFTED_FROM = 2**14, 2**15  # Rows. With fewer, neither repays its preparation.
_CACHED_BYTES = 600_000
_SCANS_A_PASS = 128  # Each may hold a mask of every row.


class ColumnScanner:
    def __init__(self, store: Store, columns: ColumnCache) -> None:
        self._store = store
        self._columns = columns
        self._view: SnapshotScanner | None = None
        self._merged: tuple[list[ref[Block]], Array] | None = None

    def scan(self, scans: list[Scan], revision: Revision | None = None) -> list[Ranking]:
        return self._current(revision).scan(scans)

    def ids(self, where: Where) -> Array:
        selection = self._current().select(where)
        large = [block for block, mask in selection if mask is None and len(block) >= _LARGE_FROM]
        rest = [b.ids if mask is None else b.ids[mask] for b, mask in selection if b not in large]
        return merged_ids([self._ids_of(large), *rest])

    def pages(self, where: Where, revision: Revision) -> Pages:
        return Pages(self._current(revision).select(where))

    def _ids_of(self, blocks: list[Block]) -> Array:
        """Most writes leave the large blocks alone, so their ids stay merged."""
        if len(blocks) < 2:
            return merged_ids([block.ids for block in blocks])
        key, merged = list(map(ref, blocks)), self._merged
        if merged is None or merged[0] != key:
            merged = self._merged = key, merged_ids([block.ids for block in blocks])
        return merged[1]

    def _current(self, revision: Revision | None = None) -> SnapshotScanner:
        snapshot, view = self._columns.current(revision), self._view
        if view is None or view.snapshot is not snapshot:
            view = self._view = SnapshotScanner(self._store, snapshot)
        return view


class SnapshotScanner:
    """Scans at one revision, and keeps what stays the same for all of them."""

    def __init__(self, store: Store, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.select = lru_cache(maxsize=16)(partial(select, store, snapshot))
        self.columns = lru_cache(maxsize=1024)(Columns)
        self.spans = lru_cache(maxsize=1024)(Block.spans)

    def scan(self, scans: list[Scan], shards: Shards = ALL_SHARDS) -> list[Ranking]:
        """Scans that come together share one pass over the columns."""
        return [
            ranking
            for first in range(0, len(scans), _SCANS_A_PASS)
            for ranking in _one_pass(self, scans[first : first + _SCANS_A_PASS], shards)
        ]

    def ids(self, where: Where, shards: Shards = ALL_SHARDS) -> Array:
        """The ids that pass a filter, in order."""
        chosen = [
            block.ids[start:stop] if mask is None else block.ids[start:stop][mask[start:stop]]
            for block, mask in self.select(where)
            for start, stop in self.spans(block, shards)
        ]
        return merged_ids(chosen)


class _Limit:
    """The highest score that can still win. Threads may race to set it, since every value is a safe one."""

    def __init__(self, program: Program) -> None:
        self.cell = np.array([program.limit], np.int64)
        self.address = self.cell.ctypes.data
        self._count = program.scan.count
        self._best: Array | None = None

    def lower(self, keys: Array) -> None:
        """Takes in the sorted keys of a finished block."""
        if self._best is not None:
            keys = np.sort(np.concatenate([self._best, keys]), kind="stable")
            if len(keys) >= self._count:
                keys = keys[: self._count]
                self.cell[0] = min(self.cell[0], keys[-1] >> 32)
        self._best = keys


class _Task:
    """One scan of one block. It owns the memory whose addresses are in its `entry`."""

    def __init__(
        self, program: Program, block: Block, mask: Array | None, columns: Columns, limit: _Limit
    ) -> None:
        self.program, self.block, self.mask, self.columns, self.limit = program, block, mask, columns, limit
        self.addresses = columns.table

    def entry(self) -> tuple[int, ...]:
        program = self.program
        pinned = self.block.rows_of(program.pinned) if len(program.pinned) else ()
        counters = 2 * len(program.steps)
        self._heap_from = counters + len(pinned)
        # A heap that the block cannot fill must not lower the limit for other blocks.
        room = min(program.scan.count, len(self.block) + 1)
        self._memory = np.zeros(self._heap_from + room, np.int64)
        self._memory[counters : self._heap_from] = pinned
        at = self._memory.ctypes.data
        return (
            *(
                program.steps_at,
                len(program.steps),
                at + 8 * counters,
                len(pinned),
                at + 8 * self._heap_from,
                room,
            ),
            *(
                self.addresses.ctypes.data,
                0 if self.mask is None else self.mask.ctypes.data,
                self.limit.address,
                at,
                0,
            ),
        )

    def finish(self, found: int) -> None:
        self._keys = self._memory[self._heap_from : self._heap_from + found]
        self._keys.sort()
        self.limit.lower(self._keys)

    def ranking(self) -> Ranking:
        keys = self._keys[: self._keys.searchsorted(int(self.limit.cell[0]) + 1 << 32)]
        rows, program = keys & ROW_BITS, self.program
        steps = explained(program, self.columns, self._memory) if program.scan.explain else ()
        if program.scan.scores_only:
            distances = np.empty((len(rows), 0), np.float32)
        else:
            distances = program.axes.distances(self.columns, rows)
        return Ranking(self.block.ids[rows], keys >> 32, distances, {}, steps)


def _one_pass(view: SnapshotScanner, scans: list[Scan], shards: Shards) -> list[Ranking]:
    prepared = [_tasks(view, scan, shards) for scan in scans]
    by_block: dict[Block, list[_Task]] = {}
    for tasks, _ in prepared:
        for task in tasks:
            by_block.setdefault(task.block, []).append(task)
    jobs = list(by_block.values())
    sweep_block = partial(_sweep_block, view, shards)
    if sum(len(tasks) * len(tasks[0].block) for tasks in jobs) >= _LARGE_FROM:
        in_parallel(sweep_block, jobs)
    else:
        for job in jobs:
            sweep_block(job)
    rankings = []
    for scan, (tasks, lacking) in zip(scans, prepared, strict=True):
        rankings.append(merge_rankings(scan, [task.ranking() for task in tasks]))
        rankings[-1].lacking.update(lacking)
    return rankings


def _tasks(
    view: SnapshotScanner, scan: Scan, shards: Shards
) -> tuple[list[_Task], dict[tuple[str, ...], int]]:
    """The work of a scan, and how many of its rows lack each set of descriptors."""
    program = Program(scan)
    spellings, limit = program.axes.spellings, _Limit(program)
    tasks = []
    lacking: dict[tuple[str, ...], int] = {}
    for block, mask in view.select(scan.where):
        columns = view.columns(block, spellings)
        if columns.absent and (rows := count(view.spans(block, shards), mask)):
            lacking[columns.absent] = lacking.get(columns.absent, 0) + rows
        if scan.count and columns.absent != spellings:
            tasks.append(_Task(program, block, mask, columns, limit))
    size = sum(len(task.block) for task in tasks)
    if scan.shortcuts and size >= _PLANNED_FROM:
        largest = max(tasks, key=lambda task: len(task.block))
        plan(program, largest.columns, len(largest.block))
        if size >= _SIFTED_FROM and (sieve := program.take_sieve()):
            for task in tasks:
                task.addresses = sieve.table(task.block, task.columns)
    if tasks:
        program.assemble()
    return tasks, lacking


def _sweep_block(view: SnapshotScanner, shards: Shards, tasks: list[_Task]) -> None:
    table = np.array([task.entry() for task in tasks], TASK)
    workspace = max(task.program.workspace for task in tasks)
    is_whole = workspace == WORKSPACE and _stays_in_cache([task.program for task in tasks])
    sweep(table, view.spans(tasks[0].block, shards), CHUNK if is_whole else SHARED_CHUNK, workspace)
    for task, found in zip(tasks, table["found"].tolist(), strict=True):
        task.finish(found)


def _stays_in_cache(programs: list[Program]) -> bool:
    """Whether a whole chunk is read only once, or else mostly through small tiles."""
    axes = programs[0].axes
    return (len(programs) == 1 and len(axes) == len(axes.spellings)) or all(
        program.sieve and 0 < program.sieve.row_bytes * CHUNK <= _CACHED_BYTES for program in programs
    )
