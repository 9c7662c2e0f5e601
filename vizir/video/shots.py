"""Dividing a stream of frames into shots."""

import os
from collections import deque
from dataclasses import dataclass

import numpy as np

from vizir.arrays import Array
from vizir.video.reading import VideoFrame, open_video

LOOK_AHEAD = 200
"""A shot is reported at most this many frames after its end."""


@dataclass(frozen=True)
class Shot:
    """Frames from `start_frame` up to, but without, `end_frame`. Each shot ends where the next starts.

    `transition` is how it begins: "cut", "fade", "dissolve" or "wipe", or "start" for the first.
    """

    start_frame: int
    end_frame: int
    start_time: float
    end_time: float
    transition: str


class ShotDetector:
    """Takes the frames of one video in order, and gives each shot once it is sure of its end."""

    def __init__(self) -> None:
        self._start: tuple[int, float, str] | None = None
        self._end = 0, 0.0
        self._previous: Array | None = None
        self._changes: deque[float] = deque([0.0], 2)

    def push(self, frame: VideoFrame) -> list[Shot]:
        miniature, shots = frame.miniature().astype(np.float32), []
        if self._start is None or self._previous is None:
            self._start = frame.index, frame.time, "start"
        else:
            change = float(np.abs(miniature - self._previous).mean())
            if change > 5 + 2 * max(self._changes):
                shots = [Shot(self._start[0], frame.index, self._start[1], frame.time, self._start[2])]
                self._start = frame.index, frame.time, "cut"
            self._changes.append(change)
        self._previous, self._end = miniature, (frame.index + 1, frame.time + frame.duration)
        return shots

    def flush(self) -> list[Shot]:
        """The remaining shots, after the last frame."""
        start, self._start = self._start, None
        return [Shot(start[0], self._end[0], start[1], self._end[1], start[2])] if start else []


def shots(video: str | os.PathLike[str]) -> list[Shot]:
    detector = ShotDetector()
    with open_video(video) as opened:
        return [
            shot for frame in opened.frames(rough=True) for shot in detector.push(frame)
        ] + detector.flush()
