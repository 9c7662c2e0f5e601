"""The library as a service of the mesh sees it."""

import threading
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import grpc

from vizir.errors import InvalidArgumentError
from vizir.indexing.options import IndexOptions
from vizir.indexing.report import IndexReport, ProgressListener
from vizir.library.stored import StoredLibrary
from vizir.library.transfer import ImportReport
from vizir.search.examples import ExampleReader
from vizir.store.interface import Store
from vizir_services.extractor.describer import RemoteDescriber
from vizir_services.library.transfers import download_export, upload_export
from vizir_services.persistence.remote_media import RemoteMedia
from vizir_services.query.scanner import MeshScanner
from vizir_services.rpc.retrying import PATIENCE, retried
from vizir_services.v1.transfer_pb2_grpc import TransferServiceStub


class MeshLibrary(StoredLibrary):
    """It borrows its parts from the service, which closes them."""

    def __init__(
        self,
        store: Store,
        scanner: MeshScanner,
        persistence: grpc.Channel,
        describer: RemoteDescriber,
        cache: Path | None = None,
    ) -> None:
        media = RemoteMedia(persistence)
        reader = ExampleReader(store, media.original, describer)
        super().__init__("mesh", store, scanner, reader, media, cache)
        self._media = media
        self._transfers = TransferServiceStub(persistence)

    def close(self) -> None:
        pass

    def export_stream(self) -> Iterator[bytes]:
        def begun() -> Iterator[bytes]:
            pieces = download_export(self._transfers)
            return chain([next(pieces)], pieces)

        # Once a piece has gone to the caller, it is too late to start again.
        yield from retried(begun, PATIENCE)

    def _restore(self, file: Path, name: str) -> ImportReport:
        return retried(lambda: upload_export(self._transfers, file, name), PATIENCE)

    def _index(
        self,
        paths: list[str],
        options: IndexOptions,
        progress: ProgressListener | None,
        cancel: threading.Event | None,
    ) -> IndexReport:
        raise InvalidArgumentError("A peer reads no files. Index through JobService.")

    def _read_original(self, id: str, offset: int, size: int) -> bytes:
        return self._media.read_range(id, offset, size)
