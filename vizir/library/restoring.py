"""Adds the parts of an export to a store. They come from outside, so they are checked first."""

import time
from collections.abc import Iterable, Iterator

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
from vizir.store.records import Change, Document, FileRecord, ItemRecord
from vizir.store.video_parts import count_whole, parts_of
from vizir.thumbnails import Thumbnails

_RECORDS_AT_ONCE = 50_000
_BYTES_AT_ONCE = 2**26
_SECONDS_AT_ONCE = 3  # Other writers wait meanwhile, and thumbnails may go to a slow disk.


def restore(store: Store, thumbnails: Thumbnails, parts: Iterable[Part]) -> ImportReport:
    restorer = _Restorer(store, thumbnails, iter(parts))
    try:
        while not restorer.has_ended:
            store.write_together(restorer.next_changes())
        return restorer.finish()
    except UnicodeEncodeError as error:
        raise InvalidArgumentError(f"The export holds a bad name: {error.object!r:.200}.") from None


class _Restorer:
    def __init__(self, store: Store, thumbnails: Thumbnails, parts: Iterator[Part]) -> None:
        self.has_ended = False
        self._store, self._thumbnails, self._parts = store, thumbnails, parts
        self._roots, self._documents = store.roots(), {(d.kind, d.name): d.body for d in store.documents()}
        self._packer = Packer(store.descriptors().values())
        self._report = ImportReport()
        self._displaced: set[str] = set()  # Items at paths that this library knows better.

    def next_changes(self) -> Iterator[Change]:
        """As many as make one write."""
        records, size, deadline = 0, 0, time.monotonic() + _SECONDS_AT_ONCE
        for part in self._parts:
            change = part.change or Change()
            if change.descriptors:
                self._packer = Packer([*self._packer.descriptors.values(), *change.descriptors])
            size += check_change(change, self._packer)
            records += len(change)
            self._report.items += count_whole(change.items)
            self._thumbnails.put_many(part.thumbnails)
            yield Change(
                descriptors=change.descriptors,
                items=_without_outdated_rows(self._store, change.items, self._packer),
                troubles=change.troubles,
                labels=change.labels,
                files=list(self._new_files(change.files)),
                documents=list(self._new_documents(change.documents)),
            )
            if records >= _RECORDS_AT_ONCE or size >= _BYTES_AT_ONCE or time.monotonic() > deadline:
                return
        self.has_ended = True

    def finish(self) -> ImportReport:
        store = self._store
        homeless = self._displaced - {file.item for file in store.files_of(list(self._displaced))}
        self._report.items -= len(store.profiles(list(homeless)))
        homeless.update(parts_of(store, list(homeless)))
        store.write(Change(dropped_items=sorted(homeless)))
        for id in homeless:
            self._thumbnails.drop(id)
        for root in store.roots():
            claim_root(store, root)
        return self._report

    def _new_files(self, files: list[FileRecord]) -> Iterator[FileRecord]:
        for file in files:
            if not _is_known(self._store, self._roots, file):
                yield file
            elif file.item:
                self._displaced.add(file.item)

    def _new_documents(self, documents: list[Document]) -> Iterator[Document]:
        for document in without_jobs(documents):
            if (document.kind, document.name) not in self._documents:
                yield document
            elif self._documents[document.kind, document.name] != document.body:
                self._report.notes.append(f"The library's own {document.kind} {document.name} was kept.")


def _without_outdated_rows(store: Store, items: list[ItemRecord], packer: Packer) -> list[ItemRecord]:
    """Rows that no installed descriptor can use must not displace another version that an item has here."""
    known = packer.descriptors
    outdated = {key for key in set().union(*[item.rows for item in items]) if not installed_form(known[key])}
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
