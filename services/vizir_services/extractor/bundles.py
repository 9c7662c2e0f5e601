"""Works through bundles of tasks, in an extractor service or in a server's own process."""

import os
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from vizir.errors import NotFoundError, StoreError, UnavailableError, VizirError
from vizir.indexing.extracting import Extraction, Task
from vizir.indexing.supervisor import Supervisor, WorkerPool
from vizir.library.interface.browsing import PIECE
from vizir.scratch import scratch_folder
from vizir_services.v1.extractor_pb2 import Bundle

_JOBS_REMEMBERED = 256


class Desk(Protocol):
    """Where the work comes from. Both calls raise `NotFoundError` for a bundle that is no longer wanted."""

    def claim(self, bundle: Bundle) -> tuple[list[Task], float]:
        """The tasks, with their content unless they are videos, and the timeout."""

    def read_range(self, id: str, offset: int, size: int) -> bytes:
        """Part of an original."""

    def deliver(self, bundle: str, extractions: Sequence[Extraction], error: str = "") -> None:
        """Committed when it returns. An error fails the job."""


class BundleWorker:
    """Threads share it."""

    def __init__(self, desk: Desk, pool: WorkerPool) -> None:
        self._desk = desk
        self._pool = pool
        self._supervisors: dict[str, Supervisor] = {}
        self._changed = threading.Condition()
        self._busy = self._loners = 0
        self._stopped = False

    def work_on(self, bundle: Bundle) -> None:
        with self._turn(bundle.alone), suppress(NotFoundError):
            tasks, timeout = self._desk.claim(bundle)
            try:
                with self._spooled(tasks) as on_disk:
                    extractions, error = self._supervisor(bundle.job, timeout).extract(on_disk), ""
            except UnavailableError:
                raise
            except OSError as failure:
                extractions, error = [], f"An extractor has no room for a video: {failure.strerror}."
            except VizirError as failure:
                extractions, error = [], str(failure)
            if self._stopped:  # What it says of the workers that were killed is not true of their files.
                raise UnavailableError("The extractor is stopping.")
            try:
                self._desk.deliver(bundle.id, extractions, error)
            except StoreError as failure:  # After more tries the files would be blamed, as for a crash.
                self._desk.deliver(bundle.id, [], str(failure))

    def abandon(self, job: str) -> None:
        with self._changed:
            if supervisor := self._supervisors.get(job):
                supervisor.stop()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            for supervisor in self._supervisors.values():
                supervisor.stop()

    @contextmanager
    def _spooled(self, tasks: list[Task]) -> Iterator[list[Task]]:
        """Videos go through temporary files, so that their length costs no memory."""
        if all(task.content is not None for task in tasks):
            yield tasks
            return
        with scratch_folder() as folder:
            yield [task if task.content is not None else self._copied(task, folder) for task in tasks]

    def _copied(self, task: Task, folder: Path) -> Task:
        path = os.path.join(tempfile.mkdtemp(dir=folder), os.path.basename(task.path))
        # A copy that is short fails as one file, when its hash is checked.
        with open(path, "wb") as file, suppress(NotFoundError):
            while piece := self._desk.read_range(task.id, file.tell(), PIECE):
                file.write(piece)
        return replace(task, path=path, size=os.path.getsize(path))

    def _supervisor(self, job: str, timeout: float) -> Supervisor:
        with self._changed:
            supervisor = self._supervisors.pop(job, None) or Supervisor(self._pool, timeout)
            self._supervisors[job] = supervisor
            if len(self._supervisors) > _JOBS_REMEMBERED:
                del self._supervisors[next(iter(self._supervisors))]
            if self._stopped:
                supervisor.stop()
            return supervisor

    @contextmanager
    def _turn(self, alone: bool) -> Iterator[None]:
        """If this process dies during a lone bundle, no other can be to blame."""
        with self._changed:
            self._loners += alone
            self._changed.wait_for(lambda: not (self._busy if alone else self._loners))
            self._busy += 1
        try:
            yield
        finally:
            with self._changed:
                self._busy -= 1
                self._loners -= alone
                self._changed.notify_all()
