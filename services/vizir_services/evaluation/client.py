"""Evaluations through a server."""

from collections.abc import Iterator

import grpc

from vizir import errors
from vizir.evaluation.records import Evaluation, EvaluationOptions
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.v1 import evaluation_pb2 as pb
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.evaluation_pb2_grpc import EvaluationServiceStub


def evaluating_remotely(channel: grpc.Channel, options: EvaluationOptions) -> Iterator[Evaluation]:
    """The evaluation at every change. The last one is done."""
    stub = EvaluationServiceStub(channel)
    started = stub.StartEvaluation(to_message(options, pb.EvaluationOptions))
    for message in stub.WatchEvaluation(pb.EvaluationId(id=started.id)):
        evaluation = from_message(message, Evaluation)
        if evaluation.state == "failed":
            kinds = {name: kind for name, kind in vars(errors).items() if isinstance(kind, type)}
            raise kinds.get(evaluation.error_class, errors.VizirError)(evaluation.error)
        yield evaluation


def remote_evaluations(channel: grpc.Channel) -> list[Evaluation]:
    messages = EvaluationServiceStub(channel).ListEvaluations(Empty())
    return [from_message(message, Evaluation) for message in messages]
