import numpy as np
import pytest

import vizir
from tests.support.clips import shot, write_clip
from vizir.media.picture import Frame, Picture
from vizir.video.reading import open_video
from vizir.video.sampling import sample_frames


@pytest.mark.parametrize(("frames", "most"), [(1, 1), (30, 30), (600, 130)])
def test_the_sample_is_bounded_and_spread(tmp_path, frames, most):
    with open_video(write_clip(tmp_path / "a.mp4", shot(1, 1) * frames)) as video:
        times = [frame.time for frame in sample_frames(video)]
    assert 0.8 * most <= len(times) <= most and times == sorted(set(times))
    assert times[-1] - times[0] >= 0.85 * (frames - 1) / 25


def test_describing_the_motion_of_a_file(tmp_path):
    def of_pixels(pan):
        frames = [Frame(Picture(rgb), n / 25) for n, rgb in enumerate(shot(1, 40, pan))]
        return vizir.describe(frames, "camera-motion")

    path = write_clip(tmp_path / "a.mp4", shot(1, 40, 1))
    described = vizir.describe(path, "camera-motion")
    assert vizir.distance(described, of_pixels(1)) < vizir.distance(described, of_pixels(-1)) / 5
    assert np.any(vizir.describe(path, "color-layout").values)
