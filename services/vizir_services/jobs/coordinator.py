"""Starts, resumes and prunes jobs, and is the desk at which extractors get their work."""

import logging
import re
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from vizir.descriptors.stored import stored_form
from vizir.errors import InvalidArgumentError, NotFoundError, UnavailableError, VizirError
from vizir.indexing.extracting import Extraction, Task, previews
from vizir.indexing.job_status import JOB, Job, unknown_job
from vizir.indexing.report import IndexReport, Problem
from vizir.media.formats import HEAD_BYTES
from vizir.media.video_formats import is_video
from vizir.search.choosing import Holdings
from vizir.store.interface import Store
from vizir.store.records import Change, Document, StoredDescriptor, Trouble
from vizir_services.jobs import records
from vizir_services.jobs.queues import Queue
from vizir_services.jobs.records import FILES, PROBLEMS, JobFile, JobOptions, JobRecord, Page
from vizir_services.jobs.run import Run
from vizir_services.persistence.media import Media
from vizir_services.repeating import repeating
from vizir_services.v1.extractor_pb2 import Bundle

MOST_RUNNING = 64
ENDED_JOBS_KEPT = 100
_CHECK_SECONDS = 2.0
_REPORT_SECONDS = 0.25
_NOT_UPLOADED = Trouble("failed", "read", "its content was not uploaded")


