"""Serves a store to callers that are not trusted to send well-formed changes."""

from collections.abc import Callable, Iterator

import grpc

from vizir.errors import InvalidArgumentError
from vizir.library.checking import check_change
from vizir.store.interface import Details, Store
from vizir.store.packing import Packer
from vizir.store.records import Change, Revision
from vizir_services.persistence.store_messages import (
    LARGEST_CHANGE,
    DeltaQuery,
    Records,
    Request,
    Subject,
    delta_parts,
    path_pages,
    reply_with,
)
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.rpc.paging import pages
from vizir_services.v1 import store_pb2 as wire
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.store_pb2_grpc import StoreServiceServicer, add_StoreServiceServicer_to_server
lazy from vizir_services.rpc.server import Server


def add_store(server: Server, store: Store) -> None:
    add_StoreServiceServicer_to_server(StoreServicer(store), server.grpc)


class StoreServicer(StoreServiceServicer):
    def __init__(self, store: Store) -> None:
        self._store = store

    def Write(self, request_iterator: Iterator[wire.ChangePage], context: grpc.ServicerContext) -> Empty:
        whole, size, more = wire.StoreChange(), 0, False
        for page in request_iterator:
            if (size := size + page.ByteSize()) > LARGEST_CHANGE:
                raise InvalidArgumentError(f"A change may take at most {LARGEST_CHANGE:,} bytes.")
            whole.MergeFrom(page.change)
            more = page.more
        if more:
            raise InvalidArgumentError("The change lacks its last page.")
        change = from_message(whole, Change)
        check_change(change, Packer([*self._store.descriptors().values(), *change.descriptors]))
        self._store.write(change)
        return Empty()

    def GetRevision(self, request: Empty, context: grpc.ServicerContext) -> wire.StoreRevision:
        return to_message(self._store.revision(), wire.StoreRevision)

    def WentThrough(
        self, request: wire.StoreRevision, context: grpc.ServicerContext
    ) -> wire.WentThroughReply:
        return wire.WentThroughReply(went_through=self._store.went_through(from_message(request, Revision)))

    def Read(self, request: wire.StoreRequest, context: grpc.ServicerContext) -> wire.StoreReply:
        return reply_with(self._records(request), request.takes_packed)

    def ReadPages(
        self, request: wire.StoreRequest, context: grpc.ServicerContext
    ) -> Iterator[wire.StoreRecords]:
        yield from pages(to_message(self._records(request), wire.StoreRecords))

    def GetDelta(self, request: wire.DeltaRequest, context: grpc.ServicerContext) -> Iterator[wire.DeltaPart]:
        query = from_message(request, DeltaQuery)
        yield from delta_parts(self._store.delta(query.after, query.limit, query.shards))

    def Dump(self, request: Empty, context: grpc.ServicerContext) -> Iterator[wire.StoreChange]:
        for change in self._store.dump():
            yield from pages(to_message(change, wire.StoreChange))

    def ListPaths(self, request: Empty, context: grpc.ServicerContext) -> Iterator[wire.StorePaths]:
        for ids, paths in self._store.paths():
            yield from path_pages(ids, paths)

    def _records(self, message: wire.StoreRequest) -> Records:
        request = from_message(message, Request)
        return _READERS[request.subject](self._store, request)


def _details(details: Details) -> Records:
    facts, files, labels = details
    return Records(facts=facts, files=files, labels=labels)


def _revision_and_items(store: Store, request: Request) -> Records:
    revision, items = store.revision_and_items(request.ids)
    return Records(revisions=[revision], items=list(items.values()))


def _document(store: Store, request: Request) -> Records:
    document = store.document(request.document_kind or "", request.document_name)
    return Records(documents=[document] if document else [])


_READERS: dict[Subject, Callable[[Store, Request], Records]] = {
    "descriptors": lambda store, _: Records(descriptors=list(store.descriptors().values())),
    "profile-counts": lambda store, _: Records(profile_counts=list(store.profile_counts().items())),
    "profiles": lambda store, r: Records(profiles=store.profiles(r.ids)),
    "facts": lambda store, r: Records(facts=store.facts(r.ids)),
    "items": lambda store, r: Records(items=list(store.items(r.ids, payloads=r.payloads).values())),
    "revision-and-items": _revision_and_items,
    "details": lambda store, r: _details(store.details(r.ids)),
    "details-with-videos": lambda store, r: _details(store.details_with_videos(r.ids)),
    "roots": lambda store, _: Records(roots=store.roots()),
    "files-under": lambda store, r: Records(files=store.files_under(r.root, r.relative)),
    "file-at": lambda store, r: Records(files=[file] if (file := store.file_at(r.root, r.relative)) else []),
    "files-of": lambda store, r: Records(files=store.files_of(r.ids)),
    "irregular-files": lambda store, _: Records(files=store.irregular_files()),
    "troubles": lambda store, _: Records(troubles=store.troubles()),
    "troubles-of": lambda store, r: Records(troubles=store.troubles(r.ids)),
    "labels-of": lambda store, r: Records(labels=store.labels_of(r.ids)),
    "labelled": lambda store, r: Records(ids=store.labelled(r.label_kind, r.label_name)),
    "label-counts": lambda store, r: Records(label_counts=store.label_counts(r.label_kind)),
    "documents": lambda store, r: Records(documents=store.documents(r.document_kind)),
    "document": _document,
}
