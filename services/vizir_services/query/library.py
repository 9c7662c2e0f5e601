"""The library as a service of the mesh sees it."""

import threading
from functools import lru_cache, partial
from pathlib import Path

from vizir.columns.block import id_list
from vizir.errors import InvalidArgumentError
from vizir.indexing.options import IndexOptions
from vizir.indexing.report import IndexReport, ProgressListener
from vizir.items import Item
from vizir.library.stored import StoredLibrary
from vizir.search.examples import ExampleReader
from vizir.search.where import Where
from vizir.store.interface import Store
from vizir.store.lookup import items_of
from vizir_services.extractor.describer import RemoteDescriber
from vizir_services.persistence.remote_media import RemoteMedia
from vizir_services.query.pager import Pager
from vizir_services.query.scanner import MeshScanner

_PAGERS_KEPT = 16


class MeshLibrary(StoredLibrary):
    """It borrows its parts from the service, which closes them."""

    def __init__(
        self,
        store: Store,
        scanner: MeshScanner,
        media: RemoteMedia,
        describer: RemoteDescriber,
        cache: Path | None = None,
    ) -> None:
        reader = ExampleReader(store, media.original, describer)
        super().__init__("mesh", store, scanner, reader, media, cache)
        self._media = media
        self._pager = lru_cache(_PAGERS_KEPT)(
            lambda revision, where: Pager(partial(scanner.listed, revision), where)
        )

    def close(self) -> None:
        pass

    def _browse(self, where: Where, offset: int, limit: int | None) -> list[Item]:
        return items_of(self._store, id_list(self._pager(self._store.revision(), where).page(offset, limit)))

    def _count(self, where: Where) -> int:
        return len(self) if where == Where() else len(self._pager(self._store.revision(), where))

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
