import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import vizir
from tests.support.moving import shot, view
from vizir.errors import NotApplicableError
from vizir.plugin import Frame, Picture
from vizir_mpeg7.motion.camera import OPERATIONS

NAMES = ["motion-activity", "camera-motion", "parametric-motion", "motion-trajectory"]
each_descriptor = pytest.mark.parametrize("name", NAMES)
BALL = (0.25, 0.5, 0.4, -0.2, 0.12)


def described(frames, name):
    return vizir.describe(frames, name).to_dict()


def filmed(pictures):
    return [Frame(Picture(rgb), number / 25) for number, rgb in enumerate(pictures)]


@pytest.mark.parametrize("speed", [0.04, 0.2, 0.8])
@pytest.mark.parametrize(
    ("motion", "sign", "operation"),
    [
        ("pan", 1, "pan_right"),
        ("pan", -1, "pan_left"),
        ("tilt", 1, "tilt_down"),
        ("tilt", -1, "tilt_up"),
        ("zoom", 1, "zoom_in"),
        ("zoom", -1, "zoom_out"),
        ("roll", 1, "roll_clockwise"),
        ("roll", -1, "roll_anticlockwise"),
    ],
)
def test_each_camera_operation_is_found_alone_at_its_speed(motion, sign, operation, speed):
    camera = described(shot(np.arange(9) / 25, **{motion: sign * speed}), "camera-motion")
    assert camera[operation] == {"share": 1, "speed": approx(speed, rel=0.1)}
    assert [name for name in OPERATIONS if camera[name]["share"]] == [operation]
    assert camera["fixed"] == 0


def test_scenery_that_slides_left_is_a_pan_to_the_right():
    frames = filmed(np.roll(view(0), -2 * number, axis=1) for number in range(5))
    assert described(frames, "camera-motion")["pan_right"]["speed"] == approx(2 * 25 / 160, rel=0.05)


def test_there_and_back_is_two_operations_and_no_net_motion():
    frames = filmed(view(0.48 - abs(number / 25 - 0.48), pan=0.3) for number in range(25))
    camera = described(frames, "camera-motion")
    assert camera["pan_left"] == camera["pan_right"] == approx({"share": 0.5, "speed": 0.15}, abs=0.01)
    assert described(frames, "parametric-motion")["parameters"] == approx([0] * 6, abs=0.005)


@pytest.mark.parametrize("size", [(160, 120), (480, 270), (96, 72)])
@pytest.mark.parametrize(
    "times",
    [np.arange(5) / 8, np.arange(30) / 60, [0, 0.04, 0.08, 2, 2.04, 2.08, 5, 5.04], [0.3, 0, 0.1, 0.1, 0.25]],
    ids=["8 a second", "60 a second", "runs", "untidy"],
)
def test_speeds_do_not_depend_on_sampling(size, times):
    model = described(shot(times, size=size, pan=0.2, tilt=-0.1), "parametric-motion")
    assert model["parameters"] == approx([-0.2, 0.1, 0, 0, 0, 0], abs=0.012)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 5), *[st.floats(-0.3, 0.3)] * 4)
def test_a_mixture_is_taken_apart_despite_an_object(seed, pan, tilt, zoom, roll):
    frames = shot([-0.04, 0.04], seed=seed, pan=pan, tilt=tilt, zoom=zoom, roll=roll, objects=[BALL])
    expected = [-pan, -tilt, zoom, roll, -roll, zoom]
    assert described(frames, "parametric-motion")["parameters"] == approx(expected, abs=0.03)


@pytest.mark.parametrize("noise", [0, 8])
def test_a_still_scene_does_not_move(noise):
    frames = shot(noise=noise)
    activity = described(frames, "motion-activity")
    assert (activity["intensity"], activity["direction"]) == (1, None)
    assert described(frames, "camera-motion")["fixed"] == 1
    assert described(frames, "motion-trajectory")["key_points"] == []


@pytest.mark.parametrize(("speed", "intensity"), [(0.05, 2), (0.12, 3), (0.3, 4), (0.7, 5)])
def test_activity_rises_with_speed(speed, intensity):
    activity = described(shot(tilt=speed), "motion-activity")
    assert activity["intensity"] == intensity
    assert activity["speed"] == approx(speed, rel=0.1)
    assert activity["direction"] == approx(90, abs=3)
    assert activity["time_at_intensity"][intensity - 1] == 1


