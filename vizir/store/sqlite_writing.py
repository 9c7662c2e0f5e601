"""Applies changes inside one SQLite transaction."""

import json
import os
import secrets
import sqlite3
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property, partial
from itertools import batched, chain, count
from typing import Any

from msgspec.structs import replace

from vizir.serial import from_json, record_json, to_json
from vizir.store.interface import Profile
from vizir.store.packing import Packer, ends_trouble, outdated_payloads, packed_facts
from vizir.store.records import Change, FileRecord, ItemRecord, Label, StoredDescriptor
from vizir.store.sqlite_connections import fetch_by_id

_ROWS_A_STATEMENT = 100


class Writer:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._many = connection.executemany
        self._revision: int = connection.execute("SELECT ifnull(max(revision), 0) FROM commits").fetchone()[0]
        self._profile_growth: Counter[int | None] = Counter()
        self._profile_number = cache(partial(_profile_number, connection))
        self._root_number = cache(partial(_root_number, connection))

    def apply(self, change: Change) -> None:
        if change.descriptors:
            self._put_descriptors(change.descriptors)
        if change.items:
            self._put_items(change.items)
        self._many(
            "REPLACE INTO troubles VALUES (?, ?, ?)",
            [(bytes.fromhex(t.item), t.trouble.stage, to_json(t.trouble)) for t in change.troubles],
        )
        self._many("REPLACE INTO labels VALUES (?, ?, ?)", map(_label_row, change.labels))
        self._many("REPLACE INTO files VALUES (?,?,?,?,?,?,?,?,?)", [self._file_row(f) for f in change.files])
        for document in change.documents:
            self._many("DELETE FROM documents WHERE kind = ? AND name = ?", [(document.kind, document.name)])
            if document.body is not None:
                row = (document.kind, document.name, to_json(document.body))
                self._connection.execute("INSERT INTO documents VALUES (?, ?, ?)", row)
        self._drop_files(change.dropped_files)
        self._many(
            "DELETE FROM labels WHERE kind = ? AND name = ? AND item = ?",
            map(_label_row, change.dropped_labels),
        )
        self._drop_items(change.dropped_items)

    def finish(self) -> None:
        self._many("UPDATE profiles SET items = items + ?2 WHERE number = ?1", self._profile_growth.items())
        self._connection.execute(
            "INSERT INTO commits VALUES (?, ?)", (self._revision + 1, secrets.token_hex(8))
        )

    @cached_property
    def _packer(self) -> Packer:
        return Packer(read_descriptors(self._connection))

    def _put_descriptors(self, descriptors: Sequence[StoredDescriptor]) -> None:
        known = self._packer.descriptors
        if new := [descriptor for descriptor in descriptors if known.get(descriptor.identity) != descriptor]:
            self._packer = Packer([*known.values(), *new])
            self._many(
                "INSERT OR IGNORE INTO descriptors VALUES (?, ?)", [(d.identity, to_json(d)) for d in new]
            )

    def _put_items(self, items: Sequence[ItemRecord]) -> None:
        ids = list(dict.fromkeys([item.id for item in items]))
        sql = "SELECT id, first_revision, profile, rows FROM items WHERE id IN ({})"
        stored = fetch_by_id(self._connection, sql, ids)
        first_revisions = {id.hex(): first_revision for id, first_revision, _, _ in stored}
        merged = self._merged(items, [row for row in stored if row[2] is not None])
        # SQLite's module binds a bytearray at once, and first looks for an adapter for bytes.
        records = [
            (
                revision,
                bytearray.fromhex(item.id),
                first_revisions.get(item.id, revision),
                self._profile_number(profile),
                bytearray(packed_facts(item.facts)),
                record_json(item.facts).decode(),
                packed,
            )
            for revision, item, (profile, packed) in zip(
                count(self._revision + 1), merged, self._packer.pack_all([item.rows for item in merged])
            )
        ]
        self._many("DELETE FROM items WHERE id = ?", [row[:1] for row in stored])
        # Twice as quick as `executemany`. OR FAIL spares a journal for each statement: all is rolled back.
        for some in batched(records, _ROWS_A_STATEMENT):
            values = ",".join(["(?,?,?,?,?,?,?)"] * len(some))
            self._connection.execute(
                f"INSERT OR FAIL INTO items VALUES {values}", list(chain.from_iterable(some))
            )
        self._revision += len(records)
        self._profile_growth.update([record[3] for record in records])
        self._end_troubles(items)

    def _merged(self, items: Sequence[ItemRecord], stored: list[Any]) -> list[ItemRecord]:
        """Each item once, with the rows that it had. The payloads are written on the way."""
        profiles = read_profiles(self._connection) if stored else {}
        rows_by_id = {id.hex(): self._packer.unpack(profiles[number], rows) for id, _, number, rows in stored}
        self._profile_growth.subtract(row[2] for row in stored)
        merged: dict[str, ItemRecord] = {}
        for item in items:
            old = merged[item.id].rows if item.id in merged else rows_by_id.get(item.id)
            new = merged[item.id] = replace(item, rows=self._packer.merge(old, item.rows)) if old else item
            if old or item.payloads:
                self._put_payloads(item, outdated_payloads(old or (), item.rows, new.rows))
        return list(merged.values())

    def _put_payloads(self, item: ItemRecord, outdated: list[str]) -> None:
        id = bytes.fromhex(item.id)
        self._many("DELETE FROM payloads WHERE item = ? AND identity = ?", [(id, old) for old in outdated])
        self._many(
            "REPLACE INTO payloads VALUES (?, ?, ?)", [(id, *new) for new in (item.payloads or {}).items()]
        )

    def _end_troubles(self, items: Sequence[ItemRecord]) -> None:
        if not self._connection.execute("SELECT 1 FROM troubles LIMIT 1").fetchone():
            return
        rows_by_id = {item.id: item.rows for item in items}
        found = fetch_by_id(
            self._connection, "SELECT item, stage FROM troubles WHERE item IN ({})", list(rows_by_id)
        )
        ended = [(id, stage) for id, stage in found if ends_trouble(rows_by_id[id.hex()], stage)]
        self._many("DELETE FROM troubles WHERE item = ? AND stage = ?", ended)

    def _drop_items(self, ids: Sequence[str]) -> None:
        sql = "SELECT id, first_revision, profile FROM items WHERE id IN ({}) AND profile IS NOT NULL"
        for id, first_revision, profile in fetch_by_id(self._connection, sql, sorted(set(ids))):
            self._revision += 1
            self._profile_growth[profile] -= 1
            self._connection.execute(
                "REPLACE INTO items (revision, id, first_revision) VALUES (?, ?, ?)",
                (self._revision, id, first_revision),
            )
        for table in ("payloads", "troubles"):
            self._many(f"DELETE FROM {table} WHERE item = ?", [(bytes.fromhex(id),) for id in ids])

    def _drop_files(self, files: Sequence[FileRecord]) -> None:
        places = [(self._root_number(file.root), os.fsencode(file.relative)) for file in files]
        self._many("DELETE FROM files WHERE root = ? AND relative = ?", places)
        if places:
            self._connection.execute(
                "DELETE FROM roots WHERE NOT EXISTS (SELECT 1 FROM files WHERE root = number)"
            )

    def _file_row(self, file: FileRecord) -> tuple[object, ...]:
        return (
            self._root_number(file.root),
            os.fsencode(file.relative),
            file.size,
            file.modified,
            file.item and bytes.fromhex(file.item),
            file.trouble and to_json(file.trouble),
            file.missing,
            file.replaces and bytes.fromhex(file.replaces),
            file.is_irregular,
        )


def _profile_number(connection: sqlite3.Connection, profile: Profile) -> int:
    return _number_of(connection, "profiles", "identities", json.dumps(profile))


def _root_number(connection: sqlite3.Connection, root: str) -> int:
    return _number_of(connection, "roots", "path", os.fsencode(root))


def _number_of(connection: sqlite3.Connection, table: str, column: str, value: object) -> int:
    connection.execute(f"INSERT OR IGNORE INTO {table} ({column}) VALUES (?)", (value,))
    return int(connection.execute(f"SELECT number FROM {table} WHERE {column} = ?", (value,)).fetchone()[0])


def read_descriptors(connection: sqlite3.Connection) -> list[StoredDescriptor]:
    return [
        from_json(body, StoredDescriptor) for (body,) in connection.execute("SELECT body FROM descriptors")
    ]


def read_profiles(connection: sqlite3.Connection) -> dict[int, Profile]:
    rows = connection.execute("SELECT number, identities FROM profiles")
    return {number: tuple(json.loads(identities)) for number, identities in rows}


def _label_row(label: Label) -> tuple[str, str, bytes]:
    return label.kind, label.name, bytes.fromhex(label.item)
