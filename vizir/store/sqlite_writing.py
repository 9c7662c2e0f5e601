"""Applies one change inside one SQLite transaction."""

import json
import os
import secrets
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from vizir.serial import from_json, record_json, to_json
from vizir.spool import in_lists
from vizir.store.interface import Profile
from vizir.store.packing import Packer, ends_trouble, outdated_payloads, packed_facts
from vizir.store.records import Change, FileRecord, ItemRecord, Label, StoredDescriptor
from vizir.store.sqlite_connections import fetch_by_id

_PARTS_AT_ONCE = 64


class Writer:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._many = connection.executemany
        self._revision: int = connection.execute("SELECT ifnull(max(revision), 0) FROM commits").fetchone()[0]
        self._profile_growth: Counter[int | None] = Counter()
        self._profile_number = cache(self._find_profile)
        self._root_number = cache(self._find_root)

    def apply(self, change: Change, parts: Iterable[ItemRecord] = ()) -> None:
        if change.descriptors or change.items:
            packer = self._put_descriptors(change.descriptors)
            for some in in_lists(parts, _PARTS_AT_ONCE):
                self._put_items(packer, some)
            self._put_items(packer, change.items)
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
        self._many("UPDATE profiles SET items = items + ?2 WHERE number = ?1", self._profile_growth.items())
        self._connection.execute(
            "INSERT INTO commits VALUES (?, ?)", (self._revision + 1, secrets.token_hex(8))
        )

    def _put_descriptors(self, descriptors: Sequence[StoredDescriptor]) -> Packer:
        packer = Packer([*read_descriptors(self._connection), *descriptors])
        self._many(
            "INSERT OR IGNORE INTO descriptors VALUES (?, ?)", [(d.identity, to_json(d)) for d in descriptors]
        )
        return packer

    def _put_items(self, packer: Packer, items: Sequence[ItemRecord]) -> None:
        profiles = read_profiles(self._connection)
        first_revisions: dict[bytes, int] = {}
        rows_by_id: dict[bytes, dict[str, bytes]] = {}
        sql = "SELECT id, first_revision, profile, rows FROM items WHERE id IN ({})"
        for id, first_revision, profile, packed in fetch_by_id(
            self._connection, sql, sorted({i.id for i in items})
        ):
            first_revisions[id] = first_revision
            if profile is not None:
                rows_by_id[id] = packer.unpack(profiles[profile], packed)
                self._profile_growth[profile] -= 1
        records = {}
        for item in items:
            id = bytes.fromhex(item.id)
            old = rows_by_id.get(id)
            rows = rows_by_id[id] = packer.merge(old, item.rows) if old else item.rows
            if old or item.payloads:
                self._put_payloads(id, item, outdated_payloads(old or (), item.rows, rows))
            profile, packed = packer.pack(rows)
            self._revision += 1
            first_revision = first_revisions.setdefault(id, self._revision)
            facts = packed_facts(item.facts), record_json(item.facts).decode()
            records[id] = (self._revision, id, first_revision, self._profile_number(profile), *facts, packed)
        self._many("REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?)", records.values())
        self._profile_growth.update(record[3] for record in records.values())
        self._end_troubles(items)

    def _put_payloads(self, id: bytes, item: ItemRecord, outdated: list[str]) -> None:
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

    def _find_profile(self, profile: Profile) -> int:
        return self._number_of("profiles", "identities", json.dumps(profile))

    def _find_root(self, root: str) -> int:
        return self._number_of("roots", "path", os.fsencode(root))

    def _number_of(self, table: str, column: str, value: object) -> int:
        self._connection.execute(f"INSERT OR IGNORE INTO {table} ({column}) VALUES (?)", (value,))
        return int(
            self._connection.execute(f"SELECT number FROM {table} WHERE {column} = ?", (value,)).fetchone()[0]
        )


def read_descriptors(connection: sqlite3.Connection) -> list[StoredDescriptor]:
    return [
        from_json(body, StoredDescriptor) for (body,) in connection.execute("SELECT body FROM descriptors")
    ]


def read_profiles(connection: sqlite3.Connection) -> dict[int, Profile]:
    rows = connection.execute("SELECT number, identities FROM profiles")
    return {number: tuple(json.loads(identities)) for number, identities in rows}


def _label_row(label: Label) -> tuple[str, str, bytes]:
    return label.kind, label.name, bytes.fromhex(label.item)