def test_activity_tells_an_object_from_a_zoom():
    ball, zoom = (described(frames, "motion-activity") for frames in (shot(objects=[BALL]), shot(zoom=0.4)))
    assert ball["moving_share"] < 0.15 < 0.8 < zoom["moving_share"]
    assert ball["moving_share"] + sum(ball["resting_runs"]) == approx(1, abs=0.02)
    assert (ball["direction"], zoom["direction"]) == (approx(27, abs=8), None)


@pytest.mark.parametrize("pan", [0, 0.15])
@pytest.mark.parametrize("others", [[], [(0.85, 0.62, -0.2, 0, 0.07)]])
def test_the_trajectory_follows_the_largest_object(pan, others):
    path = described(shot(pan=pan, objects=[BALL, *others], noise=2), "motion-trajectory")
    expected = [(0.25 + 0.4 * time, (0.5 - 0.2 * time) / 0.75) for time in np.linspace(0.04, 0.92, 5)]
    assert np.array([(p["x"], p["y"]) for p in path["key_points"]]) == approx(np.array(expected), abs=0.05)
    assert path["velocity"] == approx([0.4 + pan, -0.2], abs=0.04)
    assert path["presence"] == 1
    assert path["area"] == approx(np.pi * 0.12**2 / 0.75, rel=0.5)


@pytest.mark.parametrize("motion", ["pan", "zoom", "roll"])
def test_the_camera_alone_leaves_no_trajectory(motion):
    assert not vizir.describe(shot(**{motion: 0.4}), "motion-trajectory").values.any()


def test_a_plain_object_on_a_plain_ground_is_not_a_pan():
    pictures = np.full((9, 120, 160, 3), 30, np.uint8)
    for number, rgb in enumerate(pictures):
        rgb[50:66, 40 + 2 * number : 56 + 2 * number] = 220
    assert described(filmed(pictures), "camera-motion")["fixed"] == 1
    assert described(filmed(pictures), "motion-trajectory")["velocity"] == approx([0.3125, 0], abs=0.03)


def test_a_cut_is_not_motion():
    frames = filmed(view(0, seed=number // 5) for number in range(15))
    assert described(frames, "camera-motion")["fixed"] == 1


@each_descriptor
def test_shots_that_move_alike_are_nearest_whatever_they_show(name):
    motions = [{"pan": 0.3, "objects": [BALL]}, {"zoom": 0.2, "objects": [(0.7, 0.2, -0.3, 0.2, 0.12)]}, {}]
    first, second = ([vizir.describe(shot(seed=seed, **m), name) for m in motions] for seed in (1, 2))
    distances = np.array([[vizir.distance(a, b) for b in second] for a in first])
    assert distances.argmin(axis=1).tolist() == [0, 1, 2]
    assert vizir.distance(first[0], first[0]) == 0
    json.dumps(first[0].to_dict(), allow_nan=False)


@each_descriptor
@pytest.mark.parametrize(
    "source",
    [
        view(0),
        shot([0]),
        shot([1, 1]),
        filmed(np.zeros((5, 120, 160, 3), np.uint8)),
        filmed(np.zeros((5, 1, 1, 3), np.uint8)),
        filmed(np.random.default_rng(0).integers(0, 256, (25, 120, 160, 3), np.uint8)),
        shot([0, 0.1], size=(300, 3)),
    ],
    ids=["still", "one frame", "one time", "blank", "1 x 1", "noise", "thin"],
)
def test_without_anything_to_follow_there_is_no_row(name, source):
    with pytest.raises(NotApplicableError):
        vizir.describe(source, name)


def test_motion_is_estimated_once_for_all_and_in_bounded_time(monkeypatch):
    calls, track = [], cv2.calcOpticalFlowPyrLK
    monkeypatch.setattr(cv2, "calcOpticalFlowPyrLK", lambda *a, **k: calls.append(1) or track(*a, **k))
    picture = Picture(view(0, seed=77))
    for name in NAMES:
        vizir.describe([Frame(picture, number / 25) for number in range(1000)], name)
    assert len(calls) == 2 * 48


def test_importing_loads_no_heavy_library():
    code = "import sys, vizir_mpeg7.motion; sys.exit(bool({'cv2', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
