"""StudyService."""

from collections.abc import Iterator

import grpc

from vizir.evaluation.study.records import Score, StudyPlan
from vizir.library.interface import Library
from vizir.library.interface.studying import by_position
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.rpc.server import Server
from vizir_services.v1 import study_pb2 as pb
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.study_pb2_grpc import StudyServiceServicer, add_StudyServiceServicer_to_server


def add_study(server: Server, library: Library) -> None:
    add_StudyServiceServicer_to_server(_Servicer(library), server.grpc)


class _Servicer(StudyServiceServicer):
    def __init__(self, library: Library) -> None:
        self._library = library

    def PlanStudy(self, request: pb.StudyPlan, context: grpc.ServicerContext) -> Empty:
        plan = from_message(request, StudyPlan)
        self._library.plan_study(plan.descriptors or None, where=plan.where)
        return Empty()

    def NextTrial(self, request: pb.Participant, context: grpc.ServicerContext) -> pb.StudyTrial:
        return to_message(self._library.next_trial(request.name), pb.StudyTrial)

    def HandIn(self, request: pb.TrialScores, context: grpc.ServicerContext) -> pb.StudyReceipt:
        scores = by_position([from_message(score, Score) for score in request.scores])
        return to_message(self._library.hand_in(request.trial, scores), pb.StudyReceipt)

    def GetStudy(self, request: Empty, context: grpc.ServicerContext) -> pb.Study:
        return to_message(self._library.study(), pb.Study)

    def ListJudgements(self, request: Empty, context: grpc.ServicerContext) -> Iterator[pb.Judgement]:
        return (to_message(judgement, pb.Judgement) for judgement in self._library.judgements())

    def ForgetJudgements(self, request: pb.ForgetRequest, context: grpc.ServicerContext) -> pb.Forgotten:
        participant = request.participant if request.HasField("participant") else None
        return pb.Forgotten(
            judgements=self._library.forget_judgements(participant, everyone=request.everyone)
        )
