import queue

import pytest

from tests.support.servers import nats_server
from tests.support.stores import new_database
from vizir.store.records import Change, Document
from vizir_services.bus import Bus
from vizir_services.persistence.events import STORE_CHANGED
from vizir_services.persistence.remote_store import RemoteStore
from vizir_services.persistence.service import running
from vizir_services.rpc.channels import connect
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings
from vizir_services.v1.events_pb2 import StoreChanged


@pytest.mark.parametrize("on_mongodb", [False, True])
def test_writes_are_announced_and_go_on_without_nats(tmp_path, mongo_url, on_mongodb):
    events = queue.Queue()
    with nats_server(tmp_path) as nats:
        url = new_database(mongo_url) if on_mongodb else None
        settings = Settings(nats=nats.url, store=url, data=tmp_path / "data")
        with (
            Bus(settings) as bus,
            Server(settings) as server,
            running(settings, server),
            connect(server.address, settings) as channel,
        ):
            server.start()
            bus.subscribe(STORE_CHANGED, StoreChanged, events.put)
            store = RemoteStore(channel)
            store.write(Change(documents=[Document("note", "a", {})]))
            assert events.get(timeout=10).revision.token == store.revision().token
            nats.kill()
            store.write(Change(documents=[Document("note", "b", {})]))
            assert [document.name for document in store.documents("note")] == ["a", "b"]
