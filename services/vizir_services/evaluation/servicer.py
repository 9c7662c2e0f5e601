"""EvaluationService. It needs only the store and the queue, so every peer offers it too."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from types import SimpleNamespace
from typing import Any, cast

import grpc
from google.protobuf.message import Message
from msgspec.structs import replace

from vizir.errors import UnavailableError
from vizir.evaluation.assessment import Assessment, save_assessment, stored_assessment, stored_assessments
from vizir.library.stored import StoredLibrary
from vizir.store.interface import Store
from vizir_services.evaluation.kinds import KINDS, NO_EVALUATION
from vizir_services.evaluation.queues import working_locally
from vizir_services.evaluation.runner import Enqueue, Runner, assessment_named, every_assessment
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.rpc.server import Server
from vizir_services.v1 import evaluation_pb2 as pb
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.evaluation_pb2_grpc import (
    EvaluationServiceServicer,
    add_EvaluationServiceServicer_to_server,
)

_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 0.2  # Seconds between looks. Small jobs end within the first.
_PATIENCE = 30


def add_evaluation(server: Server, store: Store, enqueue: Enqueue) -> None:
    calls: dict[str, Any] = {"CancelAssessment": partial(_cancel, store)}
    for kind, wire in KINDS.items():
        own, name = _Calls(kind, store, enqueue), kind.__name__
        calls |= {f"Start{name}": own.start, f"Watch{name}": own.watch, f"Get{name}": own.get}
        calls[wire.listing] = own.listing
    servicer = cast(EvaluationServiceServicer, SimpleNamespace(**calls))
    add_EvaluationServiceServicer_to_server(servicer, server.grpc)


@contextmanager
def local_evaluation(server: Server, store: Store, library: StoredLibrary) -> Iterator[None]:
    """Adds the service, and runs its jobs on a thread."""
    with working_locally(Runner(store, library)) as enqueue:
        add_evaluation(server, store, enqueue)
        yield


def _cancel(store: Store, request: pb.EvaluationId, context: grpc.ServicerContext) -> Empty:
    if (found := assessment_named(store, request.id)) and not found.has_ended:
        save_assessment(store, replace(found, state="failed", error=f"The {found.kind} was cancelled."))
    return Empty()


class _Calls:
    """Those of one kind of assessment."""

    def __init__(self, kind: type[Assessment], store: Store, enqueue: Enqueue) -> None:
        self._kind = kind
        self._wire = KINDS[kind]
        self._store = store
        self._enqueue = enqueue

    def start(self, request: Message, context: grpc.ServicerContext) -> Message:
        assessment = self._kind.new(from_message(request, self._wire.options))
        save_assessment(self._store, assessment)
        with suppress(UnavailableError):  # A worker queues it from the store once NATS is back.
            self._enqueue(pb.EvaluationId(id=assessment.id))
        return self._message(assessment)

    def watch(self, request: pb.EvaluationId, context: grpc.ServicerContext) -> Iterator[Message]:
        sent, pause, give_up_at = None, _FIRST_PAUSE, time.monotonic() + _PATIENCE
        while context.is_active():
            if (assessment := stored_assessment(self._store, self._kind, request.id)) != sent:
                yield self._message(sent := assessment)
            if assessment.has_ended:
                return
            if assessment.state == "queued" and time.monotonic() > give_up_at:
                if not any(other.state == "running" for other in every_assessment(self._store)):
                    raise UnavailableError(NO_EVALUATION)
                give_up_at = time.monotonic() + _PATIENCE
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def get(self, request: pb.EvaluationId, context: grpc.ServicerContext) -> Message:
        return self._message(stored_assessment(self._store, self._kind, request.id))

    def listing(self, request: Empty, context: grpc.ServicerContext) -> Iterator[Message]:
        return map(self._message, stored_assessments(self._store, self._kind))

    def _message(self, assessment: Assessment) -> Message:
        message: Message = to_message(assessment, self._wire.message)
        return message
