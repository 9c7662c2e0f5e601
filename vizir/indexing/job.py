"""One run of `index`. The store alone says what is left to do, so a run that is cut off loses nothing."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import compress

from vizir.columns.block import id_array
from vizir.columns.cache import ColumnCache
from vizir.indexing.extracting import previews
from vizir.indexing.ledger import Ledger
from vizir.indexing.options import IndexOptions
from vizir.indexing.report import IndexReport, ProgressListener
from vizir.indexing.supervisor import WorkerPool
from vizir.indexing.survey import Survey
from vizir.store.interface import Store
from vizir.store.records import FileRecord, StoredDescriptor
from vizir.threads import usable_cores
from vizir.thumbnails import Thumbnails

_FILES_AT_ONCE = 256
_BYTES_AT_ONCE = 2**24
_COMMIT_SECONDS = 0.5
_PROGRESS_SECONDS = 0.1


class CancelledError(Exception):
    pass


class IndexJob(ABC):
    """Everything but the extraction."""

    def __init__(
        self,
        store: Store,
        thumbnails: Thumbnails,
        wanted: Sequence[StoredDescriptor],
        options: IndexOptions,
        progress: ProgressListener | None,
        cancel: threading.Event | None,
    ) -> None:
        self._ledger = Ledger(store, wanted, options)
        self._thumbnails = thumbnails
        self._options = options
        self._progress = progress
        self._cancel = cancel
        self._committed = self._told = time.monotonic()

    def run(self, survey: Survey, own_paths: tuple[str, ...] = ()) -> IndexReport:
        """Paths that start with one of `own_paths` are the library's, and are left out."""
        own = self._ledger.report
        try:
            sighted = []
            options = self._options
            for file in survey.scan(options.exclude, options.include, own_paths, options.links_within):
                sighted.append(file)
                own.total += 1
                if not own.total % _FILES_AT_ONCE:
                    self._tick()
            self._extract(self._identified(survey, self._passed_over(sighted)))
        except CancelledError:
            own.cancelled = True
        finally:
            self._commit()
        if not own.cancelled:
            own.missing = survey.finish()
            for id in survey.retired:
                self._thumbnails.drop(id)
        report = self._report()
        report.problems.sort(key=lambda problem: (problem.path, problem.stage))
        if self._progress:
            self._progress(report)
        return report

    @abstractmethod
    def _extract(self, batches: Iterator[list[FileRecord]]) -> None:
        """Has every file counted, and calls `_tick` several times a second."""

    def _passed_over(self, sighted: list[FileRecord]) -> list[FileRecord]:
        """Counts the files that are as recorded and lack nothing, and returns the others."""
        ids = [file.item for file in sighted if file.item]
        verdicts = self._are_complete(ids) if ids else []
        self._ledger.pass_over(list(compress(ids, verdicts)))
        complete = iter(verdicts)
        return [file for file in sighted if not (file.item and next(complete))]

    def _are_complete(self, ids: list[str]) -> list[bool]:
        """Which items are seen at a glance to have every wanted descriptor. The ledger looks up the rest."""
        return [False] * len(ids)

    def _report(self) -> IndexReport:
        return self._ledger.report

    def _identified(self, survey: Survey, sighted: list[FileRecord]) -> Iterator[list[FileRecord]]:
        for some in _batches(sighted):
            yield survey.look_at(some, self._ledger.change)
            self._tick()

    def _tick(self) -> None:
        now = time.monotonic()
        if now - self._committed > _COMMIT_SECONDS:
            self._commit()
        if self._progress and now - self._told > _PROGRESS_SECONDS:
            self._told = now
            self._progress(self._report())
        if self._cancel and self._cancel.is_set():
            raise CancelledError

    def _commit(self) -> None:
        self._ledger.commit()
        self._committed = time.monotonic()


class LocalIndexJob(IndexJob):
    def __init__(
        self,
        store: Store,
        thumbnails: Thumbnails,
        wanted: Sequence[StoredDescriptor],
        options: IndexOptions,
        progress: ProgressListener | None,
        cancel: threading.Event | None,
        pool: WorkerPool,
        columns: ColumnCache,
    ) -> None:
        super().__init__(store, thumbnails, wanted, options, progress, cancel)
        self._pool = pool
        self._columns = columns
        self._identities = {stored.identity for stored in wanted}

    def _are_complete(self, ids: list[str]) -> list[bool]:
        return self._columns.current().holds(id_array(ids), self._identities)

    def _extract(self, batches: Iterator[list[FileRecord]]) -> None:
        tasks = (task for files in batches for task in self._ledger.tasks(files))
        workers = self._options.workers or usable_cores()
        with closing(self._pool.extract(tasks, workers, self._options.timeout)) as results:
            for extractions in results:
                for extraction in extractions:
                    for id, preview in previews(extraction):
                        self._thumbnails.put(id, preview)
                    self._ledger.accept(extraction)
                self._tick()


def _batches(files: list[FileRecord]) -> Iterator[list[FileRecord]]:
    """Few enough bytes that hashing them keeps no worker waiting."""
    start = size = 0
    for end, file in enumerate(files, 1):
        size += file.size
        if end - start >= _FILES_AT_ONCE or size >= _BYTES_AT_ONCE or end == len(files):
            yield files[start:end]
            start, size = end, 0
