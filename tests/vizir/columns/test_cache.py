import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from vizir.columns import cache
from vizir.columns.block import id_list
from vizir.store.records import Change, Facts, ItemRecord, Label, StoredDescriptor
from vizir.store.sqlite import SqliteStore

DESCRIPTORS = [StoredDescriptor(name, name, name, "uint8", 2) for name in "ab"]
IDS = st.integers(0, 23).map(lambda number: f"{11 * number:02x}".ljust(32, "0"))
ROWS = st.dictionaries(st.sampled_from("ab"), st.binary(min_size=2, max_size=2))
READERS = st.integers(0, 2)


def contents(snapshot):
    found = [
        (id, {name: column[row].tobytes() for name, column in block.columns.items()})
        for block, alive in snapshot
        for row, id in enumerate(id_list(block.ids))
        if alive is None or alive[row]
    ]
    assert len(found) == len(dict(found)) == snapshot.size
    return dict(found)


class CacheAgainstDictionary(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.patch = pytest.MonkeyPatch()
        limits = {"LARGEST_SEGMENT": 10, "SMALLEST_FILE": 2, "_ALWAYS_MERGED": 1, "_CATCH_UP_ROWS": 4}
        for name, limit in limits.items():
            self.patch.setattr(cache, name, limit)
        self.folder = Path(tempfile.mkdtemp())
        self.columns = self.folder / "columns"
        self.model, self.snapshots = {}, []
        self.open()
        self.back_up()

    def open(self):
        self.store = SqliteStore(self.folder / "store")
        self.readers = [cache.ColumnCache(self.store, self.columns) for _ in range(3)]

    def copy_database(self, source, target):
        with (
            closing(sqlite3.connect(self.folder / source)) as a,
            closing(sqlite3.connect(self.folder / target)) as b,
        ):
            a.backup(b)

    @rule(items=st.lists(st.tuples(IDS, ROWS), max_size=14), dropped=st.lists(IDS, max_size=6))
    def write(self, items, dropped):
        records = [ItemRecord(id, Facts(), rows) for id, rows in items]
        self.store.write(Change(descriptors=DESCRIPTORS, items=records, dropped_items=dropped))
        for id, rows in items:
            self.model[id] = self.model.get(id, {}) | rows
        for id in dropped:
            self.model.pop(id, None)

    @rule(id=IDS)
    def write_no_item(self, id):
        self.store.write(Change(labels=[Label("tag", "a", id)]))

    @rule(reader=READERS)
    def read(self, reader):
        snapshot = self.readers[reader].current()
        assert (contents(snapshot), snapshot.revision) == (self.model, self.store.revision())
        self.snapshots.append((snapshot, dict(self.model)))

    @rule(reader=READERS, items=st.lists(st.tuples(IDS, ROWS), max_size=6), dropped=st.lists(IDS, max_size=3))
    def read_while_another_writes(self, reader, items, dropped):
        delta, pending = self.store.delta, [(items, dropped)]

        def interrupted(*span):
            result = delta(*span)
            if pending:
                self.write(*pending.pop())
            return result

        before = dict(self.model)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(self.store, "delta", interrupted)
            assert contents(self.readers[reader].current()) in (before, self.model)

    @rule(reader=READERS)
    def reopen_and_read(self, reader):
        self.readers[reader] = cache.ColumnCache(self.store, self.columns)
        self.read(reader)

    @rule(which=st.integers(0, 9), kept=st.sampled_from([None, 0, 10, -1]))
    def delete_or_cut_off_a_file(self, which, kept):
        if files := sorted(self.columns.glob("*")):
            content = (file := files[which % len(files)]).read_bytes()
            file.unlink()
            if kept is not None:
                file.write_bytes(content[:kept])

    @rule()
    def back_up(self):
        self.copy_database("store", "backup")
        self.saved = dict(self.model)

    @rule()
    def restore_the_backup_beside_the_newer_cache(self):
        self.store.close()
        self.copy_database("backup", "store")
        self.model = dict(self.saved)
        self.open()

    def teardown(self):
        try:
            for reader in range(3):
                self.read(reader)
            for snapshot, model in self.snapshots:
                assert contents(snapshot) == model
        finally:
            self.store.close()
            self.patch.undo()
            shutil.rmtree(self.folder)


TestCache = CacheAgainstDictionary.TestCase
TestCache.settings = settings(max_examples=20, stateful_step_count=40)
