"""Where evaluations wait for their turn: on JetStream, or in this process."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from vizir.errors import VizirError
from vizir_services.bus import Bus
from vizir_services.evaluation.runner import Enqueue, Runner
from vizir_services.jobs.work_queue import WorkQueue
from vizir_services.repeating import repeating
from vizir_services.v1.evaluation_pb2 import EvaluationId

_REQUEUED_EVERY = 5.0  # Seconds.


def evaluation_queue(bus: Bus) -> WorkQueue[EvaluationId]:
    return WorkQueue(bus, "evaluations", EvaluationId)


@contextmanager
def working_from_nats(runner: Runner, bus: Bus) -> Iterator[Enqueue]:
    queue = evaluation_queue(bus)

    def requeue_lost() -> None:
        with suppress(VizirError):
            if not queue.backlog():
                runner.requeue(queue.put)

    with queue.serving(runner.run, threads=1), repeating(requeue_lost, _REQUEUED_EVERY):
        try:
            yield queue.put
        finally:
            runner.stop()


@contextmanager
def working_locally(runner: Runner) -> Iterator[Enqueue]:
    with ThreadPoolExecutor(1, "evaluation") as thread:

        def enqueue(job: EvaluationId) -> None:
            thread.submit(runner.run, job)

        try:
            runner.requeue(enqueue)
            yield enqueue
        finally:
            runner.stop()
