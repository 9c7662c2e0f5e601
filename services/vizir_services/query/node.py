"""Takes part in the mesh: listens for peers, announces this one, and keeps its shards loaded."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from vizir.store.interface import Store
from vizir_services.bus import Bus
from vizir_services.persistence.events import STORE_CHANGED
from vizir_services.query.holding import Holding
from vizir_services.query.identity import claimed_identity
from vizir_services.query.membership import HEARTBEAT_SECONDS, HEARTBEATS, Membership
from vizir_services.query.scanner import MeshScanner
from vizir_services.query.servicer import PeerServicer
from vizir_services.query.sharding import to_hold
from vizir_services.repeating import repeating
from vizir_services.rpc.channels import connect
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings
from vizir_services.v1.events_pb2 import StoreChanged
from vizir_services.v1.peer_pb2 import Heartbeat
from vizir_services.v1.peer_pb2_grpc import add_PeerServiceServicer_to_server

_LISTENING_SECONDS = 0.5  # A newcomer hears the others first, or it would load every shard.
_CATCH_UP_SECONDS = 5.0  # For change events that were lost.
_REST_SECONDS = 0.1  # A burst of changes is read in one go.
_HANDOVER_SECONDS = 5.0

_log = logging.getLogger(__name__)


@contextmanager
def observing(settings: Settings, bus: Bus, store: Store) -> Iterator[MeshScanner]:
    """For a service that searches, and holds no shards itself."""
    membership = Membership(None, partial(connect, settings=settings), lambda: None)
    with _following(bus, membership):
        yield MeshScanner(store, membership, None)


@contextmanager
def joined(settings: Settings, server: Server, bus: Bus, store: Store) -> Iterator[MeshScanner]:
    """Makes this process a peer."""
    with ExitStack() as stack:
        name, folder = stack.enter_context(claimed_identity(settings.data))
        holding = Holding(store, folder)
        node = _Node(name, server.address, holding, settings, bus)
        add_PeerServiceServicer_to_server(PeerServicer(holding, node.heartbeat), server.grpc)
        stack.enter_context(_following(bus, node.membership))
        stack.callback(bus.subscribe(STORE_CHANGED, StoreChanged, lambda _: node.stirred.set()))
        stack.callback(node.announce, gone=True)
        node.announce()
        stack.enter_context(repeating(node.announce, HEARTBEAT_SECONDS))
        # Loading shards can take much longer than this patience, and is safe to cut off.
        stack.enter_context(
            repeating(
                node.keep_shards, _REST_SECONDS, first_after=_LISTENING_SECONDS, patience=_HANDOVER_SECONDS
            )
        )
        server.before_stopping(node.hand_over)
        stack.callback(node.leave)
        yield MeshScanner(store, node.membership, holding)


class _Node:
    def __init__(self, name: str, address: str, holding: Holding, settings: Settings, bus: Bus) -> None:
        self._name = name
        self._address = address
        self._holding = holding
        self._replicas = settings.replicas
        self._bus = bus
        self._is_leaving = False
        self._announcing = threading.Lock()
        self.stirred = threading.Event()
        self.membership = Membership(name, partial(connect, settings=settings), self._peers_changed)
        self.stirred.set()

    def heartbeat(self) -> Heartbeat:
        shards = bytes(sorted(self._holding.shards))
        return Heartbeat(name=self._name, address=self._address, shards=shards, leaving=self._is_leaving)

    def announce(self, *, gone: bool = False) -> None:
        with self._announcing:  # An older heartbeat must not overtake a newer one.
            heartbeat = Heartbeat(name=self._name, gone=True) if gone else self.heartbeat()
            self._bus.publish(HEARTBEATS, heartbeat)

    def keep_shards(self) -> None:
        self.stirred.wait(_CATCH_UP_SECONDS)
        if self._is_leaving:
            return
        self.stirred.clear()
        held = self._holding.shards
        others = {peer.name: peer.shards for peer in self.membership.peers() if not peer.is_leaving}
        self._holding.hold(wanted := to_hold(self._name, held, others, self._replicas))
        if wanted != held:
            _log.info("Holding %d shards", len(wanted))
            self.announce()

    def leave(self) -> None:
        self._is_leaving = True
        self.stirred.set()
        self.announce()

    def hand_over(self) -> None:
        """Goes on answering for a while, until no shard depends on this peer alone."""
        self.leave()
        deadline = time.monotonic() + _HANDOVER_SECONDS
        while time.monotonic() < deadline:
            staying = [peer.shards for peer in self.membership.peers() if not peer.is_leaving]
            if not staying or not self._holding.shards.difference(*staying):
                return
            time.sleep(_REST_SECONDS)

    def _peers_changed(self) -> None:
        self.stirred.set()
        if not self._is_leaving:
            self.announce()  # So that a newcomer need not wait for the next beat.


@contextmanager
def _following(bus: Bus, membership: Membership) -> Iterator[None]:
    with ExitStack() as stack:
        stack.callback(membership.close)
        stack.callback(bus.subscribe(HEARTBEATS, Heartbeat, membership.hear))
        stack.enter_context(repeating(membership.probe_silent, HEARTBEAT_SECONDS / 2))
        yield
