"""Scans all shards, wherever they are."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from vizir.arrays import Array
from vizir.columns.block import ALL_SHARDS, Shards, merged_ids
from vizir.errors import InvalidArgumentError, UnavailableError, VizirError
from vizir.search.plan import Ranking, Scan
from vizir.search.scanning.rankings import merge_rankings
from vizir.search.where import Where
from vizir.store.interface import Store
from vizir.store.records import Revision
from vizir_services.query.holding import Holding
from vizir_services.query.membership import Membership, Peer
from vizir_services.query.pager import Pager
from vizir_services.query.questions import Answer, Listing, Question, from_pieces, in_pieces
from vizir_services.query.sharding import share_out
from vizir_services.rpc.paging import PAGE_BYTES
from vizir_services.v1.peer_pb2 import PeerAnswer, PeerPiece

_STARTING_SECONDS = 20
_LONGEST_SCAN = 3600  # Seconds. A hung peer is found out much sooner, by its silence.
_CAUSES_NAMED = 3
_SCANNED_ALONE = 2**15  # Rows. Scanning so few costs less than asking for help.


class MeshScanner:
    """Without a `holding` it only asks others."""

    def __init__(self, store: Store, membership: Membership, holding: Holding | None) -> None:
        self._store = store
        self._membership = membership
        self._holding = holding
        self._starting_until = time.monotonic() + _STARTING_SECONDS

    def scan(self, scans: list[Scan], revision: Revision | None = None) -> list[Ranking]:
        if not scans:
            return []
        inquiry = self._ask(Question(revision or self._store.revision(), scans))
        if inquiry.left and not all(scan.partial for scan in scans):
            raise UnavailableError(f"{inquiry.shortfall} Try again soon, or ask for partial results.")
        notes = (f"These results are partial. {inquiry.shortfall}",) if inquiry.left else ()
        return [
            replace(
                merge_rankings(scan, [answer.rankings[number] for answer in inquiry.answers]), notes=notes
            )
            for number, scan in enumerate(scans)
        ]

    def ids(self, where: Where) -> Array:
        answers = self.listed(self._store.revision(), Listing(where, None), ALL_SHARDS)
        return merged_ids([answer.ids for answer in answers])

    def pages(self, where: Where, revision: Revision) -> Pager:
        return Pager(partial(self.listed, revision), where)

    def listed(self, revision: Revision, listing: Listing, shards: Shards) -> list[Answer]:
        inquiry = self._ask(Question(revision, listing=listing), shards)
        if inquiry.left:
            raise UnavailableError(f"{inquiry.shortfall} Try again soon.")
        return inquiry.answers

    def _wait_for_start(self) -> None:
        """The first queries wait for shards that are still loading."""
        while time.monotonic() < self._starting_until:
            own = self._holding.shards if self._holding else frozenset()
            if own.union(*(peer.shards for peer in self._membership.peers())) == ALL_SHARDS:
                self._starting_until = 0
            else:
                time.sleep(0.02)

    def _ask(self, question: Question, shards: Shards = ALL_SHARDS) -> _Inquiry:
        self._wait_for_start()
        inquiry = _Inquiry(question, shards, self._holding)
        inquiry.pursue(self._membership)
        if inquiry.left:
            # Shards may have changed hands since the last heartbeats.
            self._membership.probe(self._membership.peers())
            inquiry.pursue(self._membership)
        return inquiry


class _Inquiry:
    """One question on its way round the peers. A shard is asked of one peer at a time, and so counts once."""

    def __init__(self, question: Question, shards: Shards, holding: Holding | None) -> None:
        self.answers: list[Answer] = []
        self.left = shards
        self._question = question
        self._holding = holding
        self._failures: dict[Peer, str] = {}
        self._asked: dict[Peer, Shards] = {}

    @property
    def shortfall(self) -> str:
        causes = [f"the peer at {peer.address} failed ({why:.200})" for peer, why in self._failures.items()]
        cause = "; ".join(causes[:_CAUSES_NAMED]) or "no running peer has loaded them"
        return f"{len(self.left)} of {len(ALL_SHARDS)} shards have no live replica: {cause}."

    def pursue(self, membership: Membership) -> None:
        while self.left:
            peers = [peer for peer in membership.peers() if peer not in self._failures]
            if not (self._round([peer for peer in peers if not peer.is_suspect]) or self._round(peers)):
                return

    def _round(self, peers: list[Peer]) -> bool:
        """Whether there was anyone to ask."""
        own = self._holding.shards if self._holding else frozenset()
        holdings = [p.shards - self._asked[p] if p in self._asked else p.shards for p in peers]
        if self._holding and self._holding.rows <= _SCANNED_ALONE:
            holdings = [shards - own for shards in holdings]
        own_share, *shares = share_out(self.left, (own, *holdings))
        calls = {}
        for peer, share in zip(peers, shares, strict=True):
            if share:
                self._asked[peer] = share.union(self._asked.get(peer, ()))
                with self._failing_over(peer):
                    calls[peer] = self._start_call(peer, share)
        # The others work meanwhile.
        if own_share and self._holding:
            self._take(self._holding.answer(self._question, own_share))
        for peer, pieces in calls.items():
            with self._failing_over(peer), peer.link.calling():
                self._take(Answer.from_message(from_pieces(pieces, PeerAnswer), self._question))
        return bool(own_share) or any(shares)

    def _start_call(self, peer: Peer, shards: Shards) -> Iterator[PeerPiece]:
        message = self._question.to_message(shards)
        with peer.link.calling() as stub:
            if message.ByteSize() <= PAGE_BYTES:  # Streaming a request costs another thread.
                return stub.Ask(message, timeout=_LONGEST_SCAN)
            return stub.AskInPieces(in_pieces(message), timeout=_LONGEST_SCAN)

    def _take(self, answer: Answer) -> None:
        self.answers.append(answer)
        self.left -= answer.shards

    @contextmanager
    def _failing_over(self, peer: Peer) -> Iterator[None]:
        try:
            yield
        except InvalidArgumentError:
            raise  # Any other peer would say the same.
        except VizirError as error:
            peer.is_suspect = True
            self._failures[peer] = str(error)
