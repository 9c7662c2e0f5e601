"""One job while it runs. Nothing here is a record: a new run rebuilds it all from the store."""

import logging
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from vizir.errors import InvalidArgumentError, NotFoundError, UnavailableError, VizirError
from vizir.indexing.extracting import Extraction, Joiner, Task
from vizir.indexing.job_status import Job, JobState
from vizir.indexing.ledger import Ledger
from vizir.indexing.report import Problem
from vizir.indexing.supervisor import bundles
from vizir.store.interface import Store
from vizir.store.records import Change, Document, FileRecord, Trouble
from vizir.store.video_parts import MARK_DESCRIPTORS
from vizir_services.jobs import records
from vizir_services.jobs.queues import Queue
from vizir_services.jobs.records import FILES, PROBLEMS, JobFile, JobRecord, Page, Problems
from vizir_services.v1.extractor_pb2 import Bundle

LONE_TRIES = 3
_TASKS_AT_ONCE = 32
_BUNDLES_A_WORKER = 2  # A job's share of the queue, which is all that a later job waits behind.
_RETRY_SECONDS = 0.5
_ABANDONED_SECONDS = 3600

log = logging.getLogger(__name__)


@dataclass
class _Parcel:
    tasks: dict[str, Task]
    alone: bool = False
    claims: int = 0
    is_queued: bool = False
    joiner: Joiner = field(default_factory=Joiner)


