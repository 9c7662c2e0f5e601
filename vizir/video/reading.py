"""The one reader of video files. docs/video.md has its rules."""

import math
import os
import stat
import threading
from collections.abc import Generator
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from itertools import chain
from types import TracebackType
from typing import IO, Self, cast

import numpy as np
lazy import av
lazy from av.container import InputContainer
lazy from av.stream import Disposition

from vizir.errors import InvalidArgumentError, MediaError, SkippedMediaError
from vizir.video.frames import Display, VideoFrame
lazy from vizir.media.exif import parse_date

__all__ = ["Video", "VideoFrame", "open_video"]

MAX_FRAME_PIXELS = 8192 * 8192

# FFmpeg's demuxers that hold their own frames. Playlists and scripts would open other files and URLs.
_FORMATS = {
    "mov": "MP4",
    "matroska": "Matroska",
    "avi": "AVI",
    "mpegts": "MPEG-TS",
    "mpeg": "MPEG-PS",
    "mpegvideo": "MPEG",
    "flv": "FLV",
    "asf": "ASF",
    "ogg": "Ogg",
    "dv": "DV",
    "mxf": "MXF",
    "yuv4mpegpipe": "Y4M",
}
_HDR_TRANSFERS = (16, 18)  # PQ and HLG, as ITU-T H.273 numbers them.
_WIDEST_PIXEL = 8
TIME_TOLERANCE = 5e-4
_CUT_OFF = "the video is cut off or corrupt in places; the frames that decode are used"


def open_video(source: str | os.PathLike[str] | IO[bytes]) -> Video:
    """Open a path, or a seekable binary file, which is then left open. Raises `MediaError`."""
    with ExitStack() as owned:
        if isinstance(source, str | os.PathLike):
            try:
                # Opening a pipe would wait for ever.
                if not stat.S_ISREG(os.stat(source).st_mode):
                    raise MediaError("it is not a regular file")
                source = owned.enter_context(open(source, "rb"))
            except (OSError, ValueError) as error:
                raise MediaError(f"it cannot be read: {getattr(error, 'strerror', error)}") from error
        return Video(source, owned)


class Video:
    """A video whose first frame has been decoded. Several streams of its frames may run at once.

    `width` and `height` are as a player shows them, and times count from where a player starts.
    `duration`, `damaged` and `notes` are final once `frames` has run to its end.
    """

    def __init__(self, file: IO[bytes], owned: ExitStack) -> None:
        self._file, self._lock = file, threading.Lock()
        self.damaged = False
        self.notes: tuple[str, ...] = ()
        self.longest_key_gap = 0.0  # The most seconds that a frame decoded so far lay after its key frame.
        with self._container() as container:
            stream = _main_stream(container)
            with closing(self._decode(container, stream)) as decoded:
                first = next(decoded, None)
            if first is None:
                raise MediaError("no frame of the video can be decoded")
            self.format = _FORMATS[container.format.name.split(",")[0]]
            self.taken = _creation_time(container.metadata)
            self._display = _display(stream, first)
            self.width, self.height = self._display.width, self._display.height
            self._origin = (container.start_time or 0) / 1e6
            self._period = float(1 / (stream.guessed_rate or stream.average_rate or 25))
            self.duration: float = (container.duration or 0) / 1e6
            if self.format == "Matroska":  # Its stated duration is really the time of its end.
                self.duration -= max(self._origin, 0)
            if container.duration is None:  # As in a live recording.
                self.duration = _last_timestamp(container, stream) - self._origin + self._period
            self.duration = max(self.duration, self._period)
            if first.color_trc in _HDR_TRANSFERS:
                self.notes += ("the video is HDR, so its colours are approximate",)
        self._owned = owned.pop_all()

    def frames(self, *, rough: bool = False) -> Generator[VideoFrame]:
        """Every frame, in the order shown. `rough` skips deblocking, which is faster but blocky."""
        end = 0.0
        with self._container() as container:
            stream = _main_stream(container)
            if rough:
                stream.codec_context.options["skip_loop_filter"] = "all"
            for frame in self._timed(container, stream):
                end = frame.time + frame.duration
                yield frame
            has_sound = bool(container.streams.audio)
        # Sound may go on after the last frame. Without any, an early end means that frames are missing.
        if not has_sound and end < self.duration - max(0.5, 3 * self._period):
            self._flag_damage()
        self.duration = end or self.duration

    def frame_at(self, time: float) -> VideoFrame:
        """The frame on show at `time`, or else the first or last. Its `index` is only an estimate."""
        with closing(self.frames_from(time)) as frames:
            return next(frames)

    def frames_from(self, time: float) -> Generator[VideoFrame]:
        """`frame_at(time)` and the frames after it."""
        if not math.isfinite(time):
            raise InvalidArgumentError(f"a time is a number of seconds, not {time!r}")
        start, margin = min(time, self.duration), 1.0
        if self.format == "MPEG-PS":  # Its timestamps are sparse, and wrong for a while after a seek.
            start -= 2
        while True:
            shown = None
            with self._container() as container, suppress(av.FFmpegError):
                stream = _main_stream(container)
                if start > 0 and stream.time_base:
                    container.seek(int((start + self._origin) / stream.time_base), stream=stream)
                with closing(self._timed(container, stream, sought=start > 0)) as frames:
                    for frame in frames:
                        if frame.time > time + TIME_TOLERANCE and (shown or start > 0):
                            if shown is None:
                                break
                            yield from chain([shown, frame], frames)
                            return
                        shown = frame
            if shown:
                yield shown
                return
            if start <= 0:
                raise MediaError("no frame of the video can be decoded")
            # Without an index, or in a cut-off file, a seek can land after the last key frame before `time`.
            start, margin = start - margin, margin * 4

    def close(self) -> None:
        self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()

    def _container(self) -> InputContainer:
        try:
            return av.open(
                cast(IO[bytes], _Cursor(self._file, self._lock)),
                "r",
                container_options={"format_whitelist": ",".join(_FORMATS), "protocol_whitelist": "none"},
                options={"max_pixels": str(MAX_FRAME_PIXELS)},
            )
        except (av.FFmpegError, OSError) as error:
            raise MediaError("it is not a video, or is cut off, corrupt or of an unsupported kind") from error

    def _timed(
        self, container: InputContainer, stream: av.VideoStream, sought: bool = False
    ) -> Generator[VideoFrame]:
        previous: VideoFrame | None = None
        key_time = 0.0
        unit = float(stream.time_base)
        for decoded in self._decode(container, stream):
            time = None if decoded.pts is None else max(0.0, round(decoded.pts * unit - self._origin, 6))
            if previous is None:
                if time is None and sought:
                    return
                time = time or 0.0
                index = round(time / self._period) if sought else 0
            else:
                index = previous.index + 1
                # Timestamps can be absent, or start again where recordings were joined.
                if time is None or time <= previous.time:
                    time = previous.time + previous.duration
            if previous is None or decoded.key_frame:
                key_time = time
            self.longest_key_gap = max(self.longest_key_gap, time - key_time)
            duration = decoded.duration * unit if decoded.duration > 0 else self._period
            previous = VideoFrame(index, time, duration, decoded, self._display)
            yield previous

    def _decode(self, container: InputContainer, stream: av.VideoStream) -> Generator[av.VideoFrame]:
        stream.codec_context.options["max_pixels"] = str(MAX_FRAME_PIXELS)
        try:
            for packet in container.demux(stream):
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    self._flag_damage()
                    continue
                if packet.is_corrupt or any(frame.is_corrupt for frame in frames):
                    self._flag_damage()
                yield from frames
        # PyAV raises IndexError when a stream appears in mid-file.
        except av.FFmpegError, OSError, IndexError:
            self._flag_damage()
            with suppress(av.FFmpegError):
                yield from stream.decode(None)

    def _flag_damage(self) -> None:
        if not self.damaged:
            self.damaged = True
            self.notes += (_CUT_OFF,)


