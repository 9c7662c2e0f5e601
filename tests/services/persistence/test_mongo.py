"""What the contract suite cannot show: MongoDB's store under crashes, and beside SQLite's."""

import itertools
import random
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

import pytest
from pymongo import MongoClient
from pymongo.collection import Collection

from tests.support.servers import free_port, mongod
from tests.support.stores import new_database
from vizir.columns.block import id_list
from vizir.columns.cache import ColumnCache
from vizir.errors import InvalidArgumentError, StoreError, UnavailableError
from vizir.serial import to_json
from vizir.store.records import (
    Change,
    ContentTrouble,
    Document,
    Facts,
    FileRecord,
    ItemRecord,
    Label,
    StoredDescriptor,
    Trouble,
    name_id,
)
from vizir.store.sqlite import SqliteStore
from vizir_services.persistence.mongo import MongoStore
from vizir_services.persistence.mongo_log import Log

DESCRIPTORS = [StoredDescriptor(key, key[0], key[0], "uint8", 2) for key in ("$1", "$2", "b.1")]
IDS = [name_id(str(number)) for number in range(5)]
NAMES = ["$ne", "a.b", "a", "é"]


@pytest.fixture
def url(mongo_url):
    return new_database(mongo_url)


def random_change(chance):
    def some(make):
        return [make() for _ in range(chance.randrange(4))]

    def item():
        keys = chance.choice([[], ["$1"], ["$2"], ["b.1"], ["$1", "b.1"]])
        payloads = {key: chance.randbytes(3) for key in keys if chance.random() < 0.5}
        return ItemRecord(
            id(), Facts(size=chance.randrange(9)), {k: chance.randbytes(2) for k in keys}, payloads
        )

    def id():
        return chance.choice(IDS)

    def label():
        return Label("tag", chance.choice(NAMES), id())

    def file():
        root, name = chance.choice(["/r", "/\udcff"]), chance.choice(NAMES)
        return FileRecord(root, name, item=id(), missing=chance.random() < 0.3)

    return Change(
        DESCRIPTORS,
        some(item) + some(item),
        some(lambda: ContentTrouble(id(), Trouble("failed", chance.choice(["read", "$1", "b.1"]), ""))),
        some(label),
        some(file),
        some(lambda: Document("$kind", chance.choice(NAMES), chance.choice([None, {"$set": 1}]))),
        some(file),
        some(label),
        some(id)[:1],
    )


