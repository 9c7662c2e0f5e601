"""The store of a persistence service."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import grpc

from vizir.arrays import Array
from vizir.errors import StoreError
from vizir.store.interface import Delta, Details, Profile, Store
from vizir.store.records import (
    Change,
    ContentTrouble,
    Document,
    Facts,
    FileRecord,
    ItemRecord,
    Label,
    LabelKind,
    Revision,
    StoredDescriptor,
)
from vizir_services.persistence.store_messages import (
    Records,
    Request,
    Subject,
    delta_from,
    paths_from,
    records_from,
)
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.rpc.paging import batches, pages
from vizir_services.rpc.retrying import PATIENCE, retried
from vizir_services.v1 import store_pb2 as wire
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.store_pb2_grpc import StoreServiceStub

_IDS_AT_ONCE = 50_000
_FEW_IDS = 1000  # Their records most likely fit one message, which is cheaper than a stream.
_UNBOUNDED = {"files-under", "irregular-files", "troubles", "labelled"}
_BULK_DEADLINE = 600  # Seconds.
_DUMP_DEADLINE = 24 * 3600


class RemoteStore(Store):
    """While the service is away, a call is repeated for `patience` seconds."""

    def __init__(self, channel: grpc.Channel, patience: float = PATIENCE) -> None:
        self._stub = StoreServiceStub(channel)
        self._patience = patience
        self._closed = False

    def write(self, change: Change) -> None:
        if change:
            parts = [
                wire.ChangePage(change=p, more=True) for p in pages(to_message(change, wire.StoreChange))
            ]
            parts[-1].more = False
            self._call(lambda: self._stub.Write(iter(parts), timeout=_BULK_DEADLINE))
            self._written(change)

    def revision(self) -> Revision:
        reply = self._call(lambda: self._stub.GetRevision(Empty()))
        return Revision(reply.number, reply.token)

    def went_through(self, revision: Revision) -> bool:
        request = to_message(revision, wire.StoreRevision)
        return self._call(lambda: self._stub.WentThrough(request)).went_through

    def delta(self, after: int, limit: int, shards: bytes | None = None) -> Delta:
        request = wire.DeltaRequest(after=after, limit=limit, shards=shards)
        return self._call(lambda: delta_from(self._stub.GetDelta(request, timeout=_BULK_DEADLINE)))

    def descriptors(self) -> dict[str, StoredDescriptor]:
        return {descriptor.identity: descriptor for descriptor in self._read("descriptors").descriptors}

    def profile_counts(self) -> dict[Profile, int]:
        return dict(self._read("profile-counts").profile_counts)

    def profiles(self, ids: Sequence[str]) -> dict[str, Profile]:
        return self._read("profiles", ids).profiles

    def facts(self, ids: Sequence[str]) -> dict[str, Facts]:
        return self._read("facts", ids).facts

    def items(self, ids: Sequence[str], *, payloads: bool = False) -> dict[str, ItemRecord]:
        return {item.id: item for item in self._read("items", ids, payloads=payloads).items}

    def revision_and_items(self, ids: Sequence[str]) -> tuple[Revision, dict[str, ItemRecord]]:
        if not ids:
            return self.revision(), {}
        records = self._read("revision-and-items", ids)
        return records.revisions[0], {item.id: item for item in records.items}

    def details_with_videos(self, ids: Sequence[str]) -> Details:
        if len(ids) > _IDS_AT_ONCE:  # Each batch might bring the same video's files.
            return super().details_with_videos(ids)
        records = self._read("details-with-videos", ids)
        return records.facts, records.files, records.labels

    def details(self, ids: Sequence[str]) -> Details:
        records = self._read("details", ids)
        return records.facts, records.files, records.labels

    def paths(self) -> Iterator[tuple[Array, list[str]]]:
        # Repeated as a whole, so the pages are gathered first.
        pages = self._call(lambda: list(self._stub.ListPaths(Empty(), timeout=_BULK_DEADLINE)))
        return map(paths_from, pages)

    def roots(self) -> list[str]:
        return self._read("roots").roots

    def files_under(self, root: str, relative: str = "") -> list[FileRecord]:
        return self._read("files-under", root=root, relative=relative).files

    def file_at(self, root: str, relative: str) -> FileRecord | None:
        return next(iter(self._read("file-at", root=root, relative=relative).files), None)

    def files_of(self, ids: Sequence[str]) -> list[FileRecord]:
        return self._read("files-of", ids).files

    def irregular_files(self) -> list[FileRecord]:
        return self._read("irregular-files").files

    def troubles(self, ids: Sequence[str] | None = None) -> list[ContentTrouble]:
        return self._read("troubles" if ids is None else "troubles-of", ids).troubles

    def labels_of(self, ids: Sequence[str]) -> list[Label]:
        return self._read("labels-of", ids).labels

    def labelled(self, kind: LabelKind, name: str) -> list[str]:
        return self._read("labelled", label_kind=kind, label_name=name).ids

    def label_counts(self, kind: LabelKind) -> dict[str, int]:
        return self._read("label-counts", label_kind=kind).label_counts

    def documents(self, kind: str | None = None) -> list[Document]:
        return self._read("documents", document_kind=kind).documents

    def document(self, kind: str, name: str) -> Document | None:
        return next(iter(self._read("document", document_kind=kind, document_name=name).documents), None)

    def dump(self) -> Iterator[Change]:
        # Not repeated: a second attempt would be another snapshot.
        for page in self._stub.Dump(Empty(), timeout=_DUMP_DEADLINE):
            yield from_message(page, Change)

    def close(self) -> None:
        self._closed = True

    def _read(self, subject: Subject, ids: Sequence[str] | None = None, **fields: Any) -> Records:
        if ids is not None and not ids:
            return Records()
        requests = [
            to_message(Request(subject, list(batch), takes_packed=True, **fields), wire.StoreRequest)
            for batch in batches(ids or [], _IDS_AT_ONCE)
        ]
        if len(ids or ()) <= _FEW_IDS and subject not in _UNBOUNDED:
            reply = self._call(lambda: self._stub.Read(requests[0]))
            if not reply.too_large:
                return records_from(reply)
        whole = wire.StoreRecords()
        for request in requests:
            for page in self._pages(request):
                whole.MergeFrom(page)
        return from_message(whole, Records)

    def _pages(self, request: wire.StoreRequest) -> list[wire.StoreRecords]:
        return self._call(lambda: list(self._stub.ReadPages(request, timeout=_BULK_DEADLINE)))

    def _call[Result](self, call: Callable[[], Result]) -> Result:
        if self._closed:
            raise StoreError("The library is closed.")
        return retried(call, self._patience)
