"""Reading a picture file. No decoder is imported here."""

import os
import stat
from io import FileIO

from vizir.errors import MediaError, NotFoundError, SkippedMediaError
from vizir.media.formats import HEAD_BYTES, identify

DEFAULT_MAX_PIXELS = 150_000_000
# Four channels of doubles. A file longer than this for each pixel allowed is refused unread.
_MAX_BYTES_PER_PIXEL = 32
_METADATA_BYTES = 2**26


def open_without_waiting(path: str) -> FileIO:
    """Opening a named pipe in the usual way waits for a writer."""
    return FileIO(path, opener=lambda path, flags: os.open(path, flags | os.O_NONBLOCK))


def read_file(path: str, name: str, max_pixels: int) -> bytes:
    try:
        with open_without_waiting(path) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise MediaError("not a regular file")
            identify(name, file.read(HEAD_BYTES))  # before reading what may be hours of video
            if status.st_size > max_pixels * _MAX_BYTES_PER_PIXEL + _METADATA_BYTES:
                raise SkippedMediaError(f"the file is too long for the limit of {max_pixels:,} pixels")
            file.seek(0)
            return file.readall()
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:  # ValueError: a NUL in the name
        raise NotFoundError("no such file") from error
    except IsADirectoryError as error:
        raise MediaError("a folder, not a picture") from error
    except OSError as error:
        raise MediaError(f"cannot be read: {error.strerror}") from error
