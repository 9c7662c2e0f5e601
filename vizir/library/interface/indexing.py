"""The part of every library that takes in files and descriptions."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from vizir.errors import InvalidArgumentError
from vizir.indexing.job_status import Job, unknown_job
from vizir.indexing.options import DEFAULT_TIMEOUT, IndexOptions
from vizir.indexing.report import IndexReport, Problem, ProgressListener
from vizir.labels import label_name
from vizir.library.arguments import (
    listed,
    names_from,
)
from vizir.paths import AnyPath, resolved
from vizir.search.schemes import Weights, weights_from


class Indexing(ABC):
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

    def add_descriptions(self, names: Sequence[str], descriptions: Mapping[str, Any]) -> None:
        """Add rows of `values` that were computed elsewhere: `{descriptor: one row for each name}`.

        A name that was added before keeps its item, which gains or renews these descriptors.
        """
        if not (isinstance(descriptions, Mapping) and descriptions):
            raise InvalidArgumentError('Descriptions are a dictionary, such as {"edge-histogram": rows}.')
        self._add_descriptions(names_from(names), descriptions)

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
    def problems(self) -> list[Problem]:
        """The files that failed or were skipped, with the reasons."""

    @abstractmethod
    def _index(
        self,
        paths: list[str],
        options: IndexOptions,
        progress: ProgressListener | None,
        cancel: threading.Event | None,
    ) -> IndexReport: ...

    @abstractmethod
    def _add_descriptions(self, names: list[str], descriptions: Mapping[str, Any]) -> None: ...
