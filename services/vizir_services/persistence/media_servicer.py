"""Serves originals and thumbnails."""

import hashlib
import os
from collections.abc import Iterator

import grpc

from vizir.errors import InvalidArgumentError
from vizir.serial import from_builtins
from vizir.store.records import ItemId, id_from
from vizir_services.persistence.media import Media
from vizir_services.persistence.remote_media import CHUNK, thumbnail_pages
from vizir_services.rpc.paging import batches, pieces
from vizir_services.v1.common_pb2 import Empty, Ids
from vizir_services.v1.media_pb2 import (
    LackingRequest,
    MediaChunk,
    MediaId,
    MediaRange,
    StoredThumbnail,
    StoredThumbnails,
)
from vizir_services.v1.media_pb2_grpc import MediaServiceServicer, add_MediaServiceServicer_to_server
lazy from vizir_services.rpc.server import Server

_THUMBNAILS_AT_ONCE = 100


def add_media(server: Server, media: Media) -> None:
    add_MediaServiceServicer_to_server(MediaServicer(media), server.grpc)


class MediaServicer(MediaServiceServicer):
    def __init__(self, media: Media) -> None:
        self._media = media

    def Lacking(self, request: LackingRequest, context: grpc.ServicerContext) -> Ids:
        paths = {id: os.fsdecode(path) for id, path in request.paths.items()}
        return Ids(ids=self._media.lacking([_checked(id) for id in request.ids], paths))

    def Upload(self, request_iterator: Iterator[MediaChunk], context: grpc.ServicerContext) -> MediaId:
        return MediaId(id=self._media.keep(_verified(request_iterator)))

    def Download(self, request: MediaId, context: grpc.ServicerContext) -> Iterator[MediaChunk]:
        if original := self._media.original(_checked(request.id)):
            chunks = pieces(original.content or b"", CHUNK)
            yield MediaChunk(data=next(chunks, b""), name=os.fsencode(original.name))
            yield from (MediaChunk(data=data) for data in chunks)

    def ReadRange(self, request: MediaRange, context: grpc.ServicerContext) -> MediaChunk:
        size = min(request.size, CHUNK)
        return MediaChunk(data=self._media.read_range(_checked(request.id), request.offset, size))

    def GetThumbnail(self, request: MediaId, context: grpc.ServicerContext) -> StoredThumbnail:
        return StoredThumbnail(id=request.id, jpeg=self._media.get(_checked(request.id)) or b"")

    def PutThumbnail(self, request: StoredThumbnail, context: grpc.ServicerContext) -> Empty:
        self._media.put(_checked(request.id), request.jpeg)
        return Empty()

    def GetThumbnails(self, request: Ids, context: grpc.ServicerContext) -> Iterator[StoredThumbnails]:
        for ids in batches(list(map(_checked, request.ids)), _THUMBNAILS_AT_ONCE):
            yield from thumbnail_pages(self._media.get_many(ids))

    def PutThumbnails(self, request: StoredThumbnails, context: grpc.ServicerContext) -> Empty:
        self._media.put_many({_checked(each.id): each.jpeg for each in request.thumbnails})
        return Empty()

    def DropThumbnail(self, request: MediaId, context: grpc.ServicerContext) -> Empty:
        self._media.drop(_checked(request.id))
        return Empty()


def _checked(id: str) -> str:
    """Ids become file names."""
    return from_builtins([id], list[ItemId])[0]


def _verified(chunks: Iterator[MediaChunk]) -> Iterator[bytes]:
    digest, expected = hashlib.sha256(), ""
    for chunk in chunks:
        expected = chunk.id or expected
        digest.update(chunk.data)
        yield chunk.data
    if expected and expected != id_from(digest):
        raise InvalidArgumentError("The content of the upload does not have the id that it was sent with.")
