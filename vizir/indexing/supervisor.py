"""Spreads tasks over worker processes, and blames each crash or hang on one step of one file."""

import threading
import weakref
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from vizir.descriptors.catalogue import find_descriptor, identity
from vizir.errors import VizirError
from vizir.indexing.extracting import WHOLE_BATCH, Extraction, Joiner, Task, extract
from vizir.indexing.worker_process import IDLE_SECONDS, Sieve, Work, WorkerLostError, WorkerProcess
from vizir.store.records import Trouble

_TASKS_AT_ONCE = 8
_BYTES_AT_ONCE = 2**21
_LOSSES_IN_A_ROW = 5  # After these, a descriptor rests until the next job.
_FALSE_STARTS = 3
_TICK_SECONDS = 0.25


class WorkerPool:
    """Workers start when needed, serve later jobs too, and end by themselves when idle."""

    def __init__(self, idle_seconds: int = IDLE_SECONDS) -> None:
        """With 0, workers stay until the pool is closed."""
        self._idle_seconds = idle_seconds
        self._idle: list[WorkerProcess] = []
        self.close = weakref.finalize(self, _close_all, self._idle)

    def take(self) -> WorkerProcess:
        with suppress(IndexError):  # Other jobs take from the same list.
            while (worker := self._idle.pop()).has_ended:
                worker.close()
            return worker
        return WorkerProcess(self._idle_seconds)

    def give_back(self, worker: WorkerProcess) -> None:
        self._idle.append(worker)

    def extract(self, tasks: Iterable[Task], workers: int, timeout: float) -> Generator[list[Extraction]]:
        """Yields what is ready, or nothing, several times a second. Closing it stops the work."""
        supervisor = Supervisor(self, timeout)
        running: set[Future[list[Extraction]]] = set()

        def collect(until_fewer_than: int) -> Iterator[list[Extraction]]:
            while len(running) >= until_fewer_than:
                finished = wait(running, _TICK_SECONDS, FIRST_COMPLETED).done
                running.difference_update(finished)
                yield [extraction for future in finished for extraction in future.result()]

        with ThreadPoolExecutor(workers, "vizir-supervisor") as threads:
            try:
                for bundle in bundles(tasks):
                    running.add(threads.submit(supervisor.extract, bundle))
                    yield from collect(2 * workers)
                yield from collect(1)
            finally:
                supervisor.stop()


class Supervisor:
    """Serves one job, from several threads."""

    def __init__(self, pool: WorkerPool, timeout: float) -> None:
        self._pool = pool
        self._timeout = timeout
        self._busy: set[WorkerProcess] = set()
        self._lock = threading.Lock()
        self._stopped = False
        self._losses: Counter[str] = Counter()

    def extract(self, tasks: Sequence[Task]) -> list[Extraction]:
        """One extraction for each task, whatever its decoder or plugins do."""
        left = list(tasks)
        finished: list[Extraction] = []
        troubles: defaultdict[str, list[Trouble]] = defaultdict(list)
        false_starts = 0

        def do_without(position: int, spelling: str, trouble: Trouble) -> None:
            task = left[position]
            troubles[task.id].append(replace(trouble, stage=identity(find_descriptor(spelling))))
            left[position] = replace(task, descriptors=tuple(s for s in task.descriptors if s != spelling))

        while left and not self._stopped:
            for position, task in enumerate(left):
                for spelling in task.descriptors:
                    if self._losses[spelling] >= _LOSSES_IN_A_ROW:
                        reason = f"not tried, after it crashed or hung on {_LOSSES_IN_A_ROW} files in a row"
                        do_without(position, spelling, Trouble("skipped", "", reason))
            try:
                finished += self._attempt(left)
                break
            except WorkerLostError as loss:
                if loss.position is None:
                    if (false_starts := false_starts + 1) > _FALSE_STARTS:
                        raise VizirError(f"Cannot start a worker process: {loss}.") from None
                elif loss.position == WHOLE_BATCH:
                    finished += [extraction for task in left for extraction in self.extract([task])]
                    break
                elif loss.spelling is None:
                    finished.append(
                        Extraction(
                            left.pop(loss.position).id, troubles=[Trouble("failed", "decode", str(loss))]
                        )
                    )
                else:
                    if any(loss.spelling in task.descriptors for task in left[: loss.position]):
                        self._losses[loss.spelling] = 0  # It got through an earlier file of this bundle.
                    self._losses[loss.spelling] += 1
                    do_without(loss.position, loss.spelling, Trouble("failed", "", str(loss)))
        for extraction in finished:
            extraction.troubles += troubles[extraction.id]
        return finished

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for worker in self._busy:
                worker.kill()

    def run[Result](
        self, work: Work[Result], spellings: list[str], sieve: Sieve[Result] = iter
    ) -> list[Result]:
        """One attempt, which may raise `WorkerLostError`. After `stop` it gives nothing."""
        with self._lock:
            if self._stopped:
                return []
            self._busy.add(worker := self._pool.take())
        try:
            results = worker.run(work, spellings, self._timeout, sieve)
        finally:
            with self._lock:
                self._busy.discard(worker)
        self._pool.give_back(worker)
        return results

    def _attempt(self, tasks: list[Task]) -> list[Extraction]:
        spellings = sorted({spelling for task in tasks for spelling in task.descriptors})
        extractions = self.run(partial(extract, tasks), spellings, Joiner().join)
        for task, extraction in zip(tasks, extractions, strict=False):
            for spelling in task.descriptors if extraction.item else ():
                self._losses[spelling] = 0
        return extractions


def bundles(tasks: Iterable[Task], enough: int = _TASKS_AT_ONCE) -> Iterator[list[Task]]:
    """Small files travel together, which saves messages and fills the batches of descriptors."""
    bundle: list[Task] = []
    for task in tasks:
        bundle.append(task)
        batch_size = max(find_descriptor(spelling).batch_size for spelling in task.descriptors)
        is_full = len(bundle) >= enough or sum(task.size for task in bundle) >= _BYTES_AT_ONCE
        if is_full and len(bundle) >= batch_size:
            yield bundle
            bundle = []
    if bundle:
        yield bundle


def _close_all(workers: list[WorkerProcess]) -> None:
    while workers:
        workers.pop().close()
