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


@contextmanager
def naming_failure(file: AnyPath) -> Iterator[None]:
    """Turns the system's errors into a message on the file that the user asked to have written."""
    try:
        yield
    except OSError as error:
        raise StoreError(f"Cannot write {shown(file)}: {error.strerror}.") from error


@contextmanager
def replacing(file: Path, *, durable: bool = False) -> Iterator[BinaryIO]:
    """`durable` also holds if the power fails."""
    draft = file.with_name(f".{secrets.token_hex(8)}{PARTIAL}")
    try:
        with draft.open("xb") as stream:
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(file)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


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
