"""PeerService: answers other peers from the shards that are here."""

from collections.abc import Callable, Iterator

import grpc

from vizir_services.query.holding import Holding
from vizir_services.query.questions import Question, from_pieces, in_pieces
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.peer_pb2 import Heartbeat, PeerPiece, PeerQuestion
from vizir_services.v1.peer_pb2_grpc import PeerServiceServicer

LARGEST_QUESTION = 2**28


class PeerServicer(PeerServiceServicer):
    def __init__(self, holding: Holding, heartbeat: Callable[[], Heartbeat]) -> None:
        self._holding = holding
        self._heartbeat = heartbeat

    def Probe(self, request: Empty, context: grpc.ServicerContext) -> Heartbeat:
        return self._heartbeat()

    def Ask(self, request: PeerQuestion, context: grpc.ServicerContext) -> Iterator[PeerPiece]:
        answer = self._holding.answer(Question.from_message(request), frozenset(request.shards))
        yield from in_pieces(answer.to_message())

    def AskInPieces(
        self, request_iterator: Iterator[PeerPiece], context: grpc.ServicerContext
    ) -> Iterator[PeerPiece]:
        yield from self.Ask(from_pieces(request_iterator, PeerQuestion, LARGEST_QUESTION), context)
