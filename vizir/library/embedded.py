"""A library in a folder, served by the calling process."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from vizir.arrays import Array
from vizir.columns.cache import ColumnCache
from vizir.descriptors.contract import Description, Descriptor
from vizir.descriptors.stored import description_of, installed_form
from vizir.errors import MediaError, StoreError
from vizir.indexing.options import IndexOptions
from vizir.indexing.report import IndexReport, Problem, ProgressListener
from vizir.indexing.supervisor import WorkerPool
from vizir.indexing.walk import CACHE_TAG
from vizir.items import Hits, Item
from vizir.library import editing, restoring
from vizir.library.arguments import listed
from vizir.library.interface import Library
from vizir.library.originals import read_original
from vizir.library.references import Reference, resolve
from vizir.library.status import Status, problems_of, status_of
from vizir.library.transfer import ImportReport, Part
from vizir.media.thumbnail import thumbnail
from vizir.paths import shown
from vizir.search.choosing import Holdings, saved_schemes
from vizir.search.engine import Engine
from vizir.search.examples import ExampleReader
from vizir.search.query import Query
from vizir.search.scanning.scanner import ColumnScanner
from vizir.search.schemes import BUILT_IN, Scheme
from vizir.search.where import Where
from vizir.store.lookup import item_fields
from vizir.store.records import LabelKind
from vizir.store.sqlite import SqliteStore
from vizir.thumbnails import Thumbnails

DATABASE = "library.sqlite"
CACHE = "vizir-cache"


class EmbeddedLibrary(Library):
    def __init__(self, folder: Path) -> None:
        try:
            # Thumbnails and paths are as private as the pictures.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            reason = "it is a file" if folder.is_file() else error.strerror
            raise StoreError(f"Cannot keep a library in the folder {shown(folder)}: {reason}.") from error
        self.folder = folder
        self._store = SqliteStore(folder / DATABASE)
        _mark_as_cache(folder / CACHE)
        self._columns = ColumnCache(self._store, folder / CACHE / "columns")
        self._thumbnails = Thumbnails(folder / CACHE / "thumbnails")
        self._scanner = ColumnScanner(self._store, self._columns)
        reader = ExampleReader(self._store, partial(read_original, self._store))
        self._engine = Engine(self._store, self._scanner, reader)
        self._workers = WorkerPool()

    def __repr__(self) -> str:
        return f"<Library {shown(self.folder)}>"

    def __len__(self) -> int:
        return sum(self._store.profile_counts().values())

    def run_batch(self, queries: Sequence[Query]) -> list[Hits]:
        return self._engine.search(listed(queries))

    def rank_batch(self, queries: Sequence[Query]) -> list[tuple[list[str], Array]]:
        return self._engine.rank(listed(queries))

    def calibrate(self) -> int:
        return self._engine.calibrate()

    def remove_missing(self) -> int:
        return self._forget(editing.remove_missing(self._store))

    def schemes(self) -> dict[str, Scheme]:
        return {**BUILT_IN, **saved_schemes(self._store)}

    def status(self) -> Status:
        return status_of(self._store, str(self.folder))

    def problems(self) -> list[Problem]:
        return problems_of(self._store)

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
        from vizir.indexing.job import IndexJob

        descriptors = Holdings(self._store).to_index(options.descriptors)
        job = IndexJob(self._store, self._thumbnails, descriptors, options, progress, cancel)
        own = str(self.folder / DATABASE), str(self.folder / CACHE)
        report = job.run(paths, self._workers, is_own=lambda path: path.startswith(own))
        self._columns.current()
        return report

    def _add_descriptions(self, names: list[str], columns: Mapping[Descriptor, Array]) -> None:
        editing.add_descriptions(self._store, names, columns)
        self._columns.current()

    def _resolve(self, references: list[Reference]) -> list[str]:
        return list(
            dict.fromkeys(id for reference in references for id in resolve(self._store, reference)[0])
        )

    def _items(self, ids: list[str]) -> list[Item]:
        fields = item_fields(self._store, ids)
        return [Item(**fields[id]) for id in ids if id in fields]

    def _browse(self, where: Where, offset: int, limit: int | None) -> list[Item]:
        return self._items(self._scanner.ids(where, slice(offset, None if limit is None else offset + limit)))

    def _descriptions(self, id: str) -> list[Description]:
        items, known = self._store.items([id], payloads=True), self._store.descriptors()
        installed = [(item, installed_form(known[key])) for item in items.values() for key in item.rows]
        return [
            found
            for item, descriptor in installed
            if descriptor and (found := description_of(item, descriptor))
        ]

    def _thumbnail(self, id: str) -> bytes | None:
        preview = self._thumbnails.get(id)
        if preview is None and (original := read_original(self._store, id)):
            from vizir.media.still import open_still

            with suppress(MediaError):
                preview = thumbnail(open_still(original.content or b"", name=original.name))
                self._thumbnails.put(id, preview)
        return preview

    def _label(self, kind: LabelKind, name: str, references: list[Reference], attach: bool) -> int:
        ids = self._resolve(references)
        editing.label(self._store, kind, name, ids, attach)
        return len(ids)

    def _remove(self, references: list[Reference]) -> int:
        return self._forget(editing.remove(self._store, references))

    def _save_scheme(self, name: str, scheme: Scheme | None) -> None:
        editing.save_scheme(self._store, name, scheme)

    def _dump(self) -> Iterator[Part]:
        for change in self._store.dump():
            previews = {item.id: self._thumbnails.get(item.id) for item in change.items if item.facts.format}
            yield Part(change, {id: preview for id, preview in previews.items() if preview})

    def _restore(self, parts: Iterable[Part]) -> ImportReport:
        report = restoring.restore(self._store, self._thumbnails, parts)
        self._columns.current()
        return report

    def _forget(self, ids: list[str]) -> int:
        for id in ids:
            self._thumbnails.drop(id)
        self._columns.current()
        return len(ids)


def _mark_as_cache(folder: Path) -> None:
    """Scans and backup programs then pass over it."""
    if not (folder / CACHE_TAG).exists():
        with suppress(OSError):
            folder.mkdir(exist_ok=True)
            (folder / CACHE_TAG).write_text("Signature: 8a477f597d28d172789f06886806bc55\n")