class Coordinator:
    def __init__(self, store: Store, media: Media, queue: Queue) -> None:
        self._store = store
        self._media = media
        self._queue = queue
        self._lock = threading.RLock()
        self._stopping = threading.Event()
        self._runs: dict[str, Run] = {}
        self._ended: dict[str, JobRecord] = {}  # In the order in which they ended.

    @contextmanager
    def running(self) -> Iterator[None]:
        with self._queue.running(self):
            try:
                for record in sorted(records.stored_jobs(self._store), key=lambda record: record.job.started):
                    if record.job.state == "running":
                        self._run(record, self._pages(record))
                    else:
                        self._ended[record.job.id] = record
                with repeating(self._replace_lost_bundles, _CHECK_SECONDS):
                    yield
            finally:
                self._stopping.set()
                for run in list(self._runs.values()):
                    run.stop()

    def resolve(self, options: JobOptions) -> list[StoredDescriptor]:
        return list(map(stored_form, Holdings(self._store).to_index(options.for_indexing().descriptors)))

    def start(self, id: str, options: JobOptions, files: Sequence[JobFile], more_to_come: bool) -> Job:
        if not re.fullmatch(r"[A-Za-z0-9-]{0,64}", id):
            raise InvalidArgumentError("A job's id has at most 64 letters, digits or hyphens.")
        id = id or secrets.token_hex(6)
        with self._lock:
            if id not in self._runs and id not in self._ended:
                job = Job(id, "running", time.time(), IndexReport(), open=True)
                self._admit(JobRecord(job, options, self.resolve(options)), [])
        return self.add(id, files, 0, more_to_come)

    def add(self, id: str, files: Sequence[JobFile], offset: int | None, more_to_come: bool) -> Job:
        if run := self._runs.get(id):
            run.add(files, offset, more_to_come)
        return self.job(id)

    def job(self, id: str) -> Job:
        found = self._find(id)
        return found.status() if isinstance(found, Run) else found.job

    def jobs(self) -> list[Job]:
        with self._lock:
            return sorted(map(self.job, self._runs.keys() | self._ended.keys()), key=lambda job: -job.started)

    def watch(self, id: str) -> Iterator[tuple[Job, list[Problem]]]:
        found, told = self._find(id), 0
        if isinstance(found, JobRecord):
            yield found.job, records.stored_problems(self._store, id)
            return
        while not self._stopping.is_set():
            job, problems = found.status(), found.problems(told)
            told += len(problems)
            yield job, problems
            if job.state != "running":
                return
            found.ended.wait(_REPORT_SECONDS)
        raise UnavailableError("The server is stopping. The job goes on when it is back.")

    def cancel(self, id: str) -> Job:
        if run := self._runs.get(id):
            run.end("cancelled")
        return self.job(id)

    def resume(self, id: str) -> Job:
        with self._lock:
            found = self._find(id)
            record = found.record if isinstance(found, Run) else found
            if record.job.state in ("cancelled", "failed"):
                job = Job(id, "running", record.job.started, IndexReport())
                self._admit(replace(record, job=job), self._pages(record))
            return self.job(id)

    def claim(self, bundle: Bundle) -> tuple[list[Task], float]:
        run = self._run_of(bundle.id)
        claimed = run.claim(bundle.id)
        try:
            videos = [task for task in claimed if self._is_video(task)]
            contents = [(task, self._media.content(task.id)) for task in claimed if task not in videos]
            if absent := [Extraction(task.id, troubles=[_NOT_UPLOADED]) for task, c in contents if not c]:
                run.accept(bundle.id, absent)
        except VizirError:
            run.unclaim(bundle.id)
            raise
        tasks = [replace(task, content=content, size=len(content)) for task, content in contents if content]
        return tasks + videos, run.record.options.timeout

    def read_range(self, id: str, offset: int, size: int) -> bytes:
        return self._media.read_range(id, offset, size)

    def _is_video(self, task: Task) -> bool:
        return bool(head := self._media.head(task.id, HEAD_BYTES)) and is_video(task.path, head)

    def deliver(self, bundle: str, extractions: Sequence[Extraction], error: str = "") -> None:
        run = self._run_of(bundle)
        if error:
            run.end("failed", error)
            return
        for extraction in extractions:
            for id, preview in previews(extraction):
                self._media.put(id, preview)
        run.accept(bundle, extractions)

    def _find(self, id: str) -> Run | JobRecord:
        if found := self._runs.get(id) or self._ended.get(id):
            return found
        raise unknown_job(id)

    def _run_of(self, bundle: str) -> Run:
        run = self._runs.get(bundle.partition("/")[0])
        if not (run and bundle.startswith(run.name)) or self._stopping.is_set():
            raise NotFoundError("The bundle is no longer wanted.")
        return run

    def _pages(self, record: JobRecord) -> list[Page]:
        return records.stored_parts(self._store, record.job.id, FILES, Page)

    def _admit(self, record: JobRecord, pages: list[Page]) -> None:
        if sum(not run.ended.is_set() for run in self._runs.values()) >= MOST_RUNNING:
            raise UnavailableError(f"{MOST_RUNNING} jobs are running, which is the limit. Try again later.")
        self._store.write(Change(documents=[record.document()]))
        self._run(record, pages)

    def _run(self, record: JobRecord, pages: list[Page]) -> None:
        with self._lock:
            run = self._runs[record.job.id] = Run(self._store, self._queue, record, pages, self._put_away)
            self._ended.pop(record.job.id, None)
            run.start()

    def _put_away(self) -> None:
        """Forgets the files of the jobs that are done, and the oldest jobs altogether."""
        with self._lock:
            documents = []
            for id, run in list(self._runs.items()):
                if run.ended.is_set():
                    self._ended[id] = run.record
                    del self._runs[id]
                    if run.record.job.state == "done":
                        documents += records.deletions(self._store, id, FILES)
            for id in list(self._ended)[:-ENDED_JOBS_KEPT]:
                documents += [*records.deletions(self._store, id, FILES, PROBLEMS), Document(JOB, id)]
                del self._ended[id]
            self._store.write(Change(documents=documents))

    def _replace_lost_bundles(self) -> None:
        """A bundle leaves the queue only after it was delivered, so a shortfall means a loss."""
        before = [(run, run.queued()) for run in list(self._runs.values())]
        if not any(ids for _, ids in before):
            return
        with suppress(VizirError):
            held = self._queue.backlog()
            expected = [(run, ids & run.queued()) for run, ids in before]
            if held < sum(len(ids) for _, ids in expected):
                logging.getLogger(__name__).warning("The queue lost bundles, so they are put again.")
                for run, ids in expected:
                    run.queue_again(ids)
