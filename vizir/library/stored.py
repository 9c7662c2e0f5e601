"""A library made of a store and a scanner. The embedded library and a query peer are both one."""

import logging
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from vizir.arrays import Array
from vizir.columns.block import id_list
from vizir.columns.cache import Snapshot
from vizir.descriptors.contract import Description
from vizir.descriptors.stored import description_of, installed_form
from vizir.duplicates.records import DuplicateQuery, Duplicates
from vizir.errors import MediaError, NotFoundError, StoreError, UnavailableError
from vizir.evaluation.assessment import Assessment, save_assessment, stored_assessments
from vizir.evaluation.study.conducting import Conductor
from vizir.evaluation.study.desk import StudyDesk
from vizir.evaluation.workbench import Workbench
from vizir.indexing.report import Problem
from vizir.items import Hits, Item
from vizir.library import editing, restoring
from vizir.library.arguments import column_from, listed
from vizir.library.footage import micon_of
from vizir.library.interface import Library
from vizir.library.references import Reference, resolve
from vizir.library.status import Status, problems_of, status_of
from vizir.library.transfer import ImportReport, exported, read_export
from vizir.listing import PluginInfo, plugins
from vizir.media.thumbnail import THUMBNAIL_SIZE, thumbnail
from vizir.paths import shown
from vizir.search.choosing import saved_schemes
from vizir.search.engine import Engine
from vizir.search.examples import ExampleReader
from vizir.search.plan import Scanner
from vizir.search.query import Example, Query
from vizir.search.rows import Rows
from vizir.search.schemes import BUILT_IN, Scheme
from vizir.search.where import Where
from vizir.store.interface import Store
from vizir.store.lookup import items_of
from vizir.store.records import LabelKind, Revision
from vizir.store.video_parts import whole_counts, wholes_of
from vizir.thumbnails import Thumbnails
lazy from vizir.duplicates.finder import Finder
lazy from vizir.duplicates.previews import Previews
lazy from vizir.media.still import open_still

_LISTINGS_KEPT = 4
_PAGINGS_KEPT = 16


class _Listings:
    """The ids that pass each filter, in order. They are kept until the next write."""

    def __init__(self, scanner: Scanner, revision: Revision) -> None:
        self.revision = revision
        self.ids = lru_cache(_LISTINGS_KEPT)(scanner.ids)
        self.pages = lru_cache(_PAGINGS_KEPT)(partial(scanner.pages, revision=revision))


