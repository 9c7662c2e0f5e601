import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import vizir
from tests.support.pictures import pixels
from vizir.describing import describe_with_scheme
from vizir.plugin import Description
from vizir_classic.human_world import objects
from vizir_classic.human_world.colors import TwoColors
from vizir_classic.human_world.features import Geometry, Harmony, harmony

NAMES = ("main-objects", "edge-lengths", "nine-colors", "two-colors", "geometry", "harmony", "symmetry")


def drawing(*shapes):
    """Each shape is (kind, left, top, side, colour)."""
    image = Image.new("RGB", (256, 256), "white")
    for kind, left, top, side, color in shapes:
        getattr(ImageDraw.Draw(image), kind)((left, top, left + side, top + side), color)
    return np.asarray(image)


def parts(picture, name):
    return vizir.describe(picture, name).to_dict()


def between(descriptor, a, b, measure=None):
    return vizir.distance(*(Description(descriptor, np.array(row, np.uint8)) for row in (a, b)), measure)


def test_a_square():
    square = drawing(("rectangle", 32, 96, 64, "blue"))
    expected = {"size": 256, "circularity": round(4096 * np.pi / 4), "x": 1024, "y": 2048}
    assert parts(square, "main-objects") == {"objects": [expected]}
    assert parts(square, "geometry") == {"straight_lines": 4, "right_angles": 4}
    assert {name: n for name, n in parts(square, "nine-colors").items() if n} == {"blue": 16, "white": 239}
    assert parts(square, "two-colors") == {"colors": ["white", "blue"]}


def test_a_disc_has_no_right_angles():
    assert parts(drawing(("ellipse", 60, 60, 90, "red")), "geometry")["right_angles"] == 0


def test_symmetries_and_repetitions():
    twins = [("rectangle", 10, 10, 40, "red"), ("rectangle", 100, 10, 40, "blue")]
    assert parts(drawing(*twins), "symmetry") == {"symmetries": 2, "repetitions": 0}
    more = drawing(*twins, ("rectangle", 10, 100, 80, "red"), ("ellipse", 150, 150, 45, "red"))
    assert parts(more, "symmetry") == {"symmetries": 2, "repetitions": 3}


@pytest.mark.parametrize(("color", "kind"), [("orange", "warm"), ("green", "cold"), ("black", "grey")])
def test_color_type(color, kind):
    found = parts(drawing(("rectangle", 50, 50, 100, color)), "harmony")
    assert (found["color_type"], found["color_shades"]) == (kind, 2)


@pytest.mark.parametrize(("edges", "activity"), [([0, 0, 0, 0], 0), ([0, 9, 0, 0], 0), ([7, 0, 0, 7], 255)])
def test_activity_is_the_variance_of_edge_lengths(edges, activity):
    assert harmony(np.array(edges, np.int16), np.zeros(9), np.zeros(2))[0] == activity


def test_the_papers_distances():
    assert between(Geometry(), [0, 0], [51, 8]) == pytest.approx(np.sqrt((0.2**2 + 0.4**2) / 2))
    assert between(Harmony(), [0, 3, 0], [0, 3, 2]) == pytest.approx(np.sqrt(1 / 3))
    assert between(TwoColors(), [1, 2], [1, 2], "printed") == pytest.approx(0.4)
    assert between(TwoColors(), [1, 2], [2, 1], "printed") == pytest.approx(0.6)
    assert between(TwoColors(), [1, 2], [2, 1]) == pytest.approx(0.2)


@given(*[st.lists(st.integers(0, 8), min_size=2, max_size=2)] * 2)
def test_two_colors_are_apart_only_if_they_differ(a, b):
    distance = between(TwoColors(), a, b)
    assert 0 <= distance <= 1 and (distance == 0) == (a == b)


def test_a_shared_base_feature_runs_once(monkeypatch):
    calls, real = [], objects.main_objects
    monkeypatch.setattr(objects, "main_objects", lambda rgb: calls.append(1) or real(rgb))
    describe_with_scheme(pixels(0), NAMES)
    assert len(calls) == 1


@given(st.integers(0, 1000), st.integers(1, 80), st.integers(1, 80))
def test_any_picture_is_at_zero_from_itself(seed, width, height):
    for description in describe_with_scheme(pixels(seed, (width, height)), NAMES):
        assert vizir.distance(description, description) == 0
