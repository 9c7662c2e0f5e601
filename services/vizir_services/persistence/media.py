"""The originals and thumbnails in a data folder, which is laid out like an embedded library's."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from vizir.library.embedded import CACHE
from vizir.library.originals import ORIGINALS, Originals
from vizir.paths import AnyPath
from vizir.search.query import Example
from vizir.store.interface import Store
from vizir.store.records import Change
from vizir.thumbnails import ThumbnailFolder
from vizir_services.repeating import repeating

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

    def sweeping(self) -> AbstractContextManager[None]:
        """Meanwhile, uploads that came to nothing are deleted from time to time."""
        return repeating(self._originals.sweep, _SWEEP_EVERY, first_after=0)

    def _follow(self, change: Change) -> None:
        self._originals.follow(change)
        for id in change.dropped_items:
            self.drop(id)
