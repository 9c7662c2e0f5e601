"""Indexes this machine's files into a server's library."""

import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import grpc
from msgspec.structs import replace

from vizir.errors import InvalidArgumentError, UnavailableError, VizirError
from vizir.indexing.extracting import CHANGED, Extraction, Task, content_of, trouble_from
from vizir.indexing.job import CancelledError, IndexJob
from vizir.indexing.job_status import Job
from vizir.indexing.machines import claim_paths
from vizir.indexing.options import IndexOptions
from vizir.indexing.report import COUNTERS, IndexReport, Problem, ProgressListener
from vizir.indexing.survey import Survey
from vizir.library.originals import check_upload_size
from vizir.media.video_formats import is_video_file
from vizir.store.records import FileRecord, StoredDescriptor, Trouble
from vizir_services.extractor.roster import NO_EXTRACTOR
from vizir_services.jobs.records import PARTS_AT_ONCE, JobOptions
from vizir_services.persistence.remote_media import CHUNK, RemoteMedia
from vizir_services.persistence.remote_store import RemoteStore
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.rpc.retrying import OUTAGE_SECONDS, PATIENCE, retried
from vizir_services.v1 import jobs_pb2 as wire
from vizir_services.v1.jobs_pb2_grpc import JobServiceStub

EXTRACTOR_SECONDS = 30.0
_WARNING_SECONDS = 3.0
_LEAD = 20_000  # Files that may wait on the server.
_DEADLINE = 600

log = logging.getLogger("vizir.jobs")


def index_remotely(
    channel: grpc.Channel,
    paths: Sequence[str],
    options: IndexOptions,
    progress: ProgressListener | None = None,
    cancel: threading.Event | None = None,
) -> IndexReport:
    """Returns when the items are committed. `options.workers` is the server's to choose."""
    store = RemoteStore(channel, OUTAGE_SECONDS)
    job = _RemoteIndexJob(channel, store, options, progress, cancel)
    machine = os.environ.get("VIZIR_MACHINE") or socket.gethostname()
    is_ours = claim_paths(store, machine, [path for path in paths if os.path.lexists(path)])
    return job.run(Survey(store, paths, is_ours))


