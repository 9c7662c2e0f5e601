"""Dividing a stream of frames into shots."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from vizir.arrays import Array
from vizir.errors import InvalidArgumentError
from vizir.paths import AnyPath
from vizir.sources import naming_errors
from vizir.video.boundaries import Boundary, Method, Transition
from vizir.video.reading import VideoFrame, open_video
from vizir.video.transition_models import TransitionModels
from vizir.video.twin_comparison import TwinComparison

METHODS: dict[str, Callable[[], Method]] = {"models": TransitionModels, "twin-comparison": TwinComparison}

LOOK_AHEAD = 200
"""A shot is reported at most this many frames after its end."""

_CONTEXT = 56  # Frames seen on either side of a boundary before it is settled.
_LEEWAY = 8  # How far a gradual boundary may move when it is seen again with other context.


@dataclass(frozen=True)
class Shot:
    """Frames from `start_frame` up to, but without, `end_frame`. Each shot ends where the next starts.

    `transition` is how it begins: "cut", "fade", "dissolve" or "wipe", or "start" for the first.
    """

    start_frame: int
    end_frame: int
    start_time: float
    end_time: float
    transition: Transition


class ShotDetector:
    """Takes the frames of one video in order, and gives each shot once it is sure of its end."""

    def __init__(self, method: str = "models") -> None:
        if method not in METHODS:
            raise InvalidArgumentError(f"There is no method {method!r}. Choose {' or '.join(METHODS)}.")
        self._method = METHODS[method]()
        self._samples: list[Array] = []
        self._times: list[float] = []

    def push(self, frame: VideoFrame) -> list[Shot]:
        if not self._samples:
            self._offset = self._settled = frame.index
            self._opening = Boundary(frame.index, "start", frame.index, frame.index)
            self._opening_time = frame.time
        self._samples.append(self._method.sample(frame))
        self._times.append(frame.time)
        self._end, self._end_time = self._offset + len(self._samples), frame.time + frame.duration
        if self._end - self._settled < LOOK_AHEAD - _LEEWAY:
            return []
        shots = self._settle(self._end - _CONTEXT)
        del self._samples[: -2 * _CONTEXT], self._times[: -2 * _CONTEXT]
        self._offset = self._end - len(self._samples)
        return shots

    def flush(self) -> list[Shot]:
        """The remaining shots, after the last frame."""
        if not self._samples:
            return []
        shots = [*self._settle(self._end), self._shot_until(self._end, self._end_time)]
        self._samples, self._times = [], []
        return shots

    def split(self, frames: Iterable[VideoFrame]) -> Iterator[Shot]:
        for frame in frames:
            yield from self.push(frame)
        yield from self.flush()

    def _settle(self, until: int) -> list[Shot]:
        shots, offset, earlier = [], self._offset, self._opening
        for frame, transition, first, last in self._method.boundaries(
            np.array(self._samples), np.array(self._times)
        ):
            boundary = Boundary(frame + offset, transition, first + offset, last + offset)
            is_due = max(self._settled - _LEEWAY, self._opening.frame) < boundary.frame < until
            if is_due and not boundary.overlaps(earlier):
                shots.append(self._shot_until(boundary.frame, self._times[frame]))
                self._opening, self._opening_time = boundary, self._times[frame]
        self._settled = until
        return shots

    def _shot_until(self, frame: int, time: float) -> Shot:
        return Shot(self._opening.frame, frame, self._opening_time, time, self._opening.transition)


def shots(video: AnyPath, method: str = "models") -> list[Shot]:
    """The shots of a video file. They cover it without gaps, so there is at least one.

    `method` is "models", or "twin-comparison" for that of the paper.
    """
    detector = ShotDetector(method)
    with naming_errors(video), open_video(video) as opened:
        return list(detector.split(opened.frames(rough=True)))
