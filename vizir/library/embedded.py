"""A library in a folder, served by the calling process."""

import os
import threading
from contextlib import suppress
from pathlib import Path

from vizir.columns.cache import ColumnCache, Snapshot
from vizir.descriptors.extraction import prepare_all
from vizir.descriptors.stored import stored_form
from vizir.errors import StoreError
from vizir.indexing.options import IndexOptions
from vizir.indexing.report import IndexReport, ProgressListener
from vizir.indexing.supervisor import WorkerPool
from vizir.indexing.walk import CACHE_TAG
from vizir.library.originals import ORIGINALS, Originals
from vizir.library.stored import StoredLibrary
from vizir.paths import shown
from vizir.search.choosing import Holdings
from vizir.search.examples import ExampleReader
from vizir.search.query import Example
from vizir.search.scanning.scanner import ColumnScanner
from vizir.store.sqlite import SqliteStore
from vizir.thumbnails import ThumbnailFolder
lazy from vizir.indexing.job import LocalIndexJob
lazy from vizir.indexing.survey import Survey

DATABASE = "library.sqlite"
CACHE = "vizir-cache"


class EmbeddedLibrary(StoredLibrary):
    def __init__(self, folder: Path) -> None:
        prepare_folder(folder)
        self.folder = folder
        self.store = store = SqliteStore(folder / DATABASE)
        self._columns = ColumnCache(store, folder / CACHE / "columns")
        self._originals = Originals(store, folder / ORIGINALS)
        store.listeners += (self._originals.follow,)
        reader = ExampleReader(store, self._original)
        thumbnails = ThumbnailFolder(folder / CACHE / "thumbnails")
        scanner = ColumnScanner(store, self._columns)
        super().__init__(str(folder), store, scanner, reader, thumbnails, folder / CACHE)
        self._workers = WorkerPool()

    def close(self) -> None:
        self._workers.close()
        self._store.close()

    def _index(
        self,
        paths: list[str],
        options: IndexOptions,
        progress: ProgressListener | None,
        cancel: threading.Event | None,
    ) -> IndexReport:
        # A job that is confined to some folders runs for somebody else.
        descriptors = Holdings(self._store).to_index(options.descriptors, options.links_within is None)
        prepare_all(descriptors)
        wanted = list(map(stored_form, descriptors))
        job = LocalIndexJob(
            self._store, self._thumbnails, wanted, options, progress, cancel, self._workers, self._columns
        )
        own = str(self.folder / DATABASE), str(self.folder / CACHE), str(self.folder / ORIGINALS)
        report = job.run(Survey(self._store, paths), own)
        self._items_changed()
        return report

    def _original(self, id: str) -> Example | None:
        return Originals(self._store, self.folder / ORIGINALS).read(id)

    def _read_original(self, id: str, offset: int, size: int) -> bytes:
        return self._originals.read_range(id, offset, size)

    def _snapshot(self) -> Snapshot:
        return self._columns.current()

    def _items_changed(self) -> None:
        self._columns.current()  # So that the next process finds the columns ready.


def prepare_folder(folder: Path) -> None:
    try:
        # Thumbnails and paths are as private as the pictures.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        reason = "it is a file" if os.path.isfile(folder) else error.strerror
        raise StoreError(f"Cannot keep a library in the folder {shown(folder)}: {reason}.") from error
    _mark_as_cache(folder / CACHE)


def _mark_as_cache(folder: Path) -> None:
    """Scans and backup programs then pass over it."""
    with suppress(OSError):
        if not (folder / CACHE_TAG).exists():
            folder.mkdir(exist_ok=True)
            (folder / CACHE_TAG).write_text("Signature: 8a477f597d28d172789f06886806bc55\n")
