"""Reads an item's content back, from its files or from a copy that was uploaded."""

import hashlib
import os
import secrets
import stat
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from pathlib import Path

from vizir.errors import InvalidArgumentError, NotFoundError, StoreError
from vizir.files import PARTIAL, replacing
from vizir.media.reading import open_without_waiting
from vizir.paths import AnyPath, is_within
from vizir.search.query import Example
from vizir.store.interface import Store
from vizir.store.records import Change, FileRecord, content_id, id_from

ORIGINALS = "vizir-originals"
LARGEST_UPLOAD = 2**30
UNCLAIMED_FOR = 24 * 3600  # Seconds that an upload may wait for its item.
_HASHES_KEPT = 4096
_REFERENCE = ".path"


class Originals:
    """`folder` holds uploads and references by id. With `roots`, no file outside them is touched."""

    def __init__(self, store: Store, folder: Path, roots: Iterable[AnyPath] | None = None) -> None:
        self._store = store
        self._folder = folder
        self._hashed: dict[tuple[int, ...], str] = {}
        spellings = os.path.abspath, os.path.realpath
        self._roots = None if roots is None else {spell(root) for root in roots for spell in spellings}

    def read(self, id: str) -> Example | None:
        """From any place that still holds it."""
        files = self._store.files_of([id])
        for path, size in self._places(id, files):
            if content := self._content_at(path, id, size):
                return Example(content=content, name=path)
        if content := self.uploaded(id):
            return Example(content=content, name=files[0].path if files else "")
        return None

    def read_range(self, id: str, offset: int, size: int) -> bytes:
        """Memory stays flat, and a file is hashed only once for as long as it does not change."""
        places = [(self._real(path), known) for path, known in self._places(id, self._store.files_of([id]))]
        for path, known in [*places, (str(self._file(id)), None)]:
            if path and os.path.isfile(path):
                with suppress(OSError), open_without_waiting(path) as file:
                    if self._holds(file, id, known):
                        return os.pread(file.fileno(), size, min(offset, os.fstat(file.fileno()).st_size))
        raise NotFoundError(f"No file holds {id} any more: it was moved, changed or never kept.")

    def head(self, id: str, size: int) -> bytes:
        """The first bytes, or none. An upload costs no lookup in the store, and no hashing."""
        with suppress(OSError), self._file(id).open("rb") as file:
            return file.read(size)
        with suppress(NotFoundError):
            return self.read_range(id, 0, size)
        return b""

    def _holds(self, file: FileIO, id: str, size: int | None) -> bool:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or size not in (None, status.st_size):
            return False
        # No program can set the change time back.
        state = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if (found := self._hashed.get(state)) is None:
            if len(self._hashed) >= _HASHES_KEPT:
                self._hashed.clear()
            found = self._hashed[state] = id_from(hashlib.file_digest(file, hashlib.sha256))
        return found == id

    def _places(self, id: str, files: list[FileRecord]) -> list[tuple[str, int | None]]:
        """Paths, each with its size if that is known."""
        places: list[tuple[str, int | None]] = [(file.path, file.size) for file in files]
        with suppress(OSError):
            places.append((os.fsdecode(self._file(id, _REFERENCE).read_bytes()), None))
        return places

    def uploaded(self, id: str) -> bytes | None:
        with suppress(OSError):
            if content_id(content := self._file(id).read_bytes()) == id:
                return content
        return None

    def secure(self, id: str, path: str | None = None) -> bool:
        """Whether the content is to be had without an upload, if need be by referring to `path`."""
        with suppress(OSError):
            os.utime(self._file(id))  # It is wanted again, so it must not be swept now.
            return True
        if path is None:
            return bool(self.head(id, 1))
        if not self._is_at(path, id):
            return False
        with self._writing(), replacing(self._prepared(id, _REFERENCE), durable=True) as stream:
            stream.write(os.fsencode(path))
        _sync(self._file(id).parent)
        return True

    def keep(self, chunks: Iterable[bytes]) -> str:
        """Durable when it returns the content's id."""
        return self.keep_all([chunks])[0]

    def keep_all(self, uploads: Sequence[Iterable[bytes]]) -> list[str]:
        """Each step is done for all before the next, so that they share the waits for the disk."""
        drafts = [self._folder / f"{secrets.token_hex(8)}{PARTIAL}" for _ in uploads]
        with self._writing(), ExitStack() as tidying:
            ids = []
            for draft, chunks in zip(drafts, uploads, strict=True):
                _make_folder(self._folder)
                tidying.callback(draft.unlink, missing_ok=True)
                ids.append(_write_upload(draft, chunks))
            for draft in drafts:
                with draft.open("r+b") as stream:
                    os.fsync(stream.fileno())
            kept = [draft.replace(self._prepared(id)) for draft, id in zip(drafts, ids, strict=True)]
            for folder in {file.parent for file in kept}:
                _sync(folder)
        return ids

    def follow(self, change: Change) -> None:
        """Deletes the uploads of the items that a write removed."""
        for id in change.dropped_items if self._folder.exists() else ():
            for suffix in ("", _REFERENCE):
                with suppress(OSError):
                    self._file(id, suffix).unlink()

    def sweep(self) -> None:
        """Deletes old uploads that were cut off, or that no item came of."""
        _delete_old(self._folder.glob(f"*{PARTIAL}"))
        for folder in self._folder.glob("??"):
            files = list(folder.iterdir())
            claimed = self._store.profiles([file.stem for file in files if _is_named_by_id(file)])
            _delete_old(
                file
                for file in files
                if file.suffix == PARTIAL or (_is_named_by_id(file) and file.stem not in claimed)
            )

    def _is_at(self, path: str, id: str) -> bool:
        if (real := self._real(path)) and os.path.isfile(real):
            with suppress(OSError), open_without_waiting(real) as file:
                return self._holds(file, id, None)
        return False

    def _content_at(self, path: str, id: str, size: int | None = None) -> bytes | None:
        with suppress(OSError):
            if (real := self._real(path)) and os.path.isfile(real):
                found = os.path.getsize(real)
                fits = found <= LARGEST_UPLOAD if size is None else found == size
                if fits and content_id(content := Path(real).read_bytes()) == id:
                    return content
        return None

    def _real(self, path: str) -> str | None:
        # The name is judged first, so that a path outside the roots is not even looked up.
        if "\0" in path or not self._allows(path := os.path.normpath(path)):
            return None
        return real if self._allows(real := os.path.realpath(path)) else None

    def _allows(self, path: str) -> bool:
        return self._roots is None or any(is_within(path, root) for root in self._roots)

    def _file(self, id: str, suffix: str = "") -> Path:
        return self._folder.joinpath(id[:2], id + suffix)

    def _prepared(self, id: str, suffix: str = "") -> Path:
        _make_folder(self._file(id).parent)
        return self._file(id, suffix)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"Cannot keep an original: {error.strerror}.") from error


def check_upload_size(size: int) -> None:
    if size > LARGEST_UPLOAD:
        raise InvalidArgumentError(f"An upload may take at most {LARGEST_UPLOAD:,} bytes.")


def _write_upload(file: Path, chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    with file.open("xb") as stream:
        for chunk in chunks:
            check_upload_size(stream.tell() + len(chunk))
            digest.update(chunk)
            stream.write(chunk)
    return id_from(digest)


def _is_named_by_id(file: Path) -> bool:
    return len(file.stem) == 32 and not file.stem.strip("0123456789abcdef")


def _delete_old(files: Iterable[Path]) -> None:
    for file in files:
        with suppress(OSError):
            if time.time() - file.stat().st_mtime > UNCLAIMED_FOR:
                file.unlink()


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        _sync(folder.parent)


def _sync(folder: Path) -> None:
    """A new name survives a power cut only once its folder is synced. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
