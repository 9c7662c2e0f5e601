"""Pictures out of an indexed video. Only the parts of its file that they need are read."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from vizir.items import Item
from vizir.media.thumbnail import THUMBNAIL_SIZE, jpeg_of
from vizir.sources import naming_errors

if TYPE_CHECKING:
    from vizir.video.reading import Video

# Gives the bytes of an original by its id, an offset and a size.
RangeReader = Callable[[str, int, int], bytes]

_READ_BYTES = 2**18
_QUALITY = 90
_MICON_FRAMES = 12


class _Original(io.RawIOBase):
    def __init__(self, read: RangeReader, id: str, size: int) -> None:
        self._read, self._id, self._size, self._position = read, id, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        piece = self._read(self._id, self._position, min(len(buffer), _READ_BYTES))
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)


def frame_of(read: RangeReader, item: Item, time: float, size: int) -> bytes:
    with _opened(read, item) as video:
        return jpeg_of(video.frame_at(time).picture(size).rgb, _QUALITY)


def micon_of(read: RangeReader, item: Item) -> bytes:
    from vizir.video.micons import Micon

    micon = Micon()
    with _opened(read, item) as video:
        for time in np.linspace(item.start or 0, item.end or 0, _MICON_FRAMES, endpoint=False).tolist():
            micon.add(video.frame_at(time).picture(THUMBNAIL_SIZE))
    return micon.jpeg()


@contextmanager
def _opened(read: RangeReader, item: Item) -> Iterator["Video"]:
    from vizir.video.reading import open_video

    with io.BufferedReader(_Original(read, item.video or item.id, item.size), _READ_BYTES) as file:
        file.peek()  # A file that is gone must say so, before the decoder calls it broken.
        with naming_errors(item.path), open_video(file) as video:
            yield video
