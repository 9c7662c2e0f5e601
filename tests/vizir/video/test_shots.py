from itertools import pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vizir
from tests.support.clips import joined, shot, write_clip, write_cuts
from vizir.video.reading import open_video
from vizir.video.shots import LOOK_AHEAD, ShotDetector
from vizir.video.twin_comparison import TwinComparison


def starts(folder, frames, **options):
    return [
        (s.start_frame, s.transition)
        for s in vizir.shots(write_clip(folder / "a.mp4", frames), **options)[1:]
    ]


@pytest.mark.parametrize("frames", [1, 10, 300])
def test_no_boundary_gives_one_shot(tmp_path, frames):
    (only,) = vizir.shots(write_clip(tmp_path / "a.mp4", shot(1, frames)))
    assert (only.start_frame, only.end_frame, only.start_time, only.transition) == (0, frames, 0, "start")
    assert only.end_time == pytest.approx(frames / 25)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.lists(st.integers(3, 90), min_size=2, max_size=6))
def test_cuts_are_exact_and_shots_cover_the_video(tmp_path_factory, lengths):
    frames = [rgb for seed, length in enumerate(lengths) for rgb in shot(seed, length)]
    found = vizir.shots(write_clip(tmp_path_factory.mktemp("cuts") / "a.mp4", frames))
    assert [s.end_frame - s.start_frame for s in found] == lengths
    assert all(a.end_time == b.start_time and b.transition == "cut" for a, b in pairwise(found))


@pytest.mark.parametrize("start", [20, 118, 126, 134])  # The later ones lie where the detector pauses.
@pytest.mark.parametrize("kind", ["dissolve", "wipe", "fade"])
def test_a_gradual_transition_is_one_boundary(tmp_path, kind, start):
    ((frame, named),) = starts(tmp_path, joined(shot(1, start + 20), shot(2, 90), kind, 20))
    assert start <= frame < start + 20 and named == kind


def test_a_black_lead_in_is_a_shot_of_its_own(tmp_path):
    frames = [cv2.convertScaleAbs(rgb, alpha=np.clip(n / 20 - 1, 0, 1)) for n, rgb in enumerate(shot(1, 60))]
    ((frame, named),) = starts(tmp_path, frames)
    assert 20 <= frame < 25 and named == "fade"


@pytest.mark.parametrize("light", [70, 150, 255])
@pytest.mark.parametrize("length", [1, 3])
def test_a_flash_is_no_boundary(tmp_path, length, light):
    frames = shot(1, 40)
    frames[20 : 20 + length] = [cv2.convertScaleAbs(rgb, beta=light) for rgb in frames[20 : 20 + length]]
    assert starts(tmp_path, frames) == []


def test_a_caption_is_no_boundary(tmp_path):
    frames = shot(1, 40)
    for rgb in frames[15:30]:
        rgb[90:] = 0
        cv2.putText(rgb, "Caption", (5, 112), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255, 255, 255), 2)
    assert starts(tmp_path, frames) == []


def test_fast_motion_is_no_boundary(tmp_path):
    assert starts(tmp_path, joined(shot(1, 60, pan=12), shot(2, 60, pan=-9))) == [(60, "cut")]


def test_shots_come_within_the_look_ahead(tmp_path):
    detector, delays = ShotDetector(), []
    with open_video(write_cuts(tmp_path / "a.mp4", range(12), 43)) as video:
        for frame in video.frames():
            delays += [frame.index - found.end_frame for found in detector.push(frame)]
    assert len(delays) >= 7 and max(delays) <= LOOK_AHEAD
    assert len(delays) + len(detector.flush()) == 12
    assert detector.flush() == []


def test_twin_comparison(tmp_path):
    striped = shot(4, 25, pan=0)
    for rgb in striped:
        rgb[:, np.arange(160) % 7 < 3] //= 3
    assert starts(tmp_path, joined(shot(1), striped), method="twin-comparison") == [(25, "cut")]

    # Steps too small for a cut add up to a boundary, unless they lead back to where they began.
    method = TwinComparison()
    with open_video(tmp_path / "a.mp4") as video:
        old, new = (method.sample(video.frame_at(time)) for time in (0, 1.5))
    steps = list(np.linspace(old, new, 7).round())
    there, back = [old] * 10 + steps + [new] * 10, [old] * 10 + steps + steps[::-1] + [old] * 10
    assert method.boundaries(np.array(there), None) == [(13, "dissolve", 10, 16)]
    assert method.boundaries(np.array(back), None) == []


def test_twin_comparison_needs_all_three_descriptors_to_agree(tmp_path):
    frames = shot(1, 20, pan=0)
    recoloured = frames[:10] + [np.roll(rgb, 1, axis=2) for rgb in frames[10:]]
    assert starts(tmp_path, recoloured, method="twin-comparison") == []


def test_errors_say_what_is_wrong(tmp_path):
    with pytest.raises(vizir.MediaError, match=r"absent\.mp4"):
        vizir.shots(tmp_path / "absent.mp4")
    with pytest.raises(vizir.InvalidArgumentError, match="twin-comparison"):
        vizir.shots(tmp_path / "absent.mp4", "guess")
