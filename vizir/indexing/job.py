"""One run of `index`. The store alone says what is left to do, so a run that is cut off loses nothing."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

from msgspec.structs import replace

from vizir.descriptors.catalogue import identity
from vizir.descriptors.contract import Descriptor
from vizir.descriptors.stored import stored_form
from vizir.indexing.extracting import Extraction, Task
from vizir.indexing.options import IndexOptions
from vizir.indexing.report import IndexReport, Problem, ProgressListener
from vizir.indexing.supervisor import WorkerPool
from vizir.indexing.survey import Survey
from vizir.media.reading import DEFAULT_MAX_PIXELS
from vizir.store.interface import Store
from vizir.store.records import Change, ContentTrouble, FileRecord, Label, Trouble
from vizir.threads import usable_cores
from vizir.thumbnails import Thumbnails

_FILES_AT_ONCE = 256
_BYTES_AT_ONCE = 2**24
_COMMIT_SECONDS = 0.5
_PROGRESS_SECONDS = 0.1


class _CancelledError(Exception):
    pass


class IndexJob:
    def __init__(
        self,
        store: Store,
        thumbnails: Thumbnails,
        descriptors: Sequence[Descriptor],
        options: IndexOptions,
        progress: ProgressListener | None,
        cancel: threading.Event | None,
    ) -> None:
        self._store = store
        self._thumbnails = thumbnails
        self._wanted = {identity(descriptor): stored_form(descriptor) for descriptor in descriptors}
        self._options = options
        self._progress = progress
        self._cancel = cancel
        self._report = IndexReport()
        self._change = Change()
        self._committed = self._told = time.monotonic()
        # For the items being extracted: their files, and the troubles that they already had.
        self._waiting: dict[str, tuple[list[FileRecord], list[Trouble]]] = {}
        self._new: set[str] = set()
        self._finished: dict[str, tuple[bool, list[Trouble]]] = {}

    def run(self, paths: Sequence[str], pool: WorkerPool, is_own: Callable[[str], bool]) -> IndexReport:
        survey, options = Survey(self._store, paths), self._options
        try:
            sighted = []
            for file in survey.scan(options.exclude, options.include, is_own):
                sighted.append(file)
                self._report.total += 1
                if not self._report.total % _FILES_AT_ONCE:
                    self._tick()
            tasks = self._tasks(survey, sighted)
            with closing(pool.extract(tasks, options.workers or usable_cores(), options.timeout)) as results:
                for extractions in results:
                    for extraction in extractions:
                        self._accept(extraction)
                    self._tick()
        except _CancelledError:
            self._report.cancelled = True
        finally:
            self._commit()
        if not self._report.cancelled:
            self._report.missing = survey.finish()
            for id in survey.retired:
                self._thumbnails.drop(id)
        self._report.problems.sort(key=lambda problem: (problem.path, problem.stage))
        if self._progress:
            self._progress(self._report)
        return self._report

    def _tasks(self, survey: Survey, sighted: list[FileRecord]) -> Iterator[Task]:
        for some in _batches(sighted):
            files = survey.look_at(some, self._change)
            ids = list({file.item for file in files if file.item})
            profiles = self._store.profiles(ids)
            is_complete = {profile: self._wanted.keys() <= set(profile) for profile in set(profiles.values())}
            troubles = self._lasting_troubles(
                [id for id in ids if id not in profiles or not is_complete[profiles[id]]]
            )
            if collection := self._options.collection:
                self._change.labels += [Label("collection", collection, id) for id in ids]
            for file in files:
                if not (id := file.item):
                    self._count(file, None, [file.trouble] if file.trouble else [])
                elif id in self._waiting:
                    self._waiting[id][0].append(file)
                elif id in self._finished:
                    is_indexed, earlier = self._finished[id]
                    self._count(file, self._counter_for_copy(id) if is_indexed else None, earlier)
                elif id in profiles and is_complete[profiles[id]]:
                    self._count(file, "unchanged", [])
                elif lacking := self._lacking(profiles.get(id, ()), troubles[id]):
                    self._waiting[id] = [file], troubles[id]
                    if id not in profiles:
                        self._new.add(id)
                    limit = self._options.max_pixels or DEFAULT_MAX_PIXELS
                    yield Task(id, file.path, file.size, file.modified, lacking, limit)
                else:
                    self._count(file, "unchanged" if id in profiles else None, troubles[id])
            self._tick()

    def _lasting_troubles(self, ids: list[str]) -> defaultdict[str, list[Trouble]]:
        """The troubles that the same content would meet again."""
        lasting = defaultdict(list)
        for record in [] if self._options.retry else self._store.troubles(ids):
            stage = record.trouble.stage
            if record.trouble.outcome != "skipped" and (stage == "decode" or stage in self._wanted):
                lasting[record.item].append(record.trouble)
        return lasting

    def _lacking(self, profile: Sequence[str], troubles: list[Trouble]) -> tuple[str, ...]:
        settled = {*profile, *(trouble.stage for trouble in troubles)}
        if "decode" in settled:
            return ()
        return tuple(stored.spelling for key, stored in self._wanted.items() if key not in settled)

    def _accept(self, extraction: Extraction) -> None:
        id, item = extraction.id, extraction.item
        (first, *copies), troubles = self._waiting.pop(id)
        troubles = troubles + extraction.troubles
        self._change.troubles += [ContentTrouble(id, trouble) for trouble in extraction.troubles]
        if any(trouble.stage == "read" for trouble in troubles):
            self._change.files.append(replace(first, modified=0))  # So that the next run reads it afresh.
        counter = None
        if item:
            self._change.items.append(item)
            self._thumbnails.put(id, extraction.thumbnail)
            counter = "added" if id in self._new else "updated" if item.rows else "unchanged"
            if item.facts.damaged:
                self._report.problems.append(
                    Problem(first.path, "damaged", "decode", "; ".join(item.facts.notes))
                )
        self._finished[id] = item is not None, troubles
        self._count(first, counter, troubles)
        for copy in copies:
            self._count(copy, counter and self._counter_for_copy(id), troubles)

    def _counter_for_copy(self, id: str) -> str:
        return "copies" if id in self._new else "unchanged"

    def _count(self, file: FileRecord, counter: str | None, troubles: list[Trouble]) -> None:
        report = self._report
        report.done += 1
        if counter:
            setattr(report, counter, getattr(report, counter) + 1)
        if troubles:
            outcomes = {trouble.outcome for trouble in troubles}
            report.failed += "failed" in outcomes
            report.skipped += "skipped" in outcomes and "failed" not in outcomes
            report.ignored += "ignored" in outcomes
            report.problems += [
                Problem.of(file.path, t) for t in troubles if t.outcome in ("failed", "skipped")
            ]

    def _tick(self) -> None:
        now = time.monotonic()
        if now - self._committed > _COMMIT_SECONDS:
            self._commit()
        if self._progress and now - self._told > _PROGRESS_SECONDS:
            self._told = now
            self._progress(self._report)
        if self._cancel and self._cancel.is_set():
            raise _CancelledError

    def _commit(self) -> None:
        change, self._change = self._change, Change()
        if change.items:
            change.descriptors = list(self._wanted.values())
        self._store.write(change)
        self._committed = time.monotonic()


def _batches(files: list[FileRecord]) -> Iterator[list[FileRecord]]:
    """Few enough bytes that hashing them keeps no worker waiting."""
    start = size = 0
    for end, file in enumerate(files, 1):
        size += file.size
        if end - start >= _FILES_AT_ONCE or size >= _BYTES_AT_ONCE or end == len(files):
            yield files[start:end]
            start, size = end, 0