class StoredLibrary(Library):
    """Everything but indexing, reading originals and closing."""

    def __init__(
        self,
        location: str,
        store: Store,
        scanner: Scanner,
        reader: ExampleReader,
        thumbnails: Thumbnails,
        cache: Path | None = None,
    ) -> None:
        self.location = location
        self._store = store
        self._scanner = scanner
        self._reader = reader
        self._thumbnails = thumbnails
        self._cache = cache
        self._engine = Engine(store, scanner, replace(reader, original=self._picture))
        self._kept: _Listings | None = None
        self._conductor = Conductor(store, self.workbench)

    def __repr__(self) -> str:
        return f"<Library {shown(self.location)}>"

    def __len__(self) -> int:
        return sum(whole_counts(self._store).values())

    def run_batch(self, queries: Sequence[Query]) -> list[Hits]:
        return self._engine.search(listed(queries))

    def rank_batch(self, queries: Sequence[Query]) -> list[tuple[list[str], Array]]:
        return [(id_list(ids), distances) for ids, distances in self._engine.rank(listed(queries))]

    def calibrate(self) -> int:
        return self._engine.calibrate()

    def remove_missing(self) -> int:
        return self._forget(*editing.remove_missing(self._store))

    def schemes(self) -> dict[str, Scheme]:
        return {**BUILT_IN, **saved_schemes(self._store)}

    def revision(self) -> str:
        revision = self._store.revision()
        return f"{revision.number}-{revision.token}"

    def status(self) -> Status:
        try:
            elsewhere = self._count(Where(kind=("description",)))
        except UnavailableError:
            elsewhere = None  # It takes every shard. The rest comes from the store.
        return status_of(self._store, self.location, elsewhere)

    def problems(self) -> list[Problem]:
        return problems_of(self._store)

    def plugins(self) -> list[PluginInfo]:
        return plugins()

    def export_stream(self) -> Iterator[bytes]:
        return exported(self._store, self._thumbnails)

    def assessments[Kind: Assessment](self, kind: type[Kind]) -> list[Kind]:
        return stored_assessments(self._store, kind)

    def workbench(self) -> Workbench:
        return Workbench(self, self._store, self._engine, self._listing, self._snapshot)

    def _assessing[Kind: Assessment](self, kind: type[Kind], options: Struct) -> Iterator[Kind]:
        for assessment in kind.new(options).run(self.workbench()):
            if assessment.has_ended:
                try:
                    save_assessment(self._store, assessment)
                except StoreError as error:  # A full disk or a read-only library must not cost the result.
                    logging.getLogger("vizir").warning("The %s is not stored. %s", kind.kind, error)
            yield assessment

    def _study_desk(self) -> StudyDesk:
        return self._conductor

    def _duplicates(self, query: DuplicateQuery) -> Duplicates:
        return self._finder.find(query)

    @cached_property
    def _finder(self) -> Finder:
        previews = Previews(self._thumbnail, self._reader.original)
        return Finder(self._store, self._listing, previews, self._cache)

    def _add_descriptions(self, names: list[str], descriptions: Mapping[str, Any]) -> None:
        columns = dict(column_from(spelling, rows, len(names)) for spelling, rows in descriptions.items())
        editing.add_descriptions(self._store, names, columns)
        self._items_changed()

    def _resolve(self, references: list[Reference]) -> list[str]:
        return list(
            dict.fromkeys(id for reference in references for id in resolve(self._store, reference)[0])
        )

    def _item(self, id: str) -> Item:
        for item in self._items([id]):
            return item
        raise NotFoundError(f"{id} is not in the library.")

    def _items(self, ids: list[str]) -> list[Item]:
        return items_of(self._store, ids)

    def _browse(self, where: Where, offset: int, limit: int | None) -> list[Item]:
        return self._items(id_list(self._listings().pages(where).page(offset, limit)))

    def _count(self, where: Where) -> int:
        return len(self) if where == Where() else len(self._listings().pages(where))

    def _sample(self, where: Where, k: int, seed: int) -> list[Item]:
        ids = self._listing(where)
        return self._items(id_list(ids[random.Random(seed).sample(range(len(ids)), min(k, len(ids)))]))

    def _listing(self, where: Where) -> Array:
        return self._listings().ids(where)

    def _listings(self) -> _Listings:
        revision, kept = self._store.revision(), self._kept
        if kept is None or kept.revision != revision:
            kept = self._kept = _Listings(self._scanner, revision)
        return kept

    def _snapshot(self) -> Snapshot | None:
        """The columns, if all are in this process."""
        return None

    def _descriptions(self, id: str) -> list[Description]:
        items, known = self._store.items([id], payloads=True), self._store.descriptors()
        installed = [
            (item, installed_form(known[key])) for item in items.values() for key in sorted(item.rows)
        ]
        return [
            found
            for item, descriptor in installed
            if descriptor and (found := description_of(item, descriptor))
        ]

    def _ids_where(self, where: Where) -> list[str]:
        return id_list(self._listing(where))

    def _rows(self, ids: list[str], weights: dict[str, float] | None) -> dict[str, Rows]:
        return self._engine.rows(ids, weights)

    def _thumbnail(self, id: str) -> bytes | None:
        preview = self._thumbnails.get(id)
        if preview is None and (item := self._video_item(id)):
            with suppress(MediaError, NotFoundError):
                if item.video == id:
                    preview = micon_of(self._read_original, item)
                else:
                    preview = self._frames.jpeg(item, item.time or 0, THUMBNAIL_SIZE)
                self._thumbnails.put(id, preview)
        elif preview is None and (original := self._reader.original(id)):
            with suppress(MediaError):
                preview = thumbnail(open_still(original.content or b"", name=original.name))
                self._thumbnails.put(id, preview)
        return preview

    def _video_item(self, id: str) -> Item | None:
        return next((item for item in self._items([id]) if item.video), None)

    def _picture(self, id: str) -> Example | None:
        """A picture's file, or the frame that stands for a video or shot."""
        if not (item := self._video_item(id)):
            return self._reader.original(id)
        with suppress(NotFoundError):
            jpeg = self._frames.jpeg(item, item.time or 0, max(item.width, item.height))
            return Example(content=jpeg, name=item.path)
        return None

    def _label(self, kind: LabelKind, name: str, references: list[Reference], attach: bool) -> int:
        ids = wholes_of(self._store, self._resolve(references))
        editing.label(self._store, kind, name, ids, attach)
        return len(ids)

    def _remove(self, references: list[Reference]) -> int:
        return self._forget(*editing.remove(self._store, references))

    def _save_scheme(self, name: str, scheme: Scheme | None) -> None:
        editing.save_scheme(self._store, name, scheme)

    def _restore(self, file: Path, name: str) -> ImportReport:
        report = restoring.restore(self._store, self._thumbnails, read_export(file, name))
        self._items_changed()
        return report

    def _forget(self, ids: list[str], parts: list[str]) -> int:
        for id in (*ids, *parts):
            self._thumbnails.drop(id)
        self._items_changed()
        return len(ids)

    def _items_changed(self) -> None:
        """Called after a write that added or removed items."""
