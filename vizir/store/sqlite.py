"""The embedded store."""

import json
import os
import sqlite3
import struct
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ContextDecorator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import ID, id_array
from vizir.errors import StoreError
from vizir.serial import from_json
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
    Trouble,
)
from vizir.store.sqlite_connections import DAMAGED, Connections, fetch_by_id
from vizir.store.sqlite_writing import Writer, read_descriptors, read_profiles

_ITEMS = "SELECT id, profile, facts, rows FROM items WHERE profile IS NOT NULL"
_FILE_FIELDS = "relative, size, modified, item, trouble, missing, replaces"
_FILES = f"SELECT path, {_FILE_FIELDS} FROM files JOIN roots ON root = number"
_LATEST = "SELECT * FROM commits ORDER BY revision DESC LIMIT 1"
_NAME_CODEC = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()  # `os.fsdecode`, without its call.
_root_from = lru_cache(1024)(os.fsdecode)
_PATHS_A_PAGE = 4096
_DUMP_BATCH = 500
_DUMP_BATCH_WITH_PAYLOADS = 16  # Each payload may take a megabyte.


class _Decoding(ContextDecorator):
    """SQLite checks its pages, but not what the records in them hold."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, ValueError | KeyError | TypeError | AttributeError | struct.error):
            raise StoreError(DAMAGED) from error


_decoding = _Decoding()


class SqliteStore(Store):
    def __init__(self, file: Path) -> None:
        self._database = Connections(file)
        # Descriptors and profiles are only ever added, so they are read again when an unknown one turns up.
        self._packer = Packer()
        self._profiles: dict[int, Profile] = {}

    def write(self, change: Change) -> None:
        self.write_together([change])

    def write_together(self, changes: Iterable[Change]) -> None:
        rest = filter(None, changes)
        if change := next(rest, None):
            with self._database.transaction("BEGIN IMMEDIATE") as connection:
                (writer := Writer(connection)).apply(change)
                for change in rest:
                    writer.apply(change)
                writer.finish()
            self._written(change)

    def revision(self) -> Revision:
        return Revision(*next(iter(self._database.fetch(_LATEST)), ()))

    def went_through(self, revision: Revision) -> bool:
        sql = "SELECT 1 FROM commits WHERE revision = ? AND token = ?"
        return not revision.number or bool(self._database.fetch(sql, revision.number, revision.token))

    @_decoding
    def delta(self, after: int, limit: int, shards: bytes | None = None) -> Delta:
        with self._database.transaction() as connection:
            latest = Revision(*connection.execute(_LATEST).fetchone() or ())
            rows = connection.execute(
                """SELECT profile, id, filter_facts, rows, first_revision, revision
                FROM items WHERE revision > ?1 AND (?3 IS NULL OR instr(?3, substr(id, 1, 1)))
                ORDER BY revision LIMIT ?2""",
                (after, limit, shards),
            ).fetchall()
        self._learn(row[0] for row in rows)
        return Delta(
            rows[-1][5] if len(rows) == limit else latest.number,
            latest,
            self._packer.blocks([(self._profiles[row[0]], *row[1:4]) for row in rows if row[0] is not None]),
            np.array([row[1] for row in rows if row[4] <= after], ID),
        )

    @_decoding
    def descriptors(self) -> dict[str, StoredDescriptor]:
        with self._database.transaction() as connection:
            return {descriptor.identity: descriptor for descriptor in read_descriptors(connection)}

    @_decoding
    def profile_counts(self) -> dict[Profile, int]:
        rows = self._database.fetch("SELECT number, items FROM profiles WHERE items > 0")
        self._learn(number for number, _ in rows)
        return {self._profiles[number]: count for number, count in rows}

    @_decoding
    def profiles(self, ids: Sequence[str]) -> dict[str, Profile]:
        sql = "SELECT id, profile FROM items WHERE id IN ({}) AND profile IS NOT NULL"
        rows = self._database.fetch_by_id(sql, ids)
        self._learn(profile for _, profile in rows)
        return {id.hex(): self._profiles[profile] for id, profile in rows}

    @_decoding
    def facts(self, ids: Sequence[str]) -> dict[str, Facts]:
        sql = "SELECT id, facts FROM items WHERE id IN ({}) AND profile IS NOT NULL"
        return _facts_by_id(self._database.fetch_by_id(sql, ids))

    @_decoding
    def details(self, ids: Sequence[str]) -> Details:
        # Asking for labels on the way costs less than a query that finds none.
        sql = """SELECT id, facts, EXISTS (SELECT 1 FROM labels WHERE item = id)
            FROM items WHERE id IN ({}) AND profile IS NOT NULL"""
        facts = _facts_by_id(rows := self._database.fetch_by_id(sql, ids))
        with_files = [id for id, each in facts.items() if each.kind != "description"]
        labelled = [row[0].hex() for row in rows if row[2]]
        return (
            facts,
            self.files_of(with_files) if with_files else [],
            self.labels_of(labelled) if labelled else [],
        )

    @_decoding
    def items(self, ids: Sequence[str], *, payloads: bool = False) -> dict[str, ItemRecord]:
        with self._database.transaction() as connection:
            rows = fetch_by_id(connection, _ITEMS + " AND id IN ({})", ids)
            return {item.id: item for item in self._item_records(rows, connection if payloads else None)}

    def paths(self) -> Iterator[tuple[Array, list[str]]]:
        files = "SELECT item, relative FROM files WHERE root = ? AND item IS NOT NULL AND NOT missing"
        # Joining them in SQLite takes half as long as fetching each.
        names = """SELECT group_concat(hex(id), ''), CAST('[' || group_concat(facts) || ']' AS BLOB)
            FROM items WHERE revision > ?1 AND revision <= ?1 + ?2 AND substr(filter_facts, -1) = ?3"""
        with _decoding, self._database.transaction() as connection:
            for number, root in connection.execute("SELECT number, path FROM roots").fetchall():
                cursor, folder = connection.execute(files, [number]), os.path.join(os.fsdecode(root), "")
                while rows := cursor.fetchmany(_PATHS_A_PAGE):
                    ids = np.frombuffer(b"".join([id for id, _ in rows]), ID)
                    yield ids, [folder + relative.decode(*_NAME_CODEC) for _, relative in rows]
            [(last,)] = connection.execute("SELECT ifnull(max(revision), 0) FROM items")
            for after in range(0, last, _PATHS_A_PAGE):
                [(digits, facts)] = connection.execute(names, (after, _PATHS_A_PAGE, DESCRIPTION))
                if digits:
                    yield id_array([digits]), [each.name for each in from_json(facts, list[Named])]

    @_decoding
    def roots(self) -> list[str]:
        return [os.fsdecode(path) for (path,) in self._database.fetch("SELECT path FROM roots ORDER BY path")]

    @_decoding
    def files_under(self, root: str, relative: str = "") -> list[FileRecord]:
        sql = f"SELECT root, {_FILE_FIELDS} FROM files WHERE root = (SELECT number FROM roots WHERE path = ?)"
        name = os.fsencode(relative)
        first, beyond = name + os.sep.encode(), name + bytes([ord(os.sep) + 1])
        with self._database.transaction() as connection:

            def select(condition: str = "", *names: bytes) -> list[FileRecord]:
                rows = connection.execute(sql + condition, (os.fsencode(root), *names))
                return _file_records(rows, cache(lambda _: root))

            if not relative:
                return select()
            return select(" AND relative = ?", name) + select(
                " AND relative >= ? AND relative < ?", first, beyond
            )

    @_decoding
    def file_at(self, root: str, relative: str) -> FileRecord | None:
        sql = _FILES + " WHERE path = ? AND relative = ?"
        rows = self._database.fetch(sql, os.fsencode(root), os.fsencode(relative))
        return next(iter(_file_records(rows)), None)

    @_decoding
    def files_of(self, ids: Sequence[str]) -> list[FileRecord]:
        return _file_records(self._database.fetch_by_id(_FILES + " WHERE item IN ({})", ids))

    @_decoding
    def identical_files(self) -> list[FileRecord]:
        # The inner query reads only an index.
        shared = """SELECT item FROM files WHERE NOT missing
            AND item IN (SELECT item FROM files GROUP BY item HAVING count(*) > 1)
            GROUP BY item HAVING count(*) > 1"""
        return _file_records(self._database.fetch(f"{_FILES} WHERE NOT missing AND item IN ({shared})"))

    @_decoding
    def irregular_files(self) -> list[FileRecord]:
        return _file_records(self._database.fetch(_FILES + " WHERE irregular"))

    @_decoding
    def troubles(self, ids: Sequence[str] | None = None) -> list[ContentTrouble]:
        sql = "SELECT item, body FROM troubles"
        if ids is None:
            return _trouble_records(self._database.fetch(sql))
        return _trouble_records(self._database.fetch_by_id(sql + " WHERE item IN ({})", ids))

    @_decoding
    def labels_of(self, ids: Sequence[str]) -> list[Label]:
        return _label_records(self._database.fetch_by_id("SELECT * FROM labels WHERE item IN ({})", ids))

    @_decoding
    def labelled(self, kind: LabelKind, name: str) -> list[str]:
        rows = self._database.fetch("SELECT item FROM labels WHERE kind = ? AND name = ?", kind, name)
        return [item.hex() for (item,) in rows]

    def label_counts(self, kind: LabelKind) -> dict[str, int]:
        sql = """SELECT name, count(*) FROM labels JOIN items ON id = item
            WHERE kind = ? AND profile IS NOT NULL GROUP BY name ORDER BY name"""
        return dict(self._database.fetch(sql, kind))

    @_decoding
    def documents(self, kind: str | None = None) -> list[Document]:
        sql = "SELECT * FROM documents WHERE kind = ifnull(?, kind) ORDER BY kind, name"
        return _document_records(self._database.fetch(sql, kind))

    @_decoding
    def document(self, kind: str, name: str) -> Document | None:
        rows = self._database.fetch("SELECT * FROM documents WHERE kind = ? AND name = ?", kind, name)
        return next(iter(_document_records(rows)), None)

    def dump(self) -> Iterator[Change]:
        with _decoding, self._database.transaction() as connection:

            def batches(sql: str, size: int = _DUMP_BATCH) -> Iterator[list[Any]]:
                cursor = connection.execute(sql)
                return iter(lambda: cursor.fetchmany(size), [])

            yield Change(descriptors=read_descriptors(connection))
            has_payloads = connection.execute("SELECT 1 FROM payloads LIMIT 1").fetchone()
            for rows in batches(_ITEMS, _DUMP_BATCH_WITH_PAYLOADS if has_payloads else _DUMP_BATCH):
                yield Change(items=self._item_records(rows, connection if has_payloads else None))
            for rows in batches("SELECT item, body FROM troubles"):
                yield Change(troubles=_trouble_records(rows))
            for rows in batches("SELECT * FROM labels"):
                yield Change(labels=_label_records(rows))
            for rows in batches(_FILES):
                yield Change(files=_file_records(rows))
            for rows in batches("SELECT * FROM documents"):
                yield Change(documents=_document_records(rows))

    def close(self) -> None:
        self._database.close()

    def _learn(self, profiles: Iterable[int | None]) -> None:
        if set(profiles) - {None} - self._profiles.keys():
            with self._database.transaction() as connection:
                self._packer = Packer([*self._packer.descriptors.values(), *read_descriptors(connection)])
                found = read_profiles(connection)
                if set().union(*found.values()) - self._packer.descriptors.keys():
                    raise StoreError(DAMAGED)
                self._profiles |= found

    def _item_records(self, rows: list[Any], with_payloads: sqlite3.Connection | None) -> list[ItemRecord]:
        self._learn(row[1] for row in rows)
        payloads: dict[bytes, dict[str, bytes]] = {}
        if with_payloads:
            sql, ids = "SELECT * FROM payloads WHERE item IN ({})", [row[0].hex() for row in rows]
            for id, identity, payload in fetch_by_id(with_payloads, sql, ids):
                payloads.setdefault(id, {})[identity] = payload
        unpackers = {
            number: self._packer.unpacker(self._profiles[number]) for number in {row[1] for row in rows}
        }
        return [
            ItemRecord(id.hex(), facts, unpackers[profile](packed), payloads.get(id))
            for (id, profile, _, packed), facts in zip(rows, _facts([row[2] for row in rows]), strict=True)
        ]


def _facts(texts: list[str]) -> list[Facts]:
    return from_json(f"[{','.join(texts)}]", list[Facts])


def _facts_by_id(rows: list[Any]) -> dict[str, Facts]:
    return dict(zip([row[0].hex() for row in rows], _facts([row[1] for row in rows]), strict=True))


def _file_records(rows: Iterable[Any], root_from: Callable[[Any], str] = _root_from) -> list[FileRecord]:
    return [
        FileRecord(
            root_from(root),
            relative.decode(*_NAME_CODEC),
            size,
            modified,
            item and item.hex(),
            trouble and from_json(trouble, Trouble),
            bool(missing),
            replaces and replaces.hex(),
        )
        for root, relative, size, modified, item, trouble, missing, replaces in rows
    ]


def _trouble_records(rows: list[Any]) -> list[ContentTrouble]:
    return [ContentTrouble(item.hex(), from_json(body, Trouble)) for item, body in rows]


def _label_records(rows: list[Any]) -> list[Label]:
    return [Label(kind, name, item.hex()) for kind, name, item in rows]


def _document_records(rows: list[Any]) -> list[Document]:
    return [Document(kind, name, json.loads(body)) for kind, name, body in rows]
