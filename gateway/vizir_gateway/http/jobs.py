"""Indexing in the background, for callers who poll."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vizir.errors import InvalidArgumentError, UnavailableError, VizirError
from vizir.indexing.job_status import Job, JobState, unknown_job
from vizir.indexing.report import IndexReport
from vizir.library.interface import Library
from vizir_gateway.http import limits

_JOBS_KEPT = 100
_PROBLEMS_SHOWN = 1000


class FolderJob(Struct, frozen=True):
    """`path` is empty for a job that another client of a remote library started."""

    id: str
    path: str
    state: JobState
    started: float
    report: IndexReport
    error: str = ""

    @classmethod
    def of(cls, job: Job) -> FolderJob:
        return cls(job.id, "", job.state, job.started, job.report, job.error)


class _Run(threading.Thread):
    def __init__(self, path: str, index: Callable[..., IndexReport]) -> None:
        super().__init__(name="indexing", daemon=True)
        self.job = FolderJob(secrets.token_hex(8), path, "running", time.time(), IndexReport())
        self.cancel = threading.Event()
        self.index = index

    def run(self) -> None:
        try:
            report = self.index(progress=self._note, cancel=self.cancel)
            self._note(report, "cancelled" if report.cancelled else "done")
        except VizirError as error:
            self.job = replace(self.job, state="failed", error=str(error))
        except Exception:
            logging.getLogger(__name__).exception("Indexing failed")
            self.job = replace(self.job, state="failed", error="Indexing failed. See the server's log.")

    def _note(self, report: IndexReport, state: JobState = "running") -> None:
        report = replace(report, problems=report.problems[:_PROBLEMS_SHOWN])
        self.job = replace(self.job, state=state, report=report)


class Jobs:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._runs: dict[str, _Run] = {}
        self._lock = threading.Lock()

    def start(self, path: str, **options: Any) -> FolderJob:
        return self._start(_Run(path, lambda **hooks: self._library.index(path, **options, **hooks)))

    def started_here(self) -> list[FolderJob]:
        with self._lock:
            return [run.job for run in reversed(self._runs.values())]

    def of_the_library(self) -> list[FolderJob]:
        return list(map(FolderJob.of, self._library.jobs()))

    def get(self, id: str) -> FolderJob:
        if run := self._runs.get(id):
            return run.job
        for job in self.of_the_library():
            if job.id == id:
                return job
        raise unknown_job(id)

    def cancel(self, id: str) -> FolderJob:
        if run := self._runs.get(id):
            run.cancel.set()
            return run.job
        return FolderJob.of(self._library.cancel_job(id))

    def resume(self, id: str) -> FolderJob:
        if not (run := self._runs.get(id)):
            return FolderJob.of(self._library.resume_job(id))
        if run.job.state not in ("cancelled", "failed"):
            raise InvalidArgumentError(f"That job is {run.job.state}, so it cannot be resumed.")
        return self._start(_Run(run.job.path, run.index))

    def close(self) -> None:
        """What the jobs did so far is kept."""
        runs = list(self._runs.values())
        for run in runs:
            run.cancel.set()
        for run in runs:
            run.join()

    def _start(self, run: _Run) -> FolderJob:
        with self._lock:
            ended = [id for id, other in self._runs.items() if other.job.state != "running"]
            if len(self._runs) - len(ended) >= limits.MOST_RUNNING_JOBS:
                raise UnavailableError(f"{limits.MOST_RUNNING_JOBS} jobs are running. Wait for one to end.")
            for id in ended[:-_JOBS_KEPT]:
                del self._runs[id]
            self._runs[run.job.id] = run
            run.start()
        return run.job
