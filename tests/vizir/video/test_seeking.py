import random

import pytest

from tests.support.clips import RATE, shot, write_clip
from vizir.video.reading import Video, open_video
from vizir.video.seeking import Playhead

FRAMES = 100


def clip(path, key_gap):
    def prepare(_, stream):
        stream.codec_context.options |= {"g": str(key_gap), "sc_threshold": "0"}

    return write_clip(path, shot(1, FRAMES), prepare=prepare)


@pytest.fixture
def seeks(monkeypatch):
    times, frames_from = [], Video.frames_from
    monkeypatch.setattr(
        Video, "frames_from", lambda self, time: times.append(time) or frames_from(self, time)
    )
    return times


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize("key_gap", [10, FRAMES])
def test_it_gives_the_frames_that_seeking_gives(tmp_path, name, key_gap):
    draw = random.Random(key_gap)
    times = [draw.uniform(0, 1.1 * FRAMES / RATE) for _ in range(12)] + [0, 1 / RATE, 1 / RATE]
    with open_video(clip(tmp_path / name, key_gap)) as video:
        playhead = Playhead(video)
        for time in [*sorted(times), *times]:
            found, sought = playhead.frame_at(time), video.frame_at(time)
            assert found.time == sought.time
            assert (found.picture().rgb == sought.picture().rgb).all()


@pytest.mark.parametrize(("key_gap", "expected"), [(FRAMES, 1), (5, 4)])
def test_a_library_seeks_only_where_key_frames_are_nearer(library, tmp_path, seeks, key_gap, expected):
    library.index(film := clip(tmp_path / "a.mp4", key_gap), "color-layout")
    frames = {library.frame(film, frame / RATE) for frame in (30, 50, 70, 90)}
    assert (len(frames), len(seeks)) == (4, expected)
