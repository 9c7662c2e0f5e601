"""Adds the parts of an export to a store. They come from outside, so they are checked first."""

from collections.abc import Iterable

from msgspec.structs import replace

from vizir.descriptors.stored import installed_form
from vizir.errors import InvalidArgumentError
from vizir.indexing.job_status import without_jobs
from vizir.indexing.roots import claim_root, files_within
from vizir.library.checking import check_change
from vizir.library.transfer import ImportReport, Part
from vizir.paths import is_within
from vizir.store.interface import Store
from vizir.store.packing import Packer
from vizir.store.records import Change, FileRecord, ItemRecord
from vizir.store.video_parts import count_whole, parts_of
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
        size += check_change(change, packer)
        report.items += count_whole(change.items)
        pending.descriptors += change.descriptors
        pending.items += _without_outdated_rows(store, change.items, packer)
        pending.troubles += change.troubles
        pending.labels += change.labels
        for file in change.files:
            if not _is_known(store, roots, file):
                pending.files.append(file)
            elif file.item:
                displaced.add(file.item)
        for document in without_jobs(change.documents):
            if (document.kind, document.name) not in documents:
                pending.documents.append(document)
            elif documents[document.kind, document.name] != document.body:
                report.notes.append(f"The library's own {document.kind} {document.name} was kept.")
        thumbnails.put_many(part.thumbnails)
        if len(pending) >= _RECORDS_AT_ONCE or size >= _BYTES_AT_ONCE:
            store.write(pending)
            pending, size = Change(), 0
    store.write(pending)
    homeless = displaced - {file.item for file in store.files_of(list(displaced))}
    report.items -= len(store.profiles(list(homeless)))
    homeless.update(parts_of(store, list(homeless)))
    store.write(Change(dropped_items=sorted(homeless)))
    for id in homeless:
        thumbnails.drop(id)
    for root in store.roots():
        claim_root(store, root)
    return report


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
