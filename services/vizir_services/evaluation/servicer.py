"""EvaluationService. It needs only the store and the queue, so every peer offers it too."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import grpc

from vizir.errors import UnavailableError
from vizir.evaluation.records import (
    Evaluation,
    EvaluationOptions,
    save_evaluation,
    stored_evaluation,
    stored_evaluations,
)
from vizir.library.interface import Library
from vizir.store.interface import Store
from vizir_services.evaluation.queues import working_locally
from vizir_services.evaluation.runner import Enqueue, Runner
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.rpc.server import Server
from vizir_services.v1 import evaluation_pb2 as pb
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.evaluation_pb2_grpc import (
    EvaluationServiceServicer,
    add_EvaluationServiceServicer_to_server,
)

_WATCHED_EVERY = 0.2  # Seconds.
_PATIENCE = 30


def add_evaluation(server: Server, store: Store, enqueue: Enqueue) -> None:
    add_EvaluationServiceServicer_to_server(_Servicer(store, enqueue), server.grpc)


@contextmanager
def local_evaluation(server: Server, store: Store, library: Library) -> Iterator[None]:
    """Adds the service, and runs its evaluations on a thread."""
    with working_locally(Runner(store, library)) as enqueue:
        add_evaluation(server, store, enqueue)
        yield


class _Servicer(EvaluationServiceServicer):
    def __init__(self, store: Store, enqueue: Enqueue) -> None:
        self._store = store
        self._enqueue = enqueue

    def StartEvaluation(self, request: pb.EvaluationOptions, context: grpc.ServicerContext) -> pb.Evaluation:
        evaluation = Evaluation.new(from_message(request, EvaluationOptions))
        save_evaluation(self._store, evaluation)
        with suppress(UnavailableError):  # A worker queues it from the store once NATS is back.
            self._enqueue(pb.EvaluationId(id=evaluation.id))
        return to_message(evaluation, pb.Evaluation)

    def WatchEvaluation(
        self, request: pb.EvaluationId, context: grpc.ServicerContext
    ) -> Iterator[pb.Evaluation]:
        sent, give_up_at = None, time.monotonic() + _PATIENCE
        while context.is_active():
            if (evaluation := stored_evaluation(self._store, request.id)) != sent:
                yield to_message(sent := evaluation, pb.Evaluation)
            if evaluation.has_ended:
                return
            if evaluation.state == "queued" and time.monotonic() > give_up_at:
                if not any(other.state == "running" for other in stored_evaluations(self._store)):
                    raise UnavailableError("No evaluation service is running. This one starts when there is.")
                give_up_at = time.monotonic() + _PATIENCE
            time.sleep(_WATCHED_EVERY)

    def GetEvaluation(self, request: pb.EvaluationId, context: grpc.ServicerContext) -> pb.Evaluation:
        return to_message(stored_evaluation(self._store, request.id), pb.Evaluation)

    def ListEvaluations(self, request: Empty, context: grpc.ServicerContext) -> Iterator[pb.Evaluation]:
        for evaluation in stored_evaluations(self._store):
            yield to_message(evaluation, pb.Evaluation)
