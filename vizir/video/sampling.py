"""A bounded sample of a video's frames, for describing it as a whole."""

from contextlib import closing

from vizir.media.picture import Frame
from vizir.video.reading import Video

_RUNS = 9  # Odd, so that the middle frame comes from the middle run.
_RUN_SECONDS = 0.5
_LEAST_GAP = 0.03
_SIZE = 384


def sample_frames(video: Video) -> list[Frame]:
    """Short runs spread evenly over the video, since motion shows only between close frames."""
    sample: list[Frame] = []
    part = video.duration / _RUNS
    length = min(part, _RUN_SECONDS)
    for run in range(_RUNS):
        start = run * part + (part - length) / 2
        with closing(video.frames_from(start)) as frames:
            for frame in frames:
                if not sample or frame.time >= sample[-1].time + _LEAST_GAP:
                    sample.append(Frame(frame.picture(_SIZE), frame.time))
                if frame.time + frame.duration >= start + length:
                    break
    return sample
