"""Writing a file so that nobody ever sees half of it, or takes a damaged one for whole."""

import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from vizir.errors import StoreError
from vizir.paths import AnyPath, shown

PARTIAL = ".partial"
_OPEN_FILES = "/proc/self/fd"


@contextmanager
def naming_failure(file: AnyPath) -> Iterator[None]:
    """Turns the system's errors into a message on the file that the user asked to have written."""
    try:
        yield
    except OSError as error:
        raise StoreError(f"Cannot write {shown(file)}: {error.strerror}.") from error


@contextmanager
def replacing(file: Path, *, durable: bool = False) -> Iterator[BinaryIO]:
    """`durable` also holds if the power fails, and on Linux leaves no draft if the process is killed."""
    draft = file.with_name(f".{secrets.token_hex(8)}{PARTIAL}")
    try:
        nameless = _nameless_file(file.parent) if durable else None
        with nameless or draft.open("xb") as stream:
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
            if nameless:
                # Only with a `src_dir_fd`, which an absolute path ignores, does Python follow this link.
                os.link(f"{_OPEN_FILES}/{stream.fileno()}", draft, src_dir_fd=stream.fileno())
        draft.replace(file)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _nameless_file(folder: Path) -> BinaryIO | None:
    """`None` where the system has none, as on FAT and NFS."""
    if os.path.isdir(_OPEN_FILES):
        with suppress(OSError):
            return open(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def write_cached(file: Path, content: bytes | memoryview) -> None:
    """With a checksum. If it cannot be written, as on a full disk, it is made again when needed."""
    with suppress(OSError), replacing(file) as stream:
        stream.write(content)
        stream.write(zlib.crc32(content).to_bytes(4))


def read_cached(file: Path) -> bytes | None:
    """What `write_cached` wrote, or `None` if it is gone or damaged."""
    with suppress(OSError):
        whole = file.read_bytes()
        if (content := whole[:-4]) and zlib.crc32(content).to_bytes(4) == whole[-4:]:
            return content
    return None
