"""Works out the entries that a change leaves behind, without writing any."""

import json
import os
import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from vizir.serial import to_json
from vizir.store.packing import Packer, ends_trouble, outdated_payloads, packed_facts
from vizir.store.records import Change, FileRecord, ItemRecord, Label, Revision
from vizir_services.persistence.mongo_schema import LIVING, Db, Entry, State, file_key, find_in, raw_ids

Entries = dict[str, list[Entry]]  # By collection.


def plan(database: Db, state: State, change: Change) -> tuple[Entries, State]:
    return _Planner(database, state, change).plan()


class _Planner:
    """A deleted record leaves an entry with only its key and revision, so that no replay brings it back."""

    def __init__(self, database: Db, state: State, change: Change) -> None:
        self._database = database
        self._change = change
        self._packer = Packer([*state.descriptors, *change.descriptors])
        self._profiles = state.profiles
        self._numbers = {profile: number for number, profile in enumerate(state.profiles)}
        self._counts = Counter(dict(enumerate(state.counts)))
        self._revision = state.revision.number
        self._items: dict[bytes, Entry] = {}
        self._fields: defaultdict[str, dict[Any, Entry]] = defaultdict(dict)

    def plan(self) -> tuple[Entries, State]:
        change, fields = self._change, self._fields
        self._put_items(change.items)
        for record in change.troubles:
            trouble = {"item": bytes.fromhex(record.item), "body": to_json(record)}
            fields["troubles"][to_json([record.item, record.trouble.stage])] = trouble
        for label in change.labels:
            fields["labels"][to_json(label)] = _label_fields(label)
        for file in change.files:
            fields["files"][file_key(file.root, file.relative)] = _file_fields(file)
        for document in change.documents:
            body = {} if document.body is None else {"kind": document.kind, "body": to_json(document)}
            fields["documents"][to_json([document.kind, document.name])] = body
        for file in change.dropped_files:
            fields["files"][file_key(file.root, file.relative)] = {}
        for label in change.dropped_labels:
            fields["labels"][to_json(label)] = {}
        self._drop_items(raw_ids(sorted(change.dropped_items)))
        number = self._revision + 1
        entries = {
            name: [{"_id": key, "revision": number, **each} for key, each in by_key.items()]
            for name, by_key in fields.items()
        }
        return entries | {"items": list(self._items.values())}, State(
            Revision(number, secrets.token_hex(8)),
            list(self._packer.descriptors.values()),
            list(self._numbers),
            [self._counts[profile] for profile in self._numbers.values()],
        )

    def _put_items(self, items: Sequence[ItemRecord]) -> None:
        packer, ids = self._packer, raw_ids([item.id for item in items])
        known = {entry["_id"]: entry for entry in find_in(self._database.items, "_id", ids)}
        rows_by_id = {
            id: packer.unpack(self._profiles[entry["profile"]], entry["rows"])
            for id, entry in known.items()
            if "profile" in entry
        }
        payloads = {e["_id"] for e in find_in(self._database.payloads, "item", list(rows_by_id), "_id")}
        for item in items:
            id = bytes.fromhex(item.id)
            old = rows_by_id.get(id)
            rows = rows_by_id[id] = packer.merge(old, item.rows) if old else item.rows
            for identity in outdated_payloads(old, item.rows, rows) if old else ():
                if item.id + identity in payloads:
                    self._fields["payloads"][item.id + identity] = {}
            for identity, payload in (item.payloads or {}).items():
                payloads.add(key := item.id + identity)
                self._fields["payloads"][key] = {"item": id, "identity": identity, "payload": payload}
            profile, packed = packer.pack(rows)
            if entry := self._items.get(id):  # It came earlier in this change, and keeps its number.
                self._counts[entry["profile"]] -= 1
            else:
                entry = self._renewed(id, known.get(id))
            entry["profile"] = number = self._numbers.setdefault(profile, len(self._numbers))
            entry.update(filter_facts=packed_facts(item.facts), facts=to_json(item.facts), rows=packed)
            self._counts[number] += 1
        if items and self._database.troubles.find_one():
            new_rows = {bytes.fromhex(item.id): item.rows for item in items}
            for entry in find_in(self._database.troubles, "item", ids):
                if ends_trouble(new_rows[entry["item"]], json.loads(entry["_id"])[1]):
                    self._fields["troubles"][entry["_id"]] = {}

    def _drop_items(self, ids: list[bytes]) -> None:
        if not ids:
            return
        known = {e["_id"]: e for e in find_in(self._database.items, "_id", ids, "first", "profile", **LIVING)}
        for id in ids:
            if earlier := self._items.get(id) or known.get(id):
                self._renewed(id, earlier)
        dropped = set(ids)
        for name in ("payloads", "troubles"):
            keys = [key for key, fields in self._fields[name].items() if fields.get("item") in dropped]
            keys += [entry["_id"] for entry in find_in(self._database[name], "item", ids, "_id")]
            self._fields[name].update({key: {} for key in keys})

    def _renewed(self, id: bytes, earlier: Entry | None) -> Entry:
        """The item's next entry, as yet that of a removed one."""
        self._revision += 1
        if earlier and "profile" in earlier:
            self._counts[earlier["profile"]] -= 1
        first = earlier["first"] if earlier else self._revision
        entry = self._items[id] = {"_id": id, "revision": self._revision, "first": first, "shard": id[0]}
        return entry


def _label_fields(label: Label) -> Entry:
    return {"kind": label.kind, "name": label.name, "item": bytes.fromhex(label.item)}


def _file_fields(file: FileRecord) -> Entry:
    return {
        "root": os.fsencode(file.root),
        "item": file.item and bytes.fromhex(file.item),
        "irregular": file.is_irregular,
        "body": to_json(file),
    }
