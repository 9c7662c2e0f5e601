"""The cache of thumbnails: one JPEG for each item, rebuilt from the original when it is absent."""

from contextlib import suppress
from pathlib import Path
from typing import Protocol

from vizir.files import replacing


class Thumbnails(Protocol):
    """Best effort: a thumbnail that cannot be kept is made again."""

    def get(self, id: str) -> bytes | None: ...
    def put(self, id: str, thumbnail: bytes) -> None: ...
    def drop(self, id: str) -> None: ...


class ThumbnailFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, id: str) -> bytes | None:
        with suppress(OSError):
            content = self._file(id).read_bytes()
            # A power cut can leave a file empty or short.
            return content if content.endswith(b"\xff\xd9") else None
        return None

    def put(self, id: str, thumbnail: bytes) -> None:
        file = self._file(id)
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(file) as stream:
                stream.write(thumbnail)

    def drop(self, id: str) -> None:
        with suppress(OSError):
            self._file(id).unlink()

    def _file(self, id: str) -> Path:
        return self._folder.joinpath(id[:2], f"{id}.jpg")
