"""Adds the parts of an export to a store. They come from outside, so they are checked first."""

import os
from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from vizir.descriptors.extraction import checked_rows
from vizir.descriptors.stored import installed_form
from vizir.errors import InvalidArgumentError
from vizir.indexing.exclusion import rules_in
from vizir.indexing.roots import claim_root, files_within
from vizir.labels import label_name
from vizir.library.transfer import ImportReport, Part
from vizir.paths import is_within
from vizir.search.choosing import SCHEME
from vizir.search.schemes import Scheme
from vizir.serial import from_builtins
from vizir.store.interface import Store
from vizir.store.packing import Packer
from vizir.store.records import Change, FileRecord, ItemRecord
from vizir.thumbnails import Thumbnails

_RECORDS_AT_ONCE = 50_000
_BYTES_AT_ONCE = 2**26


def restore(store: Store, thumbnails: Thumbnails, parts: Iterable[Part]) -> ImportReport:
    try:
        return _restore(store, thumbnails, parts)
    except UnicodeEncodeError as error:
        raise InvalidArgumentError(f"The export holds a bad name: {error.object!r:.200}.") from None


def _restore(store: Store, thumbnails: Thumbnails, parts: Iterable[Part]) -> ImportReport:
    roots, documents = store.roots(), {(d.kind, d.name): d.body for d in store.documents()}
    packer = Packer(store.descriptors().values())
    report, pending, size = ImportReport(), Change(), 0
    displaced: set[str] = set()  # Items at paths that this library knows better.
    for part in parts:
        change = part.change or Change()
        packer = Packer([*packer.descriptors.values(), *change.descriptors])
        size += _check(change, packer)
        report.items += len(change.items)
        pending.descriptors += change.descriptors
        pending.items += _without_outdated_rows(store, change.items, packer)
        pending.troubles += change.troubles
        pending.labels += change.labels
        for file in change.files:
            if not _is_known(store, roots, file):
                pending.files.append(file)
            elif file.item:
                displaced.add(file.item)
        for document in change.documents:
            if (document.kind, document.name) not in documents:
                pending.documents.append(document)
            elif documents[document.kind, document.name] != document.body:
                report.notes.append(f"The library's own {document.kind} {document.name} was kept.")
        for id, thumbnail in part.thumbnails.items():
            thumbnails.put(id, thumbnail)
        if len(pending) >= _RECORDS_AT_ONCE or size >= _BYTES_AT_ONCE:
            store.write(pending)
            pending, size = Change(), 0
    store.write(pending)
    homeless = displaced - {file.item for file in store.files_of(list(displaced))}
    report.items -= len(store.profiles(list(homeless)))
    store.write(Change(dropped_items=sorted(homeless)))
    for id in homeless:
        thumbnails.drop(id)
    for root in store.roots():
        claim_root(store, root)
    return report


def _check(change: Change, packer: Packer) -> int:
    """Returns the bytes that its items hold."""
    size = sum(len(packer.pack(i.rows)[1]) + sum(map(len, (i.payloads or {}).values())) for i in change.items)
    for identity in {identity for item in change.items for identity in item.rows}:
        if descriptor := installed_form(packer.descriptors[identity]):
            rows = b"".join(item.rows.get(identity, b"") for item in change.items)
            checked_rows(descriptor, np.frombuffer(rows, descriptor.dtype).reshape(-1, descriptor.length))
    for label in change.labels:
        label_name(label.name)
    for file in change.files:
        is_plain = os.path.normpath(file.path) == file.path.rstrip(os.sep) and "\0" not in file.path
        if not (is_plain and os.path.isabs(file.root)) or os.path.isabs(file.relative):
            raise InvalidArgumentError(f"The export holds a bad path: {file.path!r:.200}.")
    for document in change.documents:
        if document.kind == SCHEME:
            from_builtins(document.body, Scheme)
    rules_in(change.documents)
    return size


def _without_outdated_rows(store: Store, items: list[ItemRecord], packer: Packer) -> list[ItemRecord]:
    """Rows that no installed descriptor can use must not displace another version that an item has here."""
    known = packer.descriptors
    outdated = {key for key in {key for item in items for key in item.rows} if not installed_form(known[key])}
    profiles = store.profiles([item.id for item in items]) if outdated else {}

    def trimmed(item: ItemRecord) -> ItemRecord:
        held = {known[key].spelling for key in profiles[item.id] if key in known}
        rows = {k: row for k, row in item.rows.items() if k not in outdated or known[k].spelling not in held}
        return replace(
            item, rows=rows, payloads={k: p for k, p in (item.payloads or {}).items() if k in rows}
        )

    return [trimmed(item) if item.id in profiles else item for item in items]


def _is_known(store: Store, roots: list[str], file: FileRecord) -> bool:
    return any(is_within(file.path, root) for root in roots) and bool(files_within(store, file.path))
