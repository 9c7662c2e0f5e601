"""Tells the mesh that the store has changed."""

from contextlib import suppress

from vizir.errors import VizirError
from vizir.store.interface import Store
from vizir.store.records import Change
from vizir_services.bus import Bus
from vizir_services.rpc.messages import to_message
from vizir_services.v1.events_pb2 import StoreChanged
from vizir_services.v1.store_pb2 import StoreRevision

STORE_CHANGED = "vizir.store.changed"


def announce_changes(store: Store, bus: Bus) -> None:
    def announce(_: Change) -> None:
        with suppress(VizirError):  # The write stands, and subscribers catch up from the store.
            bus.publish(STORE_CHANGED, StoreChanged(revision=to_message(store.revision(), StoreRevision)))

    store.listeners += (announce,)
