"""Describes the shots of a video in one pass, and picks the key frames by which any moment is found."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.contract import Description, Descriptor
from vizir.descriptors.extraction import (
    Subject,
    describe_batch,
    describe_shot,
    describes_groups,
    working_sizes,
)
from vizir.errors import NotApplicableError, VizirError
from vizir.media.picture import Frame
from vizir.media.thumbnail import THUMBNAIL_SIZE, jpeg_of
from vizir.spool import Spool
from vizir.video.micons import DEPTH, Micon, is_black
from vizir.video.reading import Video, VideoFrame
from vizir.video.shots import LOOK_AHEAD, Shot, ShotDetector

# Called with a descriptor before it runs, and with None before each frame is decoded.
Watcher = Callable[[Descriptor | None], None]
Descriptions = dict[Descriptor, Description]

_DRIFT = 6.0  # Mean difference in levels of the miniature, over Y, Cb and Cr, that calls for a key frame.
_SHORTEST_GAP = 0.2  # Seconds between key frames, unless the picture jumps.
_JUMP = 2.0  # Times the change from the frame before.
_DARK = 48  # A miniature with less luma is checked for being black.
_SAMPLE = 64  # Frames of a shot that a descriptor of motion is given, at most.
_RUN = 4  # They come in runs of neighbours, between which motion can be followed.
_RECENT = LOOK_AHEAD  # Frames that are all kept, since their shot may not be known yet.
_PREVIEWS = 64
_QUALITY = 80


class _Archive:
    """The descriptions of all key frames, in order. One shot can have hours of them."""

    def __init__(self, descriptors: Sequence[Descriptor]) -> None:
        self._descriptors = list(descriptors)
        self._spool: Spool[list[tuple[bytes, bytes] | None]] = Spool()

    def add(self, descriptions: Descriptions) -> None:
        found = map(descriptions.get, self._descriptors)
        self._spool.extend([[(each.values.tobytes(), each.payload) if each else None for each in found]])

    def __getitem__(self, number: int) -> Descriptions:
        return {
            descriptor: Description(descriptor, np.frombuffer(kept[0], descriptor.dtype), kept[1])
            for descriptor, kept in zip(self._descriptors, self._spool[number], strict=True)
            if kept
        }

    def __len__(self) -> int:
        return len(self._spool)


@dataclass(slots=True)
class KeyFrame:
    index: int
    time: float
    is_black: bool
    preview: bytes
    _archive: _Archive
    _number: int
    span: int = 0  # The frames that it stands for.

    @property
    def descriptions(self) -> Descriptions:
        return self._archive[self._number]


@dataclass(frozen=True)
class ShotSummary:
    """`key_frames` are black only if the whole shot is, and `representative` is one of them.

    `moving` are those of the descriptions that come from several frames.
    """

    shot: Shot
    descriptions: Descriptions
    moving: Descriptions
    key_frames: list[KeyFrame]
    representative: KeyFrame

    @property
    def prominence(self) -> tuple[bool, float]:
        """A video's most prominent shot stands for it."""
        return not self.representative.is_black, round(self.shot.end_time - self.shot.start_time, 3)


