"""The store on MongoDB. A standalone server is enough."""

import os
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched

import numpy as np
from pymongo import MongoClient
from pymongo.errors import ConnectionFailure, PyMongoError

from vizir.arrays import Array
from vizir.columns.block import ID, id_array
from vizir.errors import InvalidArgumentError, StoreError, UnavailableError
from vizir.scratch import needing_room
from vizir.serial import from_json, to_json
from vizir.store.interface import Delta, Details, Profile, Store
from vizir.store.packing import DESCRIPTION, Packer
from vizir.store.records import (
    Change,
    ContentTrouble,
    Document,
    Facts,
    FileRecord,
    ItemRecord,
    Label,
    LabelKind,
    Named,
    Revision,
    StoredDescriptor,
)
from vizir_services.persistence.mongo_log import Log
from vizir_services.persistence.mongo_planning import plan
from vizir_services.persistence.mongo_schema import (
    IDS_AT_ONCE,
    KEPT,
    LIVING,
    Db,
    Entry,
    State,
    file_key,
    find_in,
    raw_ids,
)

_ABSENT_AFTER = 3000  # Milliseconds.
_SILENT_AFTER = 120_000
_DUMP_BATCH = 500
_DUMP_BATCH_WITH_PAYLOADS = 16  # Each payload may take a megabyte.