class _RemoteIndexJob(IndexJob):
    """Counts the files that need no work, and leaves the others to a job on the server."""

    def __init__(
        self,
        channel: grpc.Channel,
        store: RemoteStore,
        options: IndexOptions,
        progress: ProgressListener | None,
        cancel: threading.Event | None,
    ) -> None:
        self._stub = JobServiceStub(channel)
        self._media = RemoteMedia(channel, OUTAGE_SECONDS)
        names = tuple(options.descriptors or ())
        self._job_options = to_message(
            JobOptions(names, None, options.retry, options.timeout, options.max_pixels, paths_recorded=True),
            wire.JobOptions,
        )
        resolved = retried(lambda: self._stub.ResolveDescriptors(self._job_options), PATIENCE)
        wanted = [from_message(descriptor, StoredDescriptor) for descriptor in resolved.descriptors]
        super().__init__(store, self._media, wanted, options, progress, cancel)
        self._id = wire.JobId(id=secrets.token_hex(6))
        self._job: Job | None = None
        self._problems: list[Problem] = []
        self._handed_over: set[str] = set()
        self._files: list[FileRecord] = []
        self._uploads: list[bytes] = []
        self._sent = 0
        self._served = time.monotonic()
        self._has_warned = False

    def _extract(self, batches: Iterator[list[FileRecord]]) -> None:
        try:
            for files in batches:
                self._hand_over(files)
                if self._job and self._sent - self._job.report.done > _LEAD:
                    self._follow(self._heed, until=lambda job: self._sent - job.report.done <= _LEAD)
            if self._job:
                self._commit()
                self._send(more_to_come=False)
                self._follow(self._heed)
        except UnavailableError:
            with suppress(VizirError):  # So that the job can finish what it has, without us.
                self._stub.AddFiles(wire.AddFilesRequest(id=self._id.id), timeout=2)
            raise
        except BaseException:
            if self._job:
                with suppress(VizirError):
                    self._stub.CancelJob(self._id)
                    self._follow(lambda: None)
            raise

    def _hand_over(self, files: list[FileRecord]) -> None:
        self._files += [file for file in files if file.item in self._handed_over]
        tasks = list(self._ledger.tasks([file for file in files if file.item not in self._handed_over]))
        if tasks:
            self._commit()  # No item may be found without its path.
        lacking = set(self._media.lacking([task.id for task in tasks], {t.id: t.path for t in tasks}))
        for task in tasks:
            if task.id not in lacking or self._upload(task):
                self._handed_over.add(task.id)
                self._files += self._ledger.hand_over(task.id)
            if sum(map(len, self._uploads)) >= CHUNK:
                self._send()
            self._tick()
        if self._files:
            self._commit()
            self._send()

    def _upload(self, task: Task) -> bool:
        try:
            check_upload_size(task.size)
        except InvalidArgumentError as error:
            reason = f"{error} Put the file within the server's roots."
            self._ledger.accept(Extraction(task.id, troubles=[Trouble("skipped", "read", reason)]))
            return False
        try:
            if is_video_file(task.path):
                return self._upload_video(task)
            content = content_of(task)
        except UnavailableError:
            raise
        except VizirError as error:
            self._ledger.accept(Extraction(task.id, troubles=[trouble_from(error, "read")]))
            return False
        if len(content) > CHUNK:
            self._media.upload(content)
        else:
            self._uploads.append(content)
        return True

    def _upload_video(self, task: Task) -> bool:
        try:
            if self._media.upload(task.path) == task.id:
                return True
            reason = CHANGED
        except InvalidArgumentError:  # The server hashes what arrives.
            reason = CHANGED
        except OSError as error:
            reason = f"cannot be read: {error.strerror}"
        self._ledger.accept(Extraction(task.id, troubles=[Trouble("failed", "read", reason)]))
        return False

    def _send(self, more_to_come: bool = True) -> None:
        if not self._job:
            start = wire.StartJobRequest(id=self._id.id, options=self._job_options, more_to_come=True)
            self._job = from_message(retried(lambda: self._stub.StartJob(start), OUTAGE_SECONDS), Job)
            self._served = time.monotonic()
        while True:
            some, self._files = self._files[:PARTS_AT_ONCE], self._files[PARTS_AT_ONCE:]
            files = [
                wire.JobFile(path=os.fsencode(f.path), size=f.size, modified=f.modified, media=f.item or "")
                for f in some
            ]
            request = wire.AddFilesRequest(
                id=self._id.id,
                files=files,
                uploads=self._uploads,
                offset=self._sent,
                more_to_come=more_to_come,
            )
            call = partial(self._stub.AddFiles, request, timeout=_DEADLINE)
            self._job = from_message(retried(call, OUTAGE_SECONDS), Job)
            self._sent, self._uploads = self._sent + len(some), []
            self._heed()
            if not self._files:
                return

    def _follow(self, on_news: Callable[[], None], until: Callable[[Job], bool] = lambda _: False) -> None:
        """Watches the job until it ends, through restarts of the server."""
        heard = time.monotonic()
        while True:
            self._problems, is_news = [], False
            try:
                for progress in self._stub.WatchJob(self._id, timeout=_DEADLINE):
                    self._job, heard = from_message(progress.job, Job), time.monotonic()
                    self._problems += [from_message(problem, Problem) for problem in progress.problems]
                    is_news = True
                    on_news()
                    is_news = False
                    if until(self._job):
                        return
                return
            except UnavailableError:
                if is_news or time.monotonic() - heard > OUTAGE_SECONDS:
                    raise
                if self._cancel and self._cancel.is_set():
                    raise CancelledError from None
                time.sleep(0.1)

    def _heed(self) -> None:
        assert self._job
        if self._job.state == "failed":
            raise VizirError(f"Job {self._job.id} failed: {self._job.error}")
        if self._job.state == "cancelled":
            raise CancelledError
        if not self._job.lacks_extractor:
            self._served = time.monotonic()
        elif (waited := time.monotonic() - self._served) > EXTRACTOR_SECONDS:
            raise UnavailableError(
                f"{NO_EXTRACTOR}. Job {self._job.id} then goes on with the files that it has."
            )
        elif waited > _WARNING_SECONDS and not self._has_warned:
            self._has_warned = True
            log.warning(NO_EXTRACTOR)
        self._tick()

    def _report(self) -> IndexReport:
        own = self._ledger.report
        theirs = self._job.report if self._job else IndexReport()
        sums = {name: getattr(own, name) + getattr(theirs, name) for name in (*COUNTERS, "done")}
        return replace(own, **sums, problems=own.problems + self._problems)
