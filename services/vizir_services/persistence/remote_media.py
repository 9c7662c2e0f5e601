"""The originals and thumbnails of a persistence service."""

import hashlib
import io
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import batched

import grpc

from vizir.errors import UnavailableError
from vizir.library.originals import check_upload_size
from vizir.paths import AnyPath
from vizir.search.query import Example
from vizir.store.records import id_from
from vizir_services.rpc.paging import pages
from vizir_services.rpc.retrying import PATIENCE, retried
from vizir_services.v1.common_pb2 import Ids
from vizir_services.v1.media_pb2 import (
    LackingRequest,
    MediaChunk,
    MediaId,
    MediaRange,
    StoredThumbnail,
    StoredThumbnails,
)
from vizir_services.v1.media_pb2_grpc import MediaServiceStub

CHUNK = 2**20
_IDS_AT_ONCE = 500  # Each may come with a path of 4 KiB.
_DEADLINE = 1800  # Seconds, for calls that move or hash whole files.


def thumbnail_pages(thumbnails: Mapping[str, bytes]) -> Iterator[StoredThumbnails]:
    if thumbnails:
        each = [StoredThumbnail(id=id, jpeg=jpeg) for id, jpeg in thumbnails.items()]
        yield from pages(StoredThumbnails(thumbnails=each))


class RemoteMedia:
    """While the service is away, a call is repeated for `patience` seconds."""

    def __init__(self, channel: grpc.Channel, patience: float = PATIENCE) -> None:
        self._stub = MediaServiceStub(channel)
        self._patience = patience

    def lacking(self, ids: Sequence[str], paths: Mapping[str, str] | None = None) -> list[str]:
        """The ids that need an upload. `paths` says, by id, where a shared mount may hold them."""
        lacking: list[str] = []
        for some in batched(ids, _IDS_AT_ONCE):
            places = {id: os.fsencode(paths[id]) for id in some if id in paths} if paths else {}
            call = partial(self._stub.Lacking, LackingRequest(ids=some, paths=places), timeout=_DEADLINE)
            lacking += retried(call, self._patience).ids
        return lacking

    def upload(self, source: AnyPath | bytes) -> str:
        """Returns the content's id. Raises `OSError` if the file cannot be read."""
        check_upload_size(len(source) if isinstance(source, bytes) else os.path.getsize(source))

        def opened() -> io.BytesIO | io.BufferedReader:
            return io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb")

        with opened() as file:
            id = id_from(hashlib.file_digest(file, hashlib.sha256))

        def chunks() -> Iterator[MediaChunk]:
            with opened() as file:
                while data := file.read(CHUNK):
                    yield MediaChunk(data=data, id=id)

        return retried(lambda: self._stub.Upload(chunks(), timeout=_DEADLINE), self._patience).id

    def original(self, id: str) -> Example | None:
        chunks = retried(lambda: list(self._stub.Download(MediaId(id=id), timeout=_DEADLINE)), self._patience)
        if not chunks:
            return None
        return Example(content=b"".join(chunk.data for chunk in chunks), name=os.fsdecode(chunks[0].name))

    def read_range(self, id: str, offset: int, size: int) -> bytes:
        request = MediaRange(id=id, offset=offset, size=size)
        return retried(lambda: self._stub.ReadRange(request, timeout=_DEADLINE), self._patience).data

    def get(self, id: str) -> bytes | None:
        return retried(lambda: self._stub.GetThumbnail(MediaId(id=id)), self._patience).jpeg or None

    def put(self, id: str, thumbnail: bytes) -> None:
        with suppress(UnavailableError):
            self._stub.PutThumbnail(StoredThumbnail(id=id, jpeg=thumbnail))

    def get_many(self, ids: Sequence[str]) -> dict[str, bytes]:
        call = partial(self._stub.GetThumbnails, Ids(ids=ids), timeout=_DEADLINE)
        found = retried(lambda: list(call()), self._patience) if ids else []
        return {thumbnail.id: thumbnail.jpeg for page in found for thumbnail in page.thumbnails}

    def put_many(self, thumbnails: Mapping[str, bytes]) -> None:
        with suppress(UnavailableError):
            for page in thumbnail_pages(thumbnails):
                self._stub.PutThumbnails(page, timeout=_DEADLINE)

    def drop(self, id: str) -> None:
        with suppress(UnavailableError):
            self._stub.DropThumbnail(MediaId(id=id))
