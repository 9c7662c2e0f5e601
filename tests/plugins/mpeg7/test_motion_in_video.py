import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pytest import approx

import vizir
from tests.support.clips import RATE, write_clip
from tests.support.moving import view
from vizir.errors import MediaError, NotApplicableError

MOTIONS = [
    {"pan": 0.25},
    {"pan": -0.25},
    {"tilt": 0.2},
    {"zoom": 0.3},
    {"roll": 0.3},
    {"objects": [(0.2, 0.4, 0.5, 0, 0.12)]},
    {},
]


def frames_of(count=RATE, **motion):
    return [view(number / RATE, **motion) for number in range(count)]


@pytest.fixture(scope="module")
def pan(tmp_path_factory):
    """A short still shot, then a longer pan."""
    frames = frames_of(15, seed=1) + frames_of(seed=2, pan=0.25)
    return write_clip(tmp_path_factory.mktemp("pan") / "pan.mp4", frames)


def test_a_video_is_described_as_a_whole(pan):
    camera = vizir.describe(pan, "camera-motion").to_dict()
    assert camera["pan_right"] == approx({"share": 25 / 40, "speed": 0.25 * 25 / 40}, rel=0.1)
    assert camera["fixed"] == approx(15 / 40, abs=0.05)


def test_the_command_describes_a_video(pan):
    command = [Path(sys.executable).with_name("vizir"), "describe", pan, "-d", "motion", "--json"]
    described = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert len(described) == 4
    assert described["motion-activity"]["direction"] == approx(180, abs=3)


def test_a_long_fast_shot_keeps_its_speed(tmp_path):
    strip = np.hstack([view(number, pan=1) for number in range(3)])
    strip = np.hstack([strip, strip[:, ::-1]])
    frames = [np.roll(strip, -4 * number, axis=1)[:, :160] for number in range(600)]
    camera = vizir.describe(write_clip(tmp_path / "long.mp4", frames), "camera-motion").to_dict()
    assert camera["pan_right"] == {"share": 1, "speed": approx(4 * RATE / 160, rel=0.05)}


def test_videos_that_cannot_be_described_say_why(pan, tmp_path):
    with pytest.raises(NotApplicableError, match="two frames"):
        vizir.describe(write_clip(tmp_path / "one.mp4", frames_of(1)), "camera-motion")
    (tmp_path / "cut.mp4").write_bytes(pan.read_bytes()[:100])
    with pytest.raises(MediaError, match=r"cut\.mp4"):
        vizir.describe(tmp_path / "cut.mp4", "camera-motion")


def test_a_library_finds_the_shot_that_moves_alike_and_exports_the_rest(library, tmp_path):
    (folder := tmp_path / "footage").mkdir()
    for seed, motion in enumerate(MOTIONS):
        write_clip(folder / f"{seed}.mp4", frames_of(seed=seed, **motion))
    Image.fromarray(view(0)).save(folder / "still.png")
    assert not library.index(folder, ["motion", "color-layout"]).problems
    for number, motion in enumerate(MOTIONS):
        # The scenery is that of another shot.
        seed = (number + 1) % len(MOTIONS)
        clip = write_clip(tmp_path / f"{number}.mp4", frames_of(seed=seed, size=(240, 180), **motion))
        assert library.search(clip, k=1, descriptors="motion")[0].path.endswith(clip.name)

    report = library.export_xml(tmp_path / "xml")
    assert report.files > 0
    assert sum("motion" in note for note in report.notes) == 4
