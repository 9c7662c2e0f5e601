"""The cache of thumbnails: one JPEG for each item, rebuilt from the original when it is absent."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from vizir.files import read_cached, write_cached


class Thumbnails(Protocol):
    """Best effort: a thumbnail that cannot be kept is made again."""

    def get(self, id: str) -> bytes | None: ...
    def put(self, id: str, thumbnail: bytes) -> None: ...
    def drop(self, id: str) -> None: ...

    def get_many(self, ids: Sequence[str]) -> dict[str, bytes]:
        """Those that are kept."""
        return {id: thumbnail for id in ids if (thumbnail := self.get(id))}

    def put_many(self, thumbnails: Mapping[str, bytes]) -> None:
        for id, thumbnail in thumbnails.items():
            self.put(id, thumbnail)


class ThumbnailFolder(Thumbnails):
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, id: str) -> bytes | None:
        if content := read_cached(file := self._file(id)):
            return content
        with suppress(OSError):
            # The first release wrote no checksum, and the original may be out of reach by now.
            content = file.read_bytes()
            return content if content.endswith(b"\xff\xd9") else None
        return None

    def put(self, id: str, thumbnail: bytes) -> None:
        file = self._file(id)
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            write_cached(file, thumbnail)

    def drop(self, id: str) -> None:
        with suppress(OSError):
            self._file(id).unlink()

    def _file(self, id: str) -> Path:
        return self._folder.joinpath(id[:2], f"{id}.jpg")
