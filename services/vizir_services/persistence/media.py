"""The originals and thumbnails in a data folder, which is laid out like an embedded library's."""

import logging
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from vizir.errors import VizirError
from vizir.library.embedded import CACHE
from vizir.library.originals import ORIGINALS, Originals
from vizir.paths import AnyPath
from vizir.search.query import Example
from vizir.store.interface import Store
from vizir.store.records import Change
from vizir.thumbnails import ThumbnailFolder

_SWEEP_EVERY = 3600  # Seconds.


class Media(ThumbnailFolder):
    """Apart from uploads, it reads only files within `roots`."""

    def __init__(self, store: Store, folder: Path, roots: Iterable[AnyPath] = ()) -> None:
        super().__init__(folder / CACHE / "thumbnails")
        self._originals = Originals(store, folder / ORIGINALS, roots)
        store.listeners += (self._follow,)

    def original(self, id: str) -> Example | None:
        return self._originals.read(id)

    def read_range(self, id: str, offset: int, size: int) -> bytes:
        return self._originals.read_range(id, offset, size)

    def head(self, id: str, size: int) -> bytes:
        return self._originals.head(id, size)

    def content(self, id: str) -> bytes | None:
        """Like `original`, but an upload costs no lookup in the store."""
        if content := self._originals.uploaded(id):
            return content
        return original.content if (original := self.original(id)) else None

    def lacking(self, ids: Sequence[str], paths: Mapping[str, str] | None = None) -> list[str]:
        """The ids that need an upload. `paths` says, by id, where a shared mount may hold them."""
        return [id for id in ids if not self._originals.secure(id, (paths or {}).get(id))]

    def keep(self, chunks: Iterable[bytes]) -> str:
        return self._originals.keep(chunks)

    def keep_all(self, contents: Iterable[bytes]) -> list[str]:
        return self._originals.keep_all([[content] for content in contents])

    @contextmanager
    def sweeping(self) -> Iterator[None]:
        """Meanwhile, uploads that came to nothing are deleted from time to time."""
        stop = threading.Event()
        thread = threading.Thread(target=self._sweep_until, args=[stop], name="sweeper", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join(1)

    def _sweep_until(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._originals.sweep()
            except (VizirError, OSError) as error:
                logging.getLogger(__name__).warning("Uploads were not swept: %s", error)
            stop.wait(_SWEEP_EVERY)

    def _follow(self, change: Change) -> None:
        self._originals.follow(change)
        for id in change.dropped_items:
            self.drop(id)
