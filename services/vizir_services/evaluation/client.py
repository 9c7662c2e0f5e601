"""Assessments through a server."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import grpc
from msgspec import Struct

from vizir import errors
from vizir.evaluation.assessment import Assessment
from vizir_services.evaluation.kinds import KINDS, NO_EVALUATION
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.rpc.retrying import OUTAGE_SECONDS
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.evaluation_pb2 import EvaluationId
from vizir_services.v1.evaluation_pb2_grpc import EvaluationServiceStub


def assessing_remotely[Kind: Assessment](
    channel: grpc.Channel, kind: type[Kind], options: Struct
) -> Iterator[Kind]:
    """The assessment at every change. The last one is done."""
    stub = EvaluationServiceStub(channel)
    started = getattr(stub, f"Start{kind.__name__}")(to_message(options, KINDS[kind].options_message))
    for message in _watching(getattr(stub, f"Watch{kind.__name__}"), started.id):
        assessment = from_message(message, kind)
        if assessment.state == "failed":
            classes = {name: found for name, found in vars(errors).items() if isinstance(found, type)}
            raise classes.get(assessment.error_class, errors.VizirError)(assessment.error)
        yield assessment


def _watching(watch: Callable[[EvaluationId], Iterator[Any]], id: str) -> Iterator[Any]:
    """The work goes on when a peer or the store is away, and so does the watch."""
    end = None
    while True:
        try:
            for message in watch(EvaluationId(id=id)):
                end = None
                yield message
            return
        except errors.UnavailableError as error:
            end = end or time.monotonic() + OUTAGE_SECONDS
            if str(error) == NO_EVALUATION or time.monotonic() >= end:
                raise
            time.sleep(0.1)


def cancel_remotely(channel: grpc.Channel, id: str) -> None:
    EvaluationServiceStub(channel).CancelAssessment(EvaluationId(id=id))


def remote_assessments[Kind: Assessment](channel: grpc.Channel, kind: type[Kind]) -> list[Kind]:
    messages = getattr(EvaluationServiceStub(channel), KINDS[kind].listing)(Empty())
    return [from_message(message, kind) for message in messages]