class Run:
    def __init__(
        self, store: Store, queue: Queue, record: JobRecord, pages: list[Page], on_end: Callable[[], None]
    ) -> None:
        self.record = record
        self.name = f"{record.job.id}/{secrets.token_hex(6)}"  # Bundles of earlier runs are not this one's.
        self._store = store
        self._queue = queue
        self._on_end = on_end
        self._ledger = Ledger(store, record.wanted, record.options.for_indexing())
        self._pages = deque(pages)
        self._total = sum(len(page.files) for page in pages)
        self._ready: deque[_Parcel] = deque()
        self._out: dict[str, _Parcel] = {}
        self._lock = threading.RLock()
        self._due = threading.Event()
        self._stopping = False
        self._active = time.monotonic()
        self._committed = replace(self._ledger.report, problems=[]), 0
        self.ended = threading.Event()
        self._thread = threading.Thread(target=self._go, name="vizir-job", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """The job stays a running one in the store."""
        self._stopping = True
        self._due.set()
        self._thread.join(5)

    def status(self) -> Job:
        job = self.record.job
        if job.state != "running":
            return job
        report = replace(self._committed[0], total=self._total)
        return replace(job, report=report, lacks_extractor=bool(self._out) and not self._queue.workers())

    def problems(self, start: int) -> list[Problem]:
        return self._ledger.report.problems[start : self._committed[1]]

    def add(self, files: Sequence[JobFile], offset: int | None, more_to_come: bool) -> None:
        with self._lock:
            if offset is not None and offset > self._total:
                raise InvalidArgumentError(
                    f"The job has {self._total} files, so the offset cannot be {offset}."
                )
            files = files if offset is None else files[self._total - offset :]
            if self.ended.is_set() or not (files or self.record.job.open):
                return
            if not self.record.job.open:
                raise InvalidArgumentError("The job takes no more files.")
            pages, documents, total = [], [], self._total
            for some in records.in_parts(files):
                pages.append(Page(some, self._ledger.shortfalls([file.media for file in some])))
                documents.append(records.part_document(self.record.job.id, FILES, total, pages[-1]))
                total += len(some)
            placed = [] if self.record.options.paths_recorded else records.placed(self._store, files)
            self._store.write(Change(files=placed, documents=documents))
            self._pages += pages
            self._total, self._active = total, time.monotonic()
            if not more_to_come:
                self._save(replace(self.record.job, open=False))
        self._due.set()

    def claim(self, id: str) -> list[Task]:
        """A second claim means that the first one's extractor was lost, perhaps to one of these files."""
        with self._lock:
            parcel = self._parcel(id)
            parcel.claims += 1
            tasks = list(parcel.tasks.values())
            if parcel.claims <= (LONE_TRIES if parcel.alone else 1):
                return tasks
            if parcel.alone:
                trouble = Trouble("failed", "decode", f"it ended its extractor {LONE_TRIES} times")
                self.accept(id, [Extraction(task.id, troubles=[trouble]) for task in tasks])
            else:
                del self._out[id]
                self._ready.extendleft(_Parcel({task.id: task}, alone=True) for task in reversed(tasks))
                self._due.set()
            raise NotFoundError("The bundle was withdrawn.")

    def unclaim(self, id: str) -> None:
        """The files never reached an extractor, so they are not under suspicion."""
        with self._lock:
            self._parcel(id).claims -= 1

    def accept(self, id: str, extractions: Sequence[Extraction]) -> None:
        with self._lock:
            parcel = self._parcel(id)
            made = {key for extraction in extractions if extraction.item for key in extraction.item.rows}
            if foreign := made - {stored.identity for stored in (*self.record.wanted, *MARK_DESCRIPTORS)}:
                self.end("failed", f"An extractor has another version of a descriptor: {min(foreign)}.")
                return
            for extraction in parcel.joiner.join(extractions):
                if parcel.tasks.pop(extraction.id, None) is not None:
                    self._ledger.accept(extraction)
            try:
                self._commit()
            finally:
                if not parcel.tasks:
                    del self._out[id]  # What was not written stays in the ledger.
                self._due.set()

    def queued(self) -> set[str]:
        with self._lock:
            return {id for id, parcel in self._out.items() if parcel.is_queued}

    def queue_again(self, ids: set[str]) -> None:
        with self._lock:
            for id in ids & self._out.keys():
                self._out[id].is_queued = False
        self._due.set()

    def end(self, state: JobState, error: str = "") -> None:
        with self._lock:
            if self.ended.is_set():
                return
            job = self.record.job
            if state != "failed":
                self._commit()
            if state == "done" and not self.record.options.paths_recorded:
                records.retire_earlier_content(self._store, job.id)
            documents = {d.name: d for d in records.deletions(self._store, job.id, PROBLEMS)}
            for position, some in enumerate(records.in_parts(self.problems(0))):
                document = records.part_document(job.id, PROBLEMS, position, Problems(some))
                documents[document.name] = document
            self._write(list(documents.values()))
            report = replace(self._committed[0], total=self._total, cancelled=state == "cancelled")
            self._save(Job(job.id, state, job.started, report, error=error[:1000]))
            self._out.clear()
            self.ended.set()
        self._due.set()
        self._queue.abandon(self.name)

    def _go(self) -> None:
        failure = ""
        while not (self._stopping or self.ended.is_set()):
            self._due.clear()
            try:
                if failure:
                    self.end("failed", failure)
                else:
                    self._advance()
            except UnavailableError as error:
                log.warning("Job %s waits: %s", self.record.job.id, error)
                time.sleep(_RETRY_SECONDS)
            except Exception as error:
                log.error(
                    "Job %s fails: %s", self.record.job.id, error, exc_info=not isinstance(error, VizirError)
                )
                if failure:  # The store will not even take that.
                    self.record = replace(
                        self.record, job=replace(self.status(), state="failed", error=failure)
                    )
                    self.ended.set()
                failure = str(error) or type(error).__name__
                continue
            self._due.wait(_RETRY_SECONDS)
        if self.ended.is_set():
            with suppress(VizirError):
                self._on_end()

    def _advance(self) -> None:
        window = _BUNDLES_A_WORKER * max(1, self._queue.workers())
        with self._lock:
            if self.ended.is_set():
                return
            while len(self._out) < window and (self._ready or self._pages) and not self._stopping:
                if self._ready:
                    self._out[f"{self.name}/{secrets.token_hex(6)}"] = self._ready.popleft()
                else:
                    self._open_page()
                    if not self._ready:  # Let others at the lock during a long stretch of known files.
                        self._due.set()
                        break
            self._commit()
            if self._out or self._ready or self._pages:
                self._active = time.monotonic()
            elif not self.record.job.open:
                self.end("done")
            elif time.monotonic() - self._active > _ABANDONED_SECONDS:
                self.end("cancelled")
            unsent = [
                (parcel, Bundle(id=id, job=self.name, media=list(parcel.tasks), alone=parcel.alone))
                for id, parcel in self._out.items()
                if not parcel.is_queued
            ]
        for parcel, bundle in unsent:
            self._queue.put(bundle)
            parcel.is_queued = True

    def _open_page(self) -> None:
        page = self._pages[0]
        files = [FileRecord("", file.path, file.size, file.modified, file.media) for file in page.files]
        tasks = list(self._ledger.tasks(files, page.shortfalls))
        self._pages.popleft()
        # A few files are spread over the workers too.
        enough = min(_TASKS_AT_ONCE, max(4, len(tasks) // max(1, self._queue.workers())))
        self._ready += (_Parcel({task.id: task for task in some}) for some in bundles(tasks, enough))

    def _parcel(self, id: str) -> _Parcel:
        if id not in self._out:
            raise NotFoundError("The bundle is no longer wanted.")
        return self._out[id]

    def _commit(self) -> None:
        self._ledger.change.files.clear()  # Paths were recorded when they came, under their roots.
        self._ledger.commit()
        report = self._ledger.report
        self._committed = replace(report, problems=[]), len(report.problems)

    def _save(self, job: Job) -> None:
        record = replace(self.record, job=job)
        self._write([record.document()])
        self.record = record

    def _write(self, documents: list[Document]) -> None:
        self._store.write(Change(documents=documents))