class MongoStore(Store):
    """`url` is like mongodb://host:port/database. The database is "vizir" unless it names one."""

    def __init__(self, url: str) -> None:
        try:
            self._client: MongoClient[Entry] = MongoClient(
                url,
                journal=True,
                serverSelectionTimeoutMS=_ABSENT_AFTER,
                connectTimeoutMS=_ABSENT_AFTER,
                socketTimeoutMS=_SILENT_AFTER,
                readPreference="primary",
            )
            self._database = self._client.get_default_database("vizir")
        except (PyMongoError, ValueError) as error:
            raise InvalidArgumentError(f"Not a usable MongoDB address: {error}") from None
        self._writing = threading.Lock()  # Only spares retries: the log is safe between processes.
        self._closed = self._was_cut_off = False
        self._known: tuple[Packer, list[Profile]] = Packer(), []
        try:
            with self._using() as database:
                self._log = Log(database)
                self._log.settled()
        except BaseException:
            self.close()
            raise

    def write(self, change: Change) -> None:
        if change:
            with self._using() as database, self._writing:
                committed = False
                while not committed:
                    state = self._log.settled()
                    committed = self._log.commit(state, *plan(database, state, change))
            self._written(change)

    def revision(self) -> Revision:
        return self._state().revision

    def went_through(self, revision: Revision) -> bool:
        with self._using() as database:
            commit = {"_id": revision.number, "token": revision.token}
            return not revision.number or bool(database.commits.find_one(commit))

    def delta(self, after: int, limit: int, shards: bytes | None = None) -> Delta:
        condition: Entry = {"revision": {"$gt": after}}
        if shards is not None:
            condition["shard"] = {"$in": list(shards)}
        with self._using() as database:
            state, entries = self._at_one_revision(
                lambda _: list(
                    database.items.find(
                        condition, {"facts": 0, "shard": 0}, sort=[("revision", 1)], limit=limit
                    )
                )
            )
        living = [
            (state.profiles[e["profile"]], e["_id"], e["filter_facts"], e["rows"])
            for e in entries
            if "profile" in e
        ]
        return Delta(
            entries[-1]["revision"] if len(entries) == limit else state.revision.number,
            state.revision,
            Packer(state.descriptors).blocks(living),
            np.array([entry["_id"] for entry in entries if entry["first"] <= after], ID),
        )

    def descriptors(self) -> dict[str, StoredDescriptor]:
        # Items of a pending write can already be read, so their descriptors must be known.
        with self._using():
            published, pending = self._log.states()
        return {descriptor.identity: descriptor for descriptor in (pending or published).descriptors}

    def profile_counts(self) -> dict[Profile, int]:
        state = self._state()
        return {profile: count for profile, count in zip(state.profiles, state.counts, strict=True) if count}

    def profiles(self, ids: Sequence[str]) -> dict[str, Profile]:
        with self._using() as database:
            entries = list(find_in(database.items, "_id", raw_ids(ids), "profile", **LIVING))
            _, profiles = self._knowing(entries)
        return {entry["_id"].hex(): profiles[entry["profile"]] for entry in entries}

    def facts(self, ids: Sequence[str]) -> dict[str, Facts]:
        with self._using() as database:
            entries = find_in(database.items, "_id", raw_ids(ids), "facts", **LIVING)
            return {entry["_id"].hex(): from_json(entry["facts"], Facts) for entry in entries}

    def items(self, ids: Sequence[str], *, payloads: bool = False) -> dict[str, ItemRecord]:
        with self._using() as database:

            def read(_: State | None = None) -> dict[str, ItemRecord]:
                entries = list(find_in(database.items, "_id", raw_ids(ids), **LIVING))
                return {item.id: item for item in self._item_records(entries, payloads)}

            # A payload must belong to the row that it comes with.
            return self._at_one_revision(read)[1] if payloads else read()

    def details(self, ids: Sequence[str]) -> Details:
        if len(ids) > IDS_AT_ONCE:
            return super().details(ids)
        among = {"$in": raw_ids(ids)}
        pipeline: list[Entry] = [{"$match": {"_id": among, **LIVING}}, {"$project": {"facts": 1}}]
        for name in ("files", "labels"):  # One round trip instead of three.
            pipeline.append({"$unionWith": {"coll": name, "pipeline": [{"$match": {"item": among}}]}})
        with self._using() as database:
            entries = list(database.items.aggregate(pipeline, batchSize=IDS_AT_ONCE))
        return (
            {entry["_id"].hex(): from_json(entry["facts"], Facts) for entry in entries if "facts" in entry},
            _decoded((entry for entry in entries if "body" in entry), FileRecord),
            _labels(entry for entry in entries if "name" in entry),
        )

    def paths(self) -> Iterator[tuple[Array, list[str]]]:
        with self._using() as database:
            for entries in batched(database.files.find({"item": {"$exists": True}}, ["body"]), IDS_AT_ONCE):
                files = [file for file in _decoded(entries, FileRecord) if file.item and not file.missing]
                yield id_array(file.item or "" for file in files), [file.path for file in files]
            for entries in batched(database.items.find(LIVING, ["filter_facts", "facts"]), IDS_AT_ONCE):
                named = [entry for entry in entries if entry["filter_facts"].endswith(DESCRIPTION)]
                ids = np.array([entry["_id"] for entry in named], ID)
                yield ids, [from_json(entry["facts"], Named).name for entry in named]

    def roots(self) -> list[str]:
        with self._using() as database:
            return [os.fsdecode(root) for root in sorted(filter(None, database.files.distinct("root")))]

    def files_under(self, root: str, relative: str = "") -> list[FileRecord]:
        key = file_key(root, relative)
        prefix = key + os.sep if relative else key
        below = {"$gte": prefix, "$lt": prefix[:-1] + chr(ord(prefix[-1]) + 1)}
        return self._bodies("files", {"$or": [{"_id": key}, {"_id": below}]}, FileRecord)

    def file_at(self, root: str, relative: str) -> FileRecord | None:
        return next(iter(self._bodies("files", {"_id": file_key(root, relative)}, FileRecord)), None)

    def files_of(self, ids: Sequence[str]) -> list[FileRecord]:
        return self._bodies_of("files", ids, FileRecord)

    def irregular_files(self) -> list[FileRecord]:
        return self._bodies("files", {"irregular": True}, FileRecord)

    def troubles(self, ids: Sequence[str] | None = None) -> list[ContentTrouble]:
        if ids is None:
            return self._bodies("troubles", {}, ContentTrouble)
        return self._bodies_of("troubles", ids, ContentTrouble)

    def labels_of(self, ids: Sequence[str]) -> list[Label]:
        with self._using() as database:
            return _labels(find_in(database.labels, "item", raw_ids(ids)))

    def labelled(self, kind: LabelKind, name: str) -> list[str]:
        with self._using() as database:
            return sorted(
                e["item"].hex() for e in database.labels.find({"kind": kind, "name": name}, ["item"])
            )

    def label_counts(self, kind: LabelKind) -> dict[str, int]:
        with self._using() as database:
            labels = _labels(database.labels.find({"kind": kind}))
        living = self.profiles([label.item for label in labels])
        return dict(sorted(Counter(label.name for label in labels if label.item in living).items()))

    def documents(self, kind: str | None = None) -> list[Document]:
        documents = self._bodies("documents", {} if kind is None else {"kind": kind}, Document)
        return sorted(documents, key=lambda document: (document.kind, document.name))

    def document(self, kind: str, name: str) -> Document | None:
        return next(iter(self._bodies("documents", {"_id": to_json([kind, name])}, Document)), None)

    def dump(self) -> Iterator[Change]:
        # A standalone server has no snapshots. Spooling keeps a slow reader from holding up the writers.
        with needing_room("a copy of the store"), tempfile.TemporaryFile("w+") as spool:

            def fill(state: State) -> None:
                spool.seek(0)
                spool.truncate()
                spool.writelines(to_json(change) + "\n" for change in self._changes(state))

            with self._using():
                self._at_one_revision(fill)
            spool.seek(0)
            for line in spool:
                yield from_json(line, Change)

    def close(self) -> None:
        self._closed = True
        self._client.close()

    @contextmanager
    def _using(self) -> Iterator[Db]:
        if self._closed:
            raise StoreError("The library is closed.")
        try:
            if self._was_cut_off:
                self._log.settled()
                self._was_cut_off = False
            yield self._database
        except ConnectionFailure as error:
            self._was_cut_off = True
            raise UnavailableError(f"Cannot reach MongoDB: {str(error).split(' (configured')[0]}.") from error
        except PyMongoError as error:
            self._was_cut_off = True
            raise StoreError(f"Cannot use the database {self._database.name}: {error!s:.500}") from error

    def _state(self) -> State:
        """Finishes a write that no thread here is working on, since its author may have died."""
        with self._using():
            published, pending = self._log.states()
            if pending and self._writing.acquire(blocking=False):
                try:
                    return self._log.settled()
                finally:
                    self._writing.release()
            return published

    def _at_one_revision[Result](self, read: Callable[[State], Result]) -> tuple[State, Result]:
        """Reads again if another process wrote meanwhile."""
        with self._writing:
            while True:
                result = read(state := self._log.settled())
                if self._log.states() == (state, None):
                    return state, result

    def _knowing(self, items: Sequence[Entry]) -> tuple[Packer, list[Profile]]:
        known = self._known
        if any(entry["profile"] >= len(known[1]) for entry in items):
            published, pending = self._log.states()
            state = pending or published
            known = self._known = Packer(state.descriptors), state.profiles
        return known

    def _item_records(self, entries: Sequence[Entry], with_payloads: bool) -> list[ItemRecord]:
        packer, profiles = self._knowing(entries)
        payloads: dict[bytes, dict[str, bytes]] = {}
        if with_payloads:
            for found in find_in(self._database.payloads, "item", [entry["_id"] for entry in entries]):
                payloads.setdefault(found["item"], {})[found["identity"]] = found["payload"]
        return [
            ItemRecord(
                entry["_id"].hex(),
                from_json(entry["facts"], Facts),
                packer.unpack(profiles[entry["profile"]], entry["rows"]),
                payloads.get(entry["_id"]),
            )
            for entry in entries
        ]

    def _bodies[Value](self, collection: str, condition: Entry, kind: type[Value]) -> list[Value]:
        with self._using() as database:
            return _decoded(database[collection].find(condition | KEPT, ["body"]), kind)

    def _bodies_of[Value](self, collection: str, ids: Sequence[str], kind: type[Value]) -> list[Value]:
        with self._using() as database:
            return _decoded(find_in(database[collection], "item", raw_ids(ids), "body"), kind)

    def _changes(self, state: State) -> Iterator[Change]:
        def batches(collection: str, condition: Entry, size: int = _DUMP_BATCH) -> Iterator[Sequence[Entry]]:
            return batched(self._database[collection].find(condition), size)

        yield Change(descriptors=state.descriptors)
        has_payloads = bool(self._database.payloads.find_one())
        for entries in batches("items", LIVING, _DUMP_BATCH_WITH_PAYLOADS if has_payloads else _DUMP_BATCH):
            yield Change(items=self._item_records(entries, has_payloads))
        for entries in batches("troubles", KEPT):
            yield Change(troubles=_decoded(entries, ContentTrouble))
        for entries in batches("labels", {"item": {"$exists": True}}):
            yield Change(labels=_labels(entries))
        for entries in batches("files", KEPT):
            yield Change(files=_decoded(entries, FileRecord))
        for entries in batches("documents", KEPT):
            yield Change(documents=_decoded(entries, Document))


def _decoded[Value](entries: Iterable[Entry], kind: type[Value]) -> list[Value]:
    return [from_json(entry["body"], kind) for entry in entries]


def _labels(entries: Iterable[Entry]) -> list[Label]:
    return [Label(entry["kind"], entry["name"], entry["item"].hex()) for entry in entries]
