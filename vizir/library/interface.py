"""What every library can do, wherever it runs."""

import math
import secrets
import threading
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Description
from vizir.duplicates.folding import folded
from vizir.duplicates.records import DuplicateQuery, Duplicates
from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.indexing.job_status import Job, unknown_job
from vizir.indexing.options import DEFAULT_TIMEOUT, IndexOptions
from vizir.indexing.report import IndexReport, Problem, ProgressListener
from vizir.items import Hits, Item, KeyFrames
from vizir.labels import label_name
from vizir.library.arguments import (
    Examples,
    ItemLike,
    Items,
    examples_from,
    listed,
    names_from,
    references_from,
)
from vizir.library.assessing import Assessing
from vizir.library.converting import as_expression
from vizir.library.footage import frame_of, micon_of
from vizir.library.queries import Box, SearchOptions, adjusted, query_from
from vizir.library.references import Reference
from vizir.library.status import Status
from vizir.library.studying import Studying
from vizir.library.transfer import ImportReport, write_export
from vizir.library.xml_files import XmlReport, export_xml, import_xml
from vizir.listing import PluginInfo
from vizir.paths import AnyPath, resolved, shown
from vizir.search.query import Example, Query, whole_number
from vizir.search.rows import Rows
from vizir.search.schemes import Scheme, Weights, scales_from, weights_from
from vizir.search.where import Where, WhereLike, where_from
from vizir.serial import from_builtins
from vizir.store.records import ItemId, LabelKind
from vizir.store.video_parts import shot_id

PIECE = 2**20  # Bytes of an original that are read at once.
MOST_ROWS = 20_000  # Items whose rows are read at once.
_FARTHEST = 2**62


