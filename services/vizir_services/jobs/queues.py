"""How bundles of tasks reach whoever extracts them."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from vizir.errors import UnavailableError
from vizir.indexing.supervisor import WorkerPool
from vizir.threads import usable_cores
from vizir_services.extractor.bundles import BundleWorker, Desk
from vizir_services.extractor.roster import Roster
from vizir_services.v1.extractor_pb2 import Bundle
lazy from vizir_services.bus import Bus
lazy from vizir_services.jobs.work_queue import WorkQueue

BUNDLES = "bundles"


class Queue(ABC):
    """It may lose a bundle, or hand one out twice."""

    @abstractmethod
    def put(self, bundle: Bundle) -> None: ...

    @abstractmethod
    def backlog(self) -> int:
        """The bundles that are waiting or being worked on."""

    @abstractmethod
    def workers(self) -> int:
        """How many bundles can be worked on at once."""

    @contextmanager
    def running(self, desk: Desk) -> Iterator[None]:
        yield

    def abandon(self, job: str) -> None:  # noqa: B027
        """Stops the work in progress, where that is possible."""


class LocalQueue(Queue):
    """Extracts in worker processes of this one."""

    def __init__(self, workers: int | None = None) -> None:
        self._workers = workers or usable_cores()
        self._threads = ThreadPoolExecutor(self._workers, "vizir-bundles")
        self._held: list[Bundle] = []

    @contextmanager
    def running(self, desk: Desk) -> Iterator[None]:
        pool = WorkerPool()
        self._worker = BundleWorker(desk, pool)
        try:
            yield
        finally:
            self._worker.stop()
            self._threads.shutdown(cancel_futures=True)
            pool.close()

    def put(self, bundle: Bundle) -> None:
        self._held.append(bundle)
        self._threads.submit(self._work_on, bundle)

    def backlog(self) -> int:
        return len(self._held)

    def workers(self) -> int:
        return self._workers

    def abandon(self, job: str) -> None:
        self._worker.abandon(job)

    def _work_on(self, bundle: Bundle) -> None:
        try:
            self._worker.work_on(bundle)
        except UnavailableError:
            pass  # The coordinator finds it lost, and puts it again.
        except Exception:
            logging.getLogger(__name__).exception("A bundle was not finished, and will be tried again.")
        finally:
            self._held.remove(bundle)


class NatsQueue(Queue):
    """Leaves the work to extractor services."""

    def __init__(self, bus: Bus) -> None:
        self._queue = WorkQueue(bus, BUNDLES, Bundle)
        self._roster = Roster(bus)

    def put(self, bundle: Bundle) -> None:
        self._queue.put(bundle)

    def backlog(self) -> int:
        return self._queue.backlog()

    def workers(self) -> int:
        return sum(self._roster.workers().values())