def contents(store):
    delta = store.delta(store.revision().number // 2, 100)
    lists = store.troubles(), store.labels_of(IDS), store.files_of(IDS), store.irregular_files()
    return (
        store.revision().number,
        store.items(IDS, payloads=True),
        store.profile_counts(),
        [sorted(map(to_json, records)) for records in lists],
        (store.documents(), store.roots(), store.label_counts("tag"), store.labelled("tag", "$ne")),
        (sorted(id for block in delta.blocks for id in id_list(block.ids)), id_list(delta.superseded)),
    )


def test_random_writes_leave_the_same_as_in_sqlite(url, tmp_path):
    chance = random.Random(1)
    with closing(MongoStore(url)) as mongo, closing(SqliteStore(tmp_path / "twin")) as twin:
        for _ in range(60):
            mongo.write(change := random_change(chance))
            twin.write(change)
            assert contents(mongo) == contents(twin)


class CutOff(BaseException):
    pass


def test_a_write_cut_off_at_any_step_is_whole_or_absent(url, tmp_path, monkeypatch):
    chance, outcomes = random.Random(2), []

    def cut_off_at(step, patch):
        steps = itertools.count()

        def counted(method):
            def call(*args, **options):
                if next(steps) == step:
                    raise CutOff
                return method(*args, **options)

            return call

        for name in ("insert_one", "insert_many", "bulk_write", "update_one", "delete_many"):
            patch.setattr(Collection, name, counted(getattr(Collection, name)))

    with (
        closing(MongoStore(url)) as writer,
        closing(MongoStore(url)) as reader,
        closing(SqliteStore(tmp_path / "twin")) as twin,
    ):
        for step in [*range(14)] * 2:
            change, before = random_change(chance), reader.revision()
            with monkeypatch.context() as patch, suppress(CutOff):
                cut_off_at(step, patch)
                writer.write(change)
            outcomes.append(reader.revision() != before)
            if outcomes[-1]:
                twin.write(change)
            assert contents(reader) == contents(twin)
    assert outcomes == ([False] * 2 + [True] * 12) * 2


def test_a_writer_that_wakes_up_late_undoes_nothing(url, monkeypatch):
    chance, finished, finish = random.Random(3), [], Log._finish
    monkeypatch.setattr(Log, "_finish", lambda *args: (finished.append(args), finish(*args)))
    with closing(MongoStore(url)) as store:
        for _ in range(10):
            store.write(random_change(chance))
        before = contents(store)
        for args in reversed(finished):
            finish(*args)
        assert (len(finished), contents(store)) == (10, before)


WRITER = """
import itertools, sys
from vizir.store.records import *
from vizir_services.persistence.mongo import MongoStore
store = MongoStore(sys.argv[1])
for batch in itertools.count(len(store.documents())):
    ids = [name_id(f"{batch} {number}") for number in range(500)]
    store.write(Change(
        [StoredDescriptor("a", "a", "a", "uint8", 2)],
        [ItemRecord(id, Facts(), {"a": b".."}) for id in ids],
        labels=[Label("tag", "all", id) for id in ids],
        documents=[Document("batch", str(batch), {})],
    ))
    print(batch + 1, flush=True)
"""


def test_killing_the_writer_or_the_server_loses_and_doubles_nothing(tmp_path):
    with mongod(tmp_path) as server, closing(MongoStore(server.url)) as reader:
        columns = ColumnCache(reader, None)
        for round, victim in enumerate(["writer", "writer", "server", "writer"]):
            command = [sys.executable, "-c", WRITER, server.url]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as writer:
                lines = [writer.stdout.readline()]
                assert columns.current().size % 500 == 0
                time.sleep(0.013 * round)
                if victim == "server":
                    server.kill()
                writer.kill()
                acknowledged = int([*lines, *writer.stdout][-1])
            if victim == "server":
                with pytest.raises(UnavailableError, match="MongoDB"):
                    reader.revision()
                server.start()
            time.sleep(0.2)  # The server may still be working on the dead writer's last command.
            size, batches = columns.current().size, len(reader.documents())
            assert batches in (acknowledged, acknowledged + 1)
            assert size == reader.profile_counts()["a",] == reader.label_counts("tag")["all"] == 500 * batches


def test_columns_lack_no_item_while_another_service_rewrites_them(url):
    change = Change(DESCRIPTORS, [ItemRecord(name_id(str(n)), Facts(), {"$1": b".."}) for n in range(300)])
    with closing(MongoStore(url)) as writer, closing(MongoStore(url)) as reader:
        writer.write(change)
        thread = threading.Thread(target=lambda: [(writer.write(change), time.sleep(0.02)) for _ in range(8)])
        thread.start()
        sizes = set()
        while thread.is_alive():
            sizes.add(ColumnCache(reader, None).current().size)
    assert sizes == {300}


def test_a_record_too_large_for_the_server_is_refused_before_it_is_committed(url):
    with closing(MongoStore(url)) as store:
        with pytest.raises(InvalidArgumentError, match="at most"):
            store.write(Change(documents=[Document("note", "long", {"text": "x" * 2**24})]))
        assert store.revision().number == 0


def test_a_newer_format_and_a_foreign_database_are_refused(url):
    with closing(MongoStore(url)) as running, MongoClient(url) as client:
        database = client.get_default_database()
        database.head.update_one({}, {"$inc": {"format": 1}})
        with pytest.raises(StoreError, match="Upgrade"):
            running.write(Change(documents=[Document("a", "b", {})]))
        client[f"{database.name}-other"].orders.insert_one({})
    with pytest.raises(StoreError, match="Upgrade"):
        MongoStore(url)
    with pytest.raises(StoreError, match="not a VizIR library"):
        MongoStore(f"{url}-other")


def test_an_absent_server_is_reported_without_the_password():
    with pytest.raises(UnavailableError, match="MongoDB") as caught:
        MongoStore(f"mongodb://me:secret@127.0.0.1:{free_port()}")
    assert "secret" not in str(caught.value)