class _Cursor:
    """A position of its own in a shared file. It has no name, so FFmpeg goes by content alone."""

    def __init__(self, file: IO[bytes], lock: threading.Lock) -> None:
        self._file, self._lock, self._position = file, lock, 0

    def read(self, size: int) -> bytes:
        with self._lock:
            self._file.seek(self._position)
            data = self._file.read(size)
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with self._lock:
            end = self._file.seek(0, os.SEEK_END)
        position = offset + (0, self._position, end)[whence]
        if position < 0:
            return -1
        self._position = min(position, end)
        return self._position

    def tell(self) -> int:
        return self._position


def _main_stream(container: InputContainer) -> av.VideoStream:
    # A song's cover is stored as a video stream.
    streams = [
        stream for stream in container.streams.video if Disposition.attached_pic not in stream.disposition
    ]
    if not streams:
        raise SkippedMediaError("it has no video stream")
    best = container.streams.best("video")
    stream = next((stream for stream in streams if stream is best), streams[0])
    if stream.codec_context is None:
        raise SkippedMediaError("there is no decoder for its video stream")
    if stream.codec_context.width * stream.codec_context.height > MAX_FRAME_PIXELS:
        raise SkippedMediaError(f"its frames have more than {MAX_FRAME_PIXELS:,} pixels")
    return stream


def _last_timestamp(container: InputContainer, stream: av.VideoStream) -> float:
    last = 0
    with suppress(av.FFmpegError, OSError, IndexError):
        for packet in container.demux(stream):
            last = max(last, packet.pts or 0)
    return float(last * stream.time_base)


def _display(stream: av.VideoStream, frame: av.VideoFrame) -> Display:
    aspect = float(stream.sample_aspect_ratio or 1)
    if not 1 / _WIDEST_PIXEL <= aspect <= _WIDEST_PIXEL:
        aspect = 1
    width, height = max(1, round(frame.width * aspect)), frame.height
    turns, mirrored = 0, False
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
        # The pixel at (x, y) is shown at (ax + cy, bx + dy), with y downwards.
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        mirrored = a * d < b * c
        turns = round(math.atan2(-b, -a if mirrored else a) / (math.pi / 2)) % 4
    return Display(*((height, width) if turns % 2 else (width, height)), turns, mirrored)


def _creation_time(tags: dict[str, str]) -> datetime | None:
    # Apple's tag is in local time, as the dates of photographs are. The common one is in UTC.
    dates = (parse_date(tags.get(tag)) for tag in ("com.apple.quicktime.creationdate", "creation_time"))
    return next((date for date in dates if date and date.year > 1970), None)
