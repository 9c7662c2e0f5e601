"""Evaluations and their kin in the background, for callers who poll."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from vizir.errors import NotFoundError, UnavailableError, VizirError
from vizir.evaluation.assessment import AbandonedError, Assessment
from vizir_gateway.http import limits

Work = Callable[..., Assessment]  # It takes `progress`, as `Library.evaluate` does.
State = Literal["queued", "running", "done", "failed", "cancelled"]
_JOBS_KEPT = 100
_LOOKS_EVERY = 0.1  # Seconds between looks at whether a waiting job was cancelled.


class AssessmentJob(Struct, frozen=True):
    """`done` is the share of the work that is behind it. At the end, `result` is the stored result's id."""

    id: str
    kind: str
    state: State = "queued"
    done: float = 0
    result: str | None = None
    error: str = ""


class _Run(threading.Thread):
    """Work can be stopped only between its steps, so the job may end before its thread does."""

    def __init__(self, kind: str, work: Work, turn: threading.Semaphore) -> None:
        super().__init__(name=kind, daemon=True)
        self.job = AssessmentJob(secrets.token_hex(8), kind)
        self.ended = threading.Event()
        self.failure: VizirError | None = None
        self._stop: type[Exception] = AbandonedError
        self._work = work
        self._turn = turn
        self._lock = threading.Lock()

    def run(self) -> None:
        while not self._turn.acquire(timeout=_LOOKS_EVERY):
            if self.ended.is_set():
                return
        try:
            if not self.ended.is_set():
                self._change("running")
                self._change("done", done=1, result=self._work(progress=self._note).id)
        except VizirError as error:
            self._fail(error)
        except Exception:
            if not self.ended.is_set():
                logging.getLogger(__name__).exception("The %s has failed", self.job.kind)
                self._fail(VizirError(f"The {self.job.kind} failed. See the server's log."))
        finally:
            self._turn.release()
            del self._work  # It may hold a large ground truth.

    def cancel(self) -> None:
        self._change("cancelled")

    def leave(self) -> None:
        """A remote library goes on with the work."""
        if not self.ended.is_set():
            self._stop = UnavailableError
        self.cancel()

    def _note(self, assessment: Assessment) -> None:
        if self.ended.is_set():
            raise self._stop()
        self._change("queued" if assessment.state == "queued" else "running", done=assessment.done)

    def _fail(self, error: VizirError) -> None:
        self.failure = error.with_traceback(None)  # Its frames hold the rows.
        self._change("failed", error=str(error))

    def _change(self, state: State, **fields: object) -> None:
        with self._lock:
            if not self.ended.is_set():
                self.job = replace(self.job, state=state, **fields)
            if state not in ("queued", "running"):
                self.ended.set()


class AssessmentJobs:
    def __init__(self) -> None:
        self._runs: dict[str, _Run] = {}
        self._turn = threading.Semaphore(limits.MOST_RUNNING_ASSESSMENTS)
        self._reports = threading.Semaphore(limits.MOST_REPORTS)
        self._lock = threading.Lock()

    def start(self, kind: str, work: Work) -> AssessmentJob:
        return self._start(kind, work).job

    def carry_out(self, kind: str, work: Work, stopping: threading.Event) -> str:
        """Waits for the job, and gives the id of its result."""
        run = self._start(kind, work)
        while not run.ended.wait(_LOOKS_EVERY):
            if stopping.is_set():
                raise UnavailableError("The server is stopping.")
        if run.job.result is None:
            raise run.failure or UnavailableError(f"The {kind} was cancelled.")
        return run.job.result

    def all(self) -> list[AssessmentJob]:
        with self._lock:
            return [run.job for run in reversed(self._runs.values())]

    def get(self, id: str) -> AssessmentJob:
        return self._run(id).job

    def cancel(self, id: str) -> AssessmentJob:
        run = self._run(id)
        run.cancel()
        return run.job

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Plots take seconds and are drawn one by one, so those who wait could hold every request thread."""
        if not self._reports.acquire(blocking=False):
            raise UnavailableError(f"{limits.MOST_REPORTS} reports are being drawn. Try again soon.")
        try:
            yield
        finally:
            self._reports.release()

    def close(self) -> None:
        """It does not wait out a long step: nothing is stored before the end."""
        runs, deadline = list(self._runs.values()), time.monotonic() + limits.GRACE
        for run in runs:
            run.leave()
        for run in runs:
            run.join(max(0, deadline - time.monotonic()))

    def _run(self, id: str) -> _Run:
        if run := self._runs.get(id):
            return run
        raise NotFoundError(f"This server has no job {id!r:.80}. It forgets them when it restarts.")

    def _start(self, kind: str, work: Work) -> _Run:
        with self._lock:
            ended = [id for id, other in self._runs.items() if not other.is_alive()]
            if len(self._runs) - len(ended) >= limits.MOST_OPEN_ASSESSMENTS:
                raise UnavailableError(
                    f"{limits.MOST_OPEN_ASSESSMENTS} assessments are running or waiting. Wait for one to end."
                )
            for id in ended[:-_JOBS_KEPT]:
                del self._runs[id]
            run = _Run(kind, work, self._turn)
            self._runs[run.job.id] = run
            run.start()
        return run
