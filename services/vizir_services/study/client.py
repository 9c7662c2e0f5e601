"""The user study through a server."""

from vizir.evaluation.study.records import Judgement, Receipt, Score, Study, StudyPlan, Trial
from vizir_services.client.peers import Peers
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.v1 import study_pb2 as pb
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.study_pb2_grpc import StudyServiceStub

_PATIENCE = 600  # Seconds, for calls that scan the library.


class RemoteStudy:
    def __init__(self, peers: Peers) -> None:
        self._stub = StudyServiceStub(peers.live().channel)

    def plan(self, plan: StudyPlan) -> None:
        self._stub.PlanStudy(to_message(plan, pb.StudyPlan), timeout=_PATIENCE)

    def next_trial(self, participant: str) -> Trial:
        return from_message(self._stub.NextTrial(pb.Participant(name=participant), timeout=_PATIENCE), Trial)

    def hand_in(self, trial: str, scores: list[Score]) -> Receipt:
        request = pb.TrialScores(trial=trial, scores=[to_message(score, pb.TrialScore) for score in scores])
        return from_message(self._stub.HandIn(request), Receipt)

    def results(self) -> Study:
        return from_message(self._stub.GetStudy(Empty(), timeout=_PATIENCE), Study)

    def judgements(self) -> list[Judgement]:
        return [from_message(message, Judgement) for message in self._stub.ListJudgements(Empty())]

    def forget(self, participant: str | None) -> int:
        request = pb.ForgetRequest(participant=participant, everyone=participant is None)
        return self._stub.ForgetJudgements(request).judgements