class Summariser:
    """`errors` holds each descriptor's first failure, or else the first reason why it did not apply."""

    def __init__(self, descriptors: Sequence[Descriptor], watch: Watcher = lambda _: None) -> None:
        self.errors: dict[Descriptor, VizirError] = {}
        self.micon = Micon()
        self._watch = watch
        self._of_stills = [d for d in descriptors if _describes_stills(d) and d.batch_size == 1]
        self._of_batches = [d for d in descriptors if _describes_stills(d) and d.batch_size > 1]
        self._batch: list[tuple[Subject, Descriptions]] = []
        self._of_groups = [d for d in descriptors if describes_groups(d)]
        self._samples = {d.working_size: _Sample(d.working_size) for d in self._of_groups}
        self._drift = _Drift()
        self._keys: list[KeyFrame] = []
        self._previewed: list[KeyFrame] = []
        self._archive = _Archive([*self._of_stills, *self._of_batches])
        self._micon_stride = 1

    def shots(self, video: Video) -> Iterator[ShotSummary]:
        detector = ShotDetector()
        for frame in video.frames():
            self._take(frame)
            yield from map(self._summary, detector.push(frame))
            self._watch(None)
        yield from map(self._summary, detector.flush())

    def _take(self, frame: VideoFrame) -> None:
        if self._drift.calls_for_key(frame):
            self._keys.append(self._key_frame(frame))
            self._previewed = [key for key in (*self._previewed, self._keys[-1]) if key.preview]
            if len(self._previewed) > _PREVIEWS:
                min(self._previewed[: _PREVIEWS // 2], key=_merit).preview = b""
        self._keys[-1].span += 1
        for sample in self._samples.values():
            sample.add(frame)
        if (
            not frame.index % self._micon_stride
            or self._keys[-1].index == frame.index == self._drift.lit_from
        ):
            self.micon.add(frame.picture(THUMBNAIL_SIZE))
            if len(self.micon) >= 2 * DEPTH:
                self.micon.thin()
                self._micon_stride *= 2

    def _key_frame(self, frame: VideoFrame) -> KeyFrame:
        picture_at = cache(frame.picture)
        descriptions = self._described(self._of_stills, Subject(picture_at).describe)
        number = len(self._archive) + len(self._batch)
        pictures = {size: picture_at(size) for size in working_sizes(self._of_batches)}
        self._batch.append((Subject(pictures.__getitem__), descriptions))
        if len(self._batch) >= min((d.batch_size for d in self._of_batches), default=1):
            self._finish_batch()
        preview = jpeg_of(frame.picture(THUMBNAIL_SIZE).rgb, _QUALITY)
        return KeyFrame(frame.index, frame.time, self._drift.is_black, preview, self._archive, number)

    def _finish_batch(self) -> None:
        batch, self._batch = self._batch, []
        for descriptor in self._of_batches if len(batch) > 1 else ():
            self._watch(descriptor)
            with suppress(VizirError):  # One at a time, below, finds the frame that is to blame.
                describe_batch(descriptor, [subject for subject, _ in batch])
        for subject, descriptions in batch:
            self._archive.add(descriptions | self._described(self._of_batches, subject.describe))

    def _summary(self, shot: Shot) -> ShotSummary:
        self._finish_batch()
        keys = self._keys_of(shot)
        keys = [key for key in keys if not key.is_black] or keys[:1]
        representative = max(keys, key=lambda key: (bool(key.preview), _merit(key)))
        descriptions = representative.descriptions
        if len(keys) > 1:
            descriptions |= _means([d for d in descriptions if d.is_histogram], keys)
        frames = {size: sample.take(shot) for size, sample in self._samples.items()}
        moving = self._described(self._of_groups, partial(_describe_sample, frames))
        return ShotSummary(shot, descriptions | moving, moving, keys, representative)

    def _keys_of(self, shot: Shot) -> list[KeyFrame]:
        own = [key for key in self._keys if key.index < shot.end_frame]
        self._keys = self._keys[len(own) :]
        last = own[-1]
        if not self._keys or self._keys[0].index > shot.end_frame:
            # The picture has not drifted from this key frame, so it serves for the next shot's start too.
            span = max(0, last.index + last.span - shot.end_frame)
            self._keys.insert(0, replace(last, index=shot.end_frame, time=shot.end_time, span=span))
            last.span -= span
        self._previewed = [key for key in self._keys if key.preview]
        return own

    def _described(
        self, descriptors: list[Descriptor], describe: Callable[[Descriptor], Description]
    ) -> Descriptions:
        descriptions = {}
        for descriptor in descriptors:
            self._watch(descriptor)
            try:
                descriptions[descriptor] = describe(descriptor)
            except NotApplicableError as reason:
                self.errors.setdefault(descriptor, reason.with_traceback(None))
            except VizirError as error:
                if isinstance(self.errors.get(descriptor), NotApplicableError | None):
                    self.errors[descriptor] = error.with_traceback(None)
        self._watch(None)
        return descriptions


class _Drift:
    """Says when the picture has moved away from the last key frame."""

    def __init__(self) -> None:
        self.is_black = False
        self.lit_from: int | None = None  # The first frame that is not black.
        self._key: Array | None = None
        self._previous: Array | None = None
        self._time = self._step = 0.0

    def calls_for_key(self, frame: VideoFrame) -> bool:
        miniature = frame.miniature()
        step = 0.0 if self._previous is None else _difference(miniature, self._previous)
        has_jumped, self._previous, self._step = step > _DRIFT + _JUMP * self._step, miniature, step
        black = miniature[0].mean() < _DARK and is_black(frame.picture(64).rgb)
        if self._key is not None and not has_jumped and black == self.is_black:
            is_early = frame.time - self._time < _SHORTEST_GAP
            if black or is_early or _difference(miniature, self._key) < _DRIFT:
                return False
        self._key, self._time, self.is_black = miniature, frame.time, bool(black)
        if self.lit_from is None and not black:
            self.lit_from = frame.index
        return True


class _Sample:
    """Evenly spaced runs of the current shot's frames, which thin out as it grows."""

    def __init__(self, size: int) -> None:
        self._size, self._stride = size, 1
        self._older: list[tuple[int, Frame]] = []
        self._recent: deque[tuple[int, Frame]] = deque()

    def add(self, frame: VideoFrame) -> None:
        self._recent.append((frame.index, Frame(frame.picture(self._size), frame.time)))
        if len(self._recent) > _RECENT:
            self._older = self._thinned([*self._older, self._recent.popleft()])

    def take(self, shot: Shot) -> list[Frame]:
        own = [entry for entry in (*self._older, *self._recent) if entry[0] < shot.end_frame]
        self._older = [entry for entry in self._older if entry[0] >= shot.end_frame]
        self._recent = deque(entry for entry in self._recent if entry[0] >= shot.end_frame)
        spaced, self._stride = self._thinned(own) or own, 1
        return [frame for _, frame in spaced]

    def _thinned(self, entries: list[tuple[int, Frame]]) -> list[tuple[int, Frame]]:
        while len(entries := [each for each in entries if not each[0] // _RUN % self._stride]) > _SAMPLE:
            self._stride *= 2
        return entries


def _describe_sample(frames: dict[int, list[Frame]], descriptor: Descriptor) -> Description:
    if not frames[descriptor.working_size]:
        raise NotApplicableError("None of the shot's frames was sampled.")
    return describe_shot(descriptor, frames[descriptor.working_size])


def _describes_stills(descriptor: Descriptor) -> bool:
    return not describes_groups(descriptor) or type(descriptor).extract is not Descriptor.extract


def _merit(key: KeyFrame) -> tuple[bool, int]:
    return not key.is_black, key.span


def _difference(one: Array, other: Array) -> float:
    return float(np.abs(one.astype(np.int16) - other).sum() / one.size)


def _means(descriptors: list[Descriptor], keys: list[KeyFrame]) -> Descriptions:
    """Weighted by how long each key frame lasts."""
    sums, weights = {d: np.zeros(d.length) for d in descriptors}, dict.fromkeys(descriptors, 0)
    for key in keys:
        found, weight = key.descriptions, max(key.span, 1)
        for descriptor in sums.keys() & found.keys():
            sums[descriptor] += found[descriptor].values.astype(float) * weight
            weights[descriptor] += weight
    return {d: _rounded(d, sums[d] / weights[d]) for d in descriptors}


def _rounded(descriptor: Descriptor, mean: Array) -> Description:
    is_whole = np.dtype(descriptor.dtype).kind != "f"
    return Description(descriptor, (np.rint(mean) if is_whole else mean).astype(descriptor.dtype))
