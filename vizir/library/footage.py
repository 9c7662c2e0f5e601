"""Pictures out of an indexed video. Only the parts of its file that they need are read."""

import io
import threading
from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np

from vizir.items import Item
from vizir.media.thumbnail import THUMBNAIL_SIZE, jpeg_of
from vizir.sources import naming_errors
lazy from vizir.media.picture import Picture
lazy from vizir.video.micons import Micon
lazy from vizir.video.reading import open_video
lazy from vizir.video.seeking import Playhead

# Gives the bytes of an original by its id, an offset and a size.
RangeReader = Callable[[str, int, int], bytes]

_READ_BYTES = 2**18
_QUALITY = 90
_MICON_FRAMES = 12
_REELS_KEPT, _KEPT_SECONDS = 2, 3
_NEAR_SECONDS = 1.0  # Decoding this much is about as much work as opening the video again.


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


class _Reel:
    """An open video. `time` is the latest moment that was asked of it, perhaps not yet reached."""

    def __init__(self, read: RangeReader, item: Item, time: float) -> None:
        self.video, self.time = item.video or item.id, time
        self._open = partial(_playhead, read, item)
        self._playhead: Playhead | None = None
        self._lock = threading.Lock()

    def leads_to(self, time: float) -> bool:
        return 0 <= time - self.time <= max(_NEAR_SECONDS, self._playhead.reach if self._playhead else 0)

    def picture(self, time: float, size: int) -> Picture:
        with self._lock:
            self._playhead = self._playhead or self._open()
            return self._playhead.frame_at(time).picture(size)


class FrameReader:
    """Keeps decoders for a moment, so that frames asked for in order of time take one pass over the video."""

    def __init__(self, read: RangeReader) -> None:
        self._read = read
        self._reels: deque[_Reel] = deque(maxlen=_REELS_KEPT)
        self._lock = threading.Lock()
        self._expiry: threading.Timer | None = None

    def jpeg(self, item: Item, time: float, size: int) -> bytes:
        self._read(item.video or item.id, 0, 1)  # A file that is gone must say so, even if it is still open.
        reel = self._take(item, time)
        try:
            with naming_errors(item.path):
                return jpeg_of(reel.picture(time, size).rgb, _QUALITY)
        finally:
            self._expire_later()

    def _take(self, item: Item, time: float) -> _Reel:
        with self._lock:
            near = [r for r in self._reels if r.video == (item.video or item.id) and r.leads_to(time)]
            if near:
                self._reels.remove(reel := max(near, key=lambda reel: reel.time))
                reel.time = time
            else:
                reel = _Reel(self._read, item, time)
            self._reels.append(reel)
            return reel

    def _expire_later(self) -> None:
        with self._lock:
            if self._expiry:
                self._expiry.cancel()
            self._expiry = threading.Timer(_KEPT_SECONDS, self._forget)
            self._expiry.daemon = True
            self._expiry.start()

    def _forget(self) -> None:
        with self._lock:
            self._reels.clear()


def micon_of(read: RangeReader, item: Item) -> bytes:
    micon = Micon()
    read(item.video or item.id, 0, 1)  # A file that is gone must say so, before the decoder calls it broken.
    with naming_errors(item.path):
        playhead = _playhead(read, item)
        for time in np.linspace(item.start or 0, item.end or 0, _MICON_FRAMES, endpoint=False).tolist():
            micon.add(playhead.frame_at(time).picture(THUMBNAIL_SIZE))
    return micon.jpeg()


def _playhead(read: RangeReader, item: Item) -> Playhead:
    """It holds no file open, so there is nothing to close."""
    file = io.BufferedReader(_Original(read, item.video or item.id, item.size), _READ_BYTES)
    return Playhead(open_video(file))
