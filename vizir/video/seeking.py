"""Many single frames of one video. A seek decodes from the last key frame, so going on is often less work."""

from collections.abc import Iterator

from vizir.video.reading import TIME_TOLERANCE, Video, VideoFrame


class Playhead:
    """Gives what `Video.frame_at` gives, and stays there for the next call. For one thread at a time."""

    def __init__(self, video: Video) -> None:
        self._video = video
        self._frames: Iterator[VideoFrame] = iter(())
        self._shown: VideoFrame | None = None
        self._next: VideoFrame | None = None

    @property
    def reach(self) -> float:
        """Seconds ahead. Going this far costs no more than some seek has been seen to."""
        return self._video.longest_key_gap

    def frame_at(self, time: float) -> VideoFrame:
        shown, self._shown = self._shown, None  # After an error, the next call seeks.
        if shown is None or not -TIME_TOLERANCE <= time - shown.time <= self.reach + shown.duration:
            self._frames = self._video.frames_from(time)
            shown, self._next = next(self._frames), next(self._frames, None)
        while self._next and self._next.time <= time + TIME_TOLERANCE:
            shown, self._next = self._next, next(self._frames, None)
        self._shown = shown
        return shown
