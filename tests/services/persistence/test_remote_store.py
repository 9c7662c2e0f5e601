import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.servers import free_port
from tests.support.stores import remote_store, served
from vizir.errors import InvalidArgumentError, UnavailableError
from vizir.store.records import Change, Document, FileRecord, Label
from vizir.store.sqlite import SqliteStore
from vizir_services.persistence import store_servicer
from vizir_services.persistence.remote_store import RemoteStore
from vizir_services.persistence.store_servicer import add_store
from vizir_services.rpc.channels import connect
from vizir_services.settings import Settings
from vizir_services.v1.store_pb2 import ChangePage
from vizir_services.v1.store_pb2_grpc import StoreServiceStub

ID = "ab" * 16
NOTE = Document("note", "a", {})


@pytest.mark.parametrize(
    "bad",
    [
        Change(files=[FileRecord("/root", "../up")]),
        Change(files=[FileRecord("relative", "a")]),
        Change(labels=[Label("tag", "", ID)]),
        Change(dropped_items=["../../x"]),
        Change(documents=[Document("scheme", "mine", {"nonsense": 1})]),
    ],
)
def test_a_bad_change_is_refused(tmp_path, bad):
    with remote_store(tmp_path / "store") as store:
        with pytest.raises(InvalidArgumentError):
            store.write(bad)
        assert store.revision().number == 0


def test_limits(tmp_path, monkeypatch):
    with remote_store(tmp_path / "store") as store:
        with pytest.raises(InvalidArgumentError, match="too large"):
            store.write(Change(documents=[Document("note", "a", {"text": "x" * 2**22})]))
        with pytest.raises(InvalidArgumentError, match="limit"):
            store.delta(0, 2**30)
        monkeypatch.setattr(store_servicer, "LARGEST_CHANGE", 5)
        with pytest.raises(InvalidArgumentError, match="at most 5 bytes"):
            store.write(Change(documents=[NOTE]))


def test_half_a_change_is_not_applied(tmp_path):
    def cut_off():
        yield ChangePage(change={"documents": [{"kind": "note", "name": "a", "body": "{}"}]}, more=True)
        time.sleep(0.02)
        raise KeyError

    with closing(SqliteStore(tmp_path / "store")) as store, served(add_store, store) as channel:
        for _ in range(10):
            with pytest.raises(KeyError):
                StoreServiceStub(channel).Write(cut_off())
        time.sleep(0.1)
        assert store.documents() == []


def test_calls_wait_for_the_service_but_not_for_ever(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    with connect(address, Settings()) as channel, ThreadPoolExecutor() as threads:
        with pytest.raises(UnavailableError):
            RemoteStore(channel, patience=0.2).revision()
        write = threads.submit(RemoteStore(channel).write, Change(documents=[NOTE]))
        time.sleep(0.2)
        with closing(SqliteStore(tmp_path / "store")) as store, served(add_store, store, address):
            write.result()
            assert store.documents() == [NOTE]
