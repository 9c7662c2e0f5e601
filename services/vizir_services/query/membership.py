"""Which other peers are alive, and what they hold.

Heartbeats come through NATS. A peer that falls silent is probed directly, and is forgotten only if that
fails too, so that the peers keep each other while NATS is down.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import grpc

from vizir.columns.block import Shards
from vizir.errors import UnavailableError, VizirError
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.peer_pb2 import Heartbeat
from vizir_services.v1.peer_pb2_grpc import PeerServiceStub

HEARTBEATS = "vizir.peers"
HEARTBEAT_SECONDS = 1.0
_SILENT_SECONDS = 2.5
_PROBE_SECONDS = 2.5
_MOST_PROBES = 32

_log = logging.getLogger(__name__)


class Link:
    """The way to one peer. Closing it fails the calls that wait on a hung peer."""

    def __init__(self, channel: grpc.Channel) -> None:
        self._channel = channel
        self._stub = PeerServiceStub(channel)
        self._is_closed = False

    @contextmanager
    def calling(self) -> Iterator[PeerServiceStub]:
        try:
            yield self._stub
        except ValueError, VizirError:  # gRPC raises ValueError for a call on a closed channel.
            if self._is_closed:
                raise UnavailableError("it has stopped answering") from None
            raise

    def close(self) -> None:
        self._is_closed = True
        self._channel.close()


@dataclass(eq=False)
class Peer:
    name: str
    address: str
    link: Link
    shards: Shards = frozenset()
    is_leaving: bool = False
    heard: float = 0
    is_suspect: bool = False  # A call has failed since it was last heard.


class Membership:
    """`changed` is called when a peer comes, goes or holds something else."""

    def __init__(
        self, own_name: str | None, connect: Callable[[str], grpc.Channel], changed: Callable[[], None]
    ) -> None:
        self._own_name = own_name
        self._connect = connect
        self._changed = changed
        self._peers: dict[str, Peer] = {}
        self._lock = threading.Lock()

    def peers(self) -> list[Peer]:
        with self._lock:
            return sorted(self._peers.values(), key=lambda peer: peer.name)

    def hear(self, heartbeat: Heartbeat) -> None:
        if heartbeat.name == self._own_name:
            return
        known = self._peers.get(heartbeat.name)
        if known and (heartbeat.gone or known.address != heartbeat.address):
            self._forget(known)
        if heartbeat.gone:
            return
        state = frozenset(heartbeat.shards), heartbeat.leaving
        with self._lock:
            peer = self._peers.get(heartbeat.name)
            is_news = peer is None or (peer.shards, peer.is_leaving) != state
            if peer is None:
                _log.info("Peer %s has joined at %s", heartbeat.name, heartbeat.address)
                link = Link(self._connect(heartbeat.address))
                peer = self._peers[heartbeat.name] = Peer(heartbeat.name, heartbeat.address, link)
            peer.shards, peer.is_leaving = state
            peer.heard, peer.is_suspect = time.monotonic(), False
        if is_news:
            self._changed()

    def probe_silent(self) -> None:
        self.probe(peer for peer in self.peers() if time.monotonic() - peer.heard > _SILENT_SECONDS)

    def probe(self, peers: Iterable[Peer]) -> None:
        with ThreadPoolExecutor(_MOST_PROBES) as pool:
            list(pool.map(self._probe, peers))

    def close(self) -> None:
        for peer in self.peers():
            peer.link.close()

    def _probe(self, peer: Peer) -> None:
        heard = peer.heard
        try:
            with peer.link.calling() as stub:
                heartbeat = stub.Probe(Empty(), timeout=_PROBE_SECONDS)
        except VizirError:
            if peer.heard == heard:
                self._forget(peer)
            return
        if heartbeat.name != peer.name:  # Another peer has its address now.
            self._forget(peer)
        self.hear(heartbeat)

    def _forget(self, peer: Peer) -> None:
        with self._lock:
            if self._peers.get(peer.name) is not peer:
                return
            del self._peers[peer.name]
        _log.info("Peer %s at %s has gone", peer.name, peer.address)
        peer.link.close()
        self._changed()
