"""What one peer asks another, the answer, and their forms on the wire."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from google.protobuf.message import DecodeError, Message

from vizir.arrays import Array
from vizir.columns.block import ID, Shards
from vizir.errors import InvalidArgumentError
from vizir.search.plan import Ranking, Scan, Step
from vizir.search.where import Where
from vizir.store.records import Revision
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.rpc.paging import pieces
from vizir_services.v1 import common_pb2, peer_pb2


class Listing(NamedTuple):
    """Asks for the ids that pass a filter. A peer that has more than `most` only counts them."""

    where: Where
    most: int | None


@dataclass(frozen=True)
class Question:
    revision: Revision
    scans: list[Scan] = field(default_factory=list)
    listing: Listing | None = None

    def to_message(self, shards: Shards) -> peer_pb2.PeerQuestion:
        message = peer_pb2.PeerQuestion(
            shards=bytes(shards),
            revision_number=self.revision.number,
            revision_token=self.revision.token,
            scans=[to_message(scan, peer_pb2.Scan) for scan in self.scans],
        )
        if self.listing:
            where = to_message(self.listing.where, common_pb2.Where)
            message.listing.CopyFrom(peer_pb2.PeerListing(where=where, count=self.listing.most))
        return message

    @classmethod
    def from_message(cls, message: peer_pb2.PeerQuestion) -> Question:
        listing = None
        if message.HasField("listing"):
            most = message.listing.count if message.listing.HasField("count") else None
            listing = Listing(from_message(message.listing.where, Where), most)
        scans = [from_message(scan, Scan) for scan in message.scans]
        return cls(Revision(message.revision_number, message.revision_token), scans, listing)


@dataclass(frozen=True)
class Answer:
    """It covers exactly `shards`, which may be fewer than were asked for."""

    shards: Shards
    rankings: list[Ranking] = field(default_factory=list)
    ids: Array = field(default_factory=lambda: np.empty(0, ID))
    sizes: Array = field(default_factory=lambda: np.empty(0, int))  # Of the listing, for every shard.

    def to_message(self) -> peer_pb2.PeerAnswer:
        return peer_pb2.PeerAnswer(
            shards=bytes(self.shards),
            rankings=map(_ranking_message, self.rankings),
            ids=self.ids.tobytes(),
            sizes=self.sizes.astype("<i8", copy=False).tobytes(),
        )

    @classmethod
    def from_message(cls, message: peer_pb2.PeerAnswer, question: Question) -> Answer:
        rankings = [_ranking(*pair) for pair in zip(message.rankings, question.scans, strict=True)]
        ids, sizes = np.frombuffer(message.ids, ID), np.frombuffer(message.sizes, "<i8")
        return cls(frozenset(message.shards), rankings, ids, sizes)


def in_pieces(message: Message) -> Iterator[peer_pb2.PeerPiece]:
    return (peer_pb2.PeerPiece(content=piece) for piece in pieces(message.SerializeToString()))


def from_pieces[Wire: Message](
    received: Iterable[peer_pb2.PeerPiece], kind: type[Wire], most_bytes: int = 2**31 - 1
) -> Wire:
    content = bytearray()
    for piece in received:
        content += piece.content
        if len(content) > most_bytes:
            raise InvalidArgumentError(
                f"A {kind.__name__} holds at most {most_bytes:,} bytes. Send fewer queries at once."
            )
    try:
        return kind.FromString(bytes(content))
    except DecodeError:
        raise InvalidArgumentError(f"The pieces do not make a {kind.__name__}.") from None


def _ranking_message(ranking: Ranking) -> peer_pb2.PeerRanking:
    return peer_pb2.PeerRanking(
        ids=ranking.ids.tobytes(),
        scores=ranking.scores.astype("<i8", copy=False).tobytes(),
        distances=ranking.distances.astype("<f4", copy=False).tobytes(),
        lacking=[peer_pb2.LackingRows(descriptors=names, rows=n) for names, n in ranking.lacking.items()],
        steps=[to_message(step, common_pb2.Step) for step in ranking.steps],
    )


def _ranking(message: peer_pb2.PeerRanking, scan: Scan) -> Ranking:
    ids = np.frombuffer(message.ids, ID)
    return Ranking(
        ids,
        np.frombuffer(message.scores, "<i8"),
        np.frombuffer(message.distances, "<f4").reshape(len(ids), scan.distances_a_row),
        {tuple(lacking.descriptors): lacking.rows for lacking in message.lacking},
        tuple(from_message(step, Step) for step in message.steps),
    )