class Library(Assessing, Studying):
    """A searchable set of pictures. Get one from `vizir.open`. Threads may share it.

    The public methods read what users pass, and hand typed values to the abstract ones.
    """

    def index(
        self,
        paths: AnyPath | Iterable[AnyPath],
        descriptors: Weights = None,
        *,
        collection: str | None = None,
        exclude: str | Iterable[str] = (),
        include: str | Iterable[str] = (),
        retry: bool = False,
        workers: int | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        max_pixels: int | None = None,
        links_within: AnyPath | Iterable[AnyPath] | None = None,
        progress: ProgressListener | None = None,
        cancel: threading.Event | None = None,
    ) -> IndexReport:
        """Bring the library up to date with files and folders. A bad file is reported, and the job goes on.

        descriptors: as for `search`. Only those that an item lacks are computed.
        collection: also put the items in this collection.
        exclude, include: shell patterns to leave out or to let in. They stay with these folders.
        retry: try again the files that failed before and have not changed.
        workers: extraction processes. The default is one for each core.
        timeout: seconds that decoding, or one descriptor, may take on one file.
        max_pixels: larger pictures are skipped.
        links_within: skip the links that lead outside these folders, and take up no new neural model.
        progress: called with the report so far, several times a second.
        cancel: set it to stop early. What was done is kept.
        """
        if not (progress is None or callable(progress)):
            raise InvalidArgumentError(f"progress must be a function, not {progress!r:.50}.")
        if not (cancel is None or hasattr(cancel, "is_set")):
            raise InvalidArgumentError(f"cancel must be a threading.Event, not {cancel!r:.50}.")
        options = IndexOptions(
            descriptors=None if descriptors is None else weights_from(descriptors),
            collection=None if collection is None else label_name(collection),
            exclude=tuple(listed(exclude)),
            include=tuple(listed(include)),
            retry=retry,
            workers=workers,
            timeout=timeout,
            max_pixels=max_pixels,
            links_within=None if links_within is None else tuple(map(resolved, listed(links_within))),
        )
        return self._index([resolved(path) for path in listed(paths)], options, progress, cancel)

    def search(
        self,
        like: Examples = None,
        k: int | None = 20,
        *,
        fold_copies: bool = False,
        **options: Unpack[SearchOptions],
    ) -> Hits:
        """The `k` items most like the examples, best first. Ties go to an example itself, then by id.

        `like` is one example or a list. An example is a path, array, Pillow image, hit, id or description.
        Several descriptions of one picture make one example. `k=None` gives all, and `SearchOptions` lists
        the options. `fold_copies` gives one hit for a picture and its duplicates, which are in `hit.copies`.
        """
        return (self.run_folded if fold_copies else self.run)(self.query(like, k, **options))

    def query(self, like: Examples = None, k: int | None = 20, **options: Unpack[SearchOptions]) -> Query:
        """The query that `search` would run."""
        return query_from(like, k, options, self._find)

    def example(
        self,
        source: Examples,
        *,
        weight: float | None = None,
        descriptors: str | Iterable[str] | None = None,
        crop: Box | None = None,
    ) -> Example:
        """An example with a weight of its own, a crop, or that counts for only some descriptors."""
        examples = list(examples_from(source, self._find))
        if len(examples) != 1:
            raise InvalidArgumentError(f"That is {len(examples)} examples, not one.")
        return adjusted(examples[0], crop=crop, weight=weight, descriptors=descriptors)

    def run(self, query: Query) -> Hits:
        """Answer a query that is already built."""
        return self.run_batch([query])[0]

    def run_folded(self, query: Query) -> Hits:
        """Like `run`, with one `FoldedHit` for a picture and its duplicates."""

        def groups_of(hits: Hits) -> Duplicates:
            ids = [hit.id for hit in hits] if len(hits) <= MOST_ROWS else None
            return self._duplicates(DuplicateQuery(query.where, of=ids))

        return folded(query, self.run, groups_of)

    def rank(self, query: Query) -> tuple[list[str], Array]:
        """Only the ids and the distances of the hits, which is much quicker for long rankings."""
        return self.rank_batch([query])[0]

    def to_expression(self, query: Query) -> Query:
        """A logical query that finds exactly the hits of a merged one, and any that tie with its last."""
        return as_expression(query, self.run)

    def duplicates(
        self,
        where: WhereLike = None,
        *,
        turned: bool = False,
        of: Items | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Duplicates:
        """Groups of identical, recompressed and resized copies: one hit for each file, the best first.

        The first call looks at every picture, and later ones only at those that are new.

        where: filters, as for `search`.
        turned: also copies that were turned by right angles or mirrored.
        of: only the groups that hold one of these items, of which there may be 20,000.
        offset, limit: count groups, for paging.
        """
        count = None if limit is None else whole_number("limit", limit)
        ids = None if of is None else self.ids(of)
        if ids and len(ids) > MOST_ROWS:
            raise InvalidArgumentError(f"Ask for the copies of at most {MOST_ROWS:,} items at once.")
        query = DuplicateQuery(where_from(where), bool(turned), ids, whole_number("offset", offset), count)
        return self._duplicates(query)

    def add_descriptions(self, names: Sequence[str], descriptions: Mapping[str, Any]) -> None:
        """Add rows of `values` that were computed elsewhere: `{descriptor: one row for each name}`.

        A name that was added before keeps its item, which gains or renews these descriptors.
        """
        if not (isinstance(descriptions, Mapping) and descriptions):
            raise InvalidArgumentError('Descriptions are a dictionary, such as {"edge-histogram": rows}.')
        self._add_descriptions(names_from(names), descriptions)

    def item(self, item: ItemLike) -> Item:
        """One item, by id, path or name."""
        return self._item(self._one(item))

    def look_up(self, key: str) -> Item | None:
        """The item with exactly this id, name or absolute path. The file system is never asked."""
        with suppress(NotFoundError):
            ids = (
                self._resolve([Reference(key, key if key.startswith("/") else "", exact=True)]) if key else []
            )
            if len(ids) == 1 and key in ((item := self._item(ids[0])).id, item.path, *item.paths):
                return item
        return None

    def ids(self, items: Items) -> list[str]:
        """The ids of items, or of all those in a folder. Each comes once."""
        return self._resolve(references_from(items))

    def items(self, where: WhereLike = None, offset: int = 0, limit: int | None = None) -> list[Item]:
        """The items that pass a filter, in order of id."""
        count = None if limit is None else whole_number("limit", limit)
        return self._browse(where_from(where), whole_number("offset", offset), count)

    def count(self, where: WhereLike = None) -> int:
        """How many items pass a filter."""
        return self._count(where_from(where))

    def sample(self, k: int, where: WhereLike = None, seed: int | None = None) -> list[Item]:
        """Up to `k` different items that pass a filter, at random. A seed gives the same ones again."""
        seed = secrets.randbits(63) if seed is None else whole_number("seed", seed) % 2**63
        return self._sample(where_from(where), whole_number("k", k), seed)

    def descriptions(self, item: ItemLike) -> dict[str, Description]:
        """What the library holds on an item, for the descriptors that are installed."""
        return {found.descriptor.label: found for found in self._descriptions(self._one(item))}

    def ids_where(self, where: WhereLike = None) -> list[str]:
        """Only the ids of the items that pass a filter, in order, which is much quicker than `items`."""
        return self._ids_where(where_from(where))

    def rows(self, ids: Sequence[str], descriptors: Weights = None) -> dict[str, Rows]:
        """By descriptor, the rows of up to 20,000 items in the order given. An unknown id has none.

        descriptors: as for `search`.
        """
        wanted = listed(ids)
        if len(wanted) > MOST_ROWS:
            raise InvalidArgumentError(f"Ask for the rows of at most {MOST_ROWS:,} items at once.")
        weights = None if descriptors is None else weights_from(descriptors)
        return self._rows(from_builtins(wanted, list[ItemId]), weights)

    def thumbnail(self, item: ItemLike) -> bytes | None:
        """A small JPEG, or `None` if there is neither a thumbnail nor a file to make it from."""
        return self._thumbnail(self._one(item))

    def shots(self, video: ItemLike) -> list[Item]:
        """The shots of a video, in order of time. Any shot stands for its video."""
        return self._browse(Where(video=self._footage(video).video, level=("shot",)), 0, None)

    def key_frames(self, video: ItemLike) -> KeyFrames:
        """The frames by which a video is found, with their descriptions."""
        frames = self._browse(Where(video=self._footage(video).video, level=("key-frame",)), 0, None)
        ids = [frame.id for frame in frames]
        labels = [found.descriptor.label for id in ids[:1] for found in self._descriptions(id)]
        pieces = [
            self.rows(ids[at : at + MOST_ROWS], labels) for at in range(0, len(ids), MOST_ROWS) if labels
        ]
        rows = {
            label: np.concatenate([piece[label].values for piece in pieces])
            for label in labels
            if all(piece[label].present.all() for piece in pieces)
        }
        return KeyFrames(ids, list(map(shot_id, ids)), np.array([frame.time for frame in frames]), rows)

    def frame(self, item: ItemLike, time: float | None = None, size: int = 640) -> bytes:
        """A JPEG of what a video shows at `time`, by default the item's. `size` bounds its long side."""
        footage = self._footage(item)
        if time is None:
            time = (item if isinstance(item, Item) else footage).time or 0.0
        if not (isinstance(time, Real) and 0 <= time < math.inf):
            raise InvalidArgumentError(f"time is a number of seconds from 0 up, not {time!r:.80}.")
        return frame_of(self._read_original, footage, float(time), whole_number("size", size, 1))

    def micon(self, item: ItemLike) -> bytes:
        """A JPEG of a video or shot as a cube: its first frame, and the edges of later ones as the sides."""
        footage = self._footage(item)
        stored = self._thumbnail(footage.id) if footage.id == footage.video else None
        return stored or micon_of(self._read_original, footage)

    def read_original(self, item: ItemLike, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
        """The bytes of an item's file from `start` to before `stop`, piece by piece.

        Raises `NotFoundError` if no file still holds what was indexed.
        """
        whole = item if isinstance(item, Item) else self.item(item)
        id, offset = self._one(whole.video or whole), min(whole_number("start", start), _FARTHEST)
        end = _FARTHEST if stop is None else max(offset, whole_number("stop", stop))

        def pieces(piece: bytes, offset: int) -> Iterator[bytes]:
            while piece:
                yield piece
                offset += len(piece)
                has_more = len(piece) == PIECE and offset < end
                piece = self._read_original(id, offset, min(PIECE, end - offset)) if has_more else b""

        # The first piece is read now, so that the call itself fails where there is no file.
        return pieces(self._read_original(id, offset, min(PIECE, end - offset)), offset)

    def tag(self, items: Items, tag: str) -> int:
        """Tag items, or all those in a folder. Returns their number."""
        return self._label("tag", label_name(tag), references_from(items), True)

    def untag(self, items: Items, tag: str) -> int:
        return self._label("tag", label_name(tag), references_from(items), False)

    def add_to_collection(self, items: Items, collection: str) -> int:
        """An item may be in several collections."""
        return self._label("collection", label_name(collection), references_from(items), True)

    def remove_from_collection(self, items: Items, collection: str) -> int:
        return self._label("collection", label_name(collection), references_from(items), False)

    def remove(self, items: Items) -> int:
        """Forget items with their tags, and return how many went. No file is touched.

        Given a path, an item that another file also holds stays.
        """
        return self._remove(references_from(items))

    def save_scheme(
        self,
        name: str,
        descriptors: Weights,
        measures: Mapping[str, str] | None = None,
        scales: Mapping[str, float] | None = None,
    ) -> None:
        """Name a weighted set of descriptors or schemes. Saving `default` changes the library's default."""
        self._save_scheme(name, Scheme(weights_from(descriptors), dict(measures or {}), scales_from(scales)))

    def delete_scheme(self, name: str) -> None:
        self._save_scheme(name, None)

    def export(self, file: AnyPath) -> None:
        """Write everything but the original files to one file, for `import_from`."""
        write_export(Path(resolved(file)), self.export_stream())

    def import_from(self, file: AnyPath, *, name: str | None = None) -> ImportReport:
        """Add an export to this library. Where both know a path or a scheme, this library's stays.

        name: what messages call the file.
        """
        path = resolved(file)
        return self._restore(Path(path), name or path)

    def export_xml(self, folder: AnyPath, where: WhereLike = None) -> XmlReport:
        """Write the MPEG-7 descriptions of each item that passes a filter to an XML file of its own."""
        return export_xml(self, Path(resolved(folder)), where_from(where))

    def import_xml(self, paths: AnyPath | Iterable[AnyPath]) -> XmlReport:
        """Add MPEG-7 XML files, or folders of them, as items of the kind "description".

        Files on one picture make one item. A bad file is reported, and the rest go on.
        """
        return import_xml(self, [resolved(path) for path in listed(paths)])

    @abstractmethod
    def export_stream(self) -> Iterator[bytes]:
        """The file that `export` writes, piece by piece."""

    @abstractmethod
    def plugins(self) -> list[PluginInfo]:
        """The descriptors and measures that are installed where the library runs."""

    def jobs(self) -> list[Job]:
        """A server's indexing jobs, newest first. An embedded library keeps none."""
        return []

    def cancel_job(self, id: str) -> Job:
        """What was done is kept."""
        raise unknown_job(id)

    def resume_job(self, id: str) -> Job:
        """Go on, in the background, with the files that a cancelled or failed job was given."""
        raise unknown_job(id)

    @abstractmethod
    def run_batch(self, queries: Sequence[Query]) -> list[Hits]:
        """Answer several queries in one pass over the library."""

    @abstractmethod
    def rank_batch(self, queries: Sequence[Query]) -> list[tuple[list[str], Array]]: ...

    @abstractmethod
    def calibrate(self) -> int:
        """Take afresh the statistics that some measures use. Returns their version."""

    @abstractmethod
    def remove_missing(self) -> int:
        """Forget the items whose files were all missing when last looked for. Returns how many went."""

    @abstractmethod
    def schemes(self) -> dict[str, Scheme]:
        """Built-in and saved."""

    @abstractmethod
    def revision(self) -> str:
        """Text that changes with every write."""

    @abstractmethod
    def status(self) -> Status: ...

    @abstractmethod
    def problems(self) -> list[Problem]:
        """The files that failed or were skipped, with the reasons."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def close(self) -> None: ...

    def __bool__(self) -> bool:
        return True  # Also when it is empty.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _one(self, item: ItemLike) -> str:
        references = references_from(item)
        ids = self._resolve(references)
        if len(ids) != 1:
            names = shown(", ".join(reference.name for reference in references))
            raise (InvalidArgumentError if ids else NotFoundError)(
                f"{names:.200} stands for {len(ids)} items, not one."
            )
        return ids[0]

    def _footage(self, item: ItemLike) -> Item:
        if not (found := self.item(item)).video:
            raise InvalidArgumentError(f"{shown(found.path)} is not a video.")
        return found

    def _find(self, name: str) -> str | None:
        with suppress(NotFoundError, InvalidArgumentError):
            return self._one(name)
        return None

    @abstractmethod
    def _index(
        self,
        paths: list[str],
        options: IndexOptions,
        progress: ProgressListener | None,
        cancel: threading.Event | None,
    ) -> IndexReport: ...

    @abstractmethod
    def _duplicates(self, query: DuplicateQuery) -> Duplicates: ...

    @abstractmethod
    def _add_descriptions(self, names: list[str], descriptions: Mapping[str, Any]) -> None: ...

    @abstractmethod
    def _resolve(self, references: list[Reference]) -> list[str]: ...

    @abstractmethod
    def _item(self, id: str) -> Item: ...

    @abstractmethod
    def _browse(self, where: Where, offset: int, limit: int | None) -> list[Item]: ...

    @abstractmethod
    def _count(self, where: Where) -> int: ...

    @abstractmethod
    def _sample(self, where: Where, k: int, seed: int) -> list[Item]: ...

    @abstractmethod
    def _read_original(self, id: str, offset: int, size: int) -> bytes:
        """At most `PIECE` bytes, and fewer than `size` only at the end."""

    @abstractmethod
    def _descriptions(self, id: str) -> list[Description]: ...

    @abstractmethod
    def _ids_where(self, where: Where) -> list[str]: ...

    @abstractmethod
    def _rows(self, ids: list[str], weights: dict[str, float] | None) -> dict[str, Rows]: ...

    @abstractmethod
    def _thumbnail(self, id: str) -> bytes | None: ...

    @abstractmethod
    def _label(self, kind: LabelKind, name: str, references: list[Reference], attach: bool) -> int: ...

    @abstractmethod
    def _remove(self, references: list[Reference]) -> int: ...

    @abstractmethod
    def _save_scheme(self, name: str, scheme: Scheme | None) -> None: ...

    @abstractmethod
    def _restore(self, file: Path, name: str) -> ImportReport: ...
