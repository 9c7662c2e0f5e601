"""The library as a service of the mesh sees it."""

import threading
from pathlib import Path

from vizir.errors import InvalidArgumentError
from vizir.indexing.options import IndexOptions
from vizir.indexing.report import IndexReport, ProgressListener
from vizir.library.stored import StoredLibrary
from vizir.search.examples import ExampleReader
from vizir.search.plan import Scanner
from vizir.store.interface import Store
from vizir_services.extractor.describer import RemoteDescriber
from vizir_services.persistence.remote_media import RemoteMedia


class MeshLibrary(StoredLibrary):
    """It borrows its parts from the service, which closes them."""

    def __init__(
        self,
        store: Store,
        scanner: Scanner,
        media: RemoteMedia,
        describer: RemoteDescriber,
        cache: Path | None = None,
    ) -> None:
        reader = ExampleReader(store, media.original, describer)
        super().__init__("mesh", store, scanner, reader, media, cache)
        self._media = media

    def close(self) -> None:
        pass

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
