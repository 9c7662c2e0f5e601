"""Assessments through a server."""

from collections.abc import Iterator

import grpc
from msgspec import Struct

from vizir import errors
from vizir.evaluation.assessment import Kind
from vizir_services.evaluation.kinds import KINDS
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.evaluation_pb2 import EvaluationId
from vizir_services.v1.evaluation_pb2_grpc import EvaluationServiceStub


def assessing_remotely(channel: grpc.Channel, kind: type[Kind], options: Struct) -> Iterator[Kind]:
    """The assessment at every change. The last one is done."""
    stub = EvaluationServiceStub(channel)
    started = getattr(stub, f"Start{kind.__name__}")(to_message(options, KINDS[kind].options_message))
    for message in getattr(stub, f"Watch{kind.__name__}")(EvaluationId(id=started.id)):
        assessment = from_message(message, kind)
        if assessment.state == "failed":
            classes = {name: found for name, found in vars(errors).items() if isinstance(found, type)}
            raise classes.get(assessment.error_class, errors.VizirError)(assessment.error)
        yield assessment


def cancel_remotely(channel: grpc.Channel, id: str) -> None:
    EvaluationServiceStub(channel).CancelAssessment(EvaluationId(id=id))


def remote_assessments(channel: grpc.Channel, kind: type[Kind]) -> list[Kind]:
    messages = getattr(EvaluationServiceStub(channel), KINDS[kind].listing)(Empty())
    return [from_message(message, kind) for message in messages]
