import numpy as np
import pytest

import vizir
from tests.support.command import vizir as run
from tests.support.command import vizir_json
from tests.support.pictures import pixels

RED, GREEN, BLUE = (200, 10, 20), (10, 200, 20), (10, 20, 200)
BASES = {"group-of-frames-color": "scalable-color", "group-of-frames-dominant-color": "dominant-color"}


def bands(*colours, size=20):
    return np.array([colours], np.uint8).repeat(size, 0).repeat(size, 1)


def shares(description):
    return {int(np.argmax(c["rgb8"])): c["percentage"] for c in description.to_dict()["colors"]}


@pytest.mark.parametrize("aggregation", ["mean", "median", "intersection"])
@pytest.mark.parametrize("name", BASES)
def test_one_picture_gives_the_base_descriptor(name, aggregation):
    expected = vizir.describe(pixels(3), BASES[name])
    for source in (pixels(3), [pixels(3)]):
        assert vizir.describe(source, name, aggregation=aggregation).to_dict() == expected.to_dict()


@pytest.mark.parametrize(
    ("aggregation", "like"), [("mean", (RED, GREEN, GREEN, RED, GREEN, BLUE)), ("median", (RED, GREEN))]
)
def test_histograms_are_combined_whatever_the_frames_sizes(aggregation, like):
    frames = [bands(RED, GREEN), bands(GREEN, RED, size=50), bands(GREEN, BLUE)]
    found = vizir.describe(frames, "group-of-frames-color", aggregation=aggregation)
    assert found.to_dict() == vizir.describe(bands(*like), "scalable-color").to_dict()


def test_the_intersection_drops_what_one_frame_lacks():
    a, b, mean = (
        vizir.describe([bands(GREEN, extra), bands(GREEN, BLUE)], "group-of-frames-color", aggregation=how)
        for extra, how in [(RED, "intersection"), ((9, 9, 9), "intersection"), (RED, "mean")]
    )
    assert a.to_dict() == b.to_dict() != mean.to_dict()


@pytest.mark.parametrize(
    ("aggregation", "expected"),
    [("mean", {0: 10, 1: 15, 2: 5}), ("median", {0: 15, 1: 15}), ("intersection", {1: 15})],
)
def test_dominant_colours_are_matched_between_frames(aggregation, expected):
    frames = [bands(RED, GREEN), bands((12, 202, 20), RED, size=50), bands(GREEN, BLUE)]
    assert (
        shares(vizir.describe(frames, "group-of-frames-dominant-color", aggregation=aggregation)) == expected
    )


def test_frames_with_nothing_in_common_have_no_colour():
    name = "group-of-frames-dominant-color(aggregation=intersection)"
    empty = vizir.describe([bands(RED), bands(BLUE)], name)
    assert shares(empty) == {}
    assert vizir.distance(empty, empty) == 0 < vizir.distance(empty, vizir.describe(bands(RED), name))


def test_an_empty_group_is_refused():
    with pytest.raises(vizir.InvalidArgumentError, match="no pictures"):
        vizir.describe([], "group-of-frames-color")


def test_the_command_line_takes_several_images(photos):
    files, name = sorted(photos.iterdir())[:3], "group-of-frames-color"
    assert vizir_json("describe", *files, "-d", name) == {name: vizir.describe(files, name).to_dict()}
    assert "01.png is described by color-layout" in run("describe", *files, "-d", "color-layout").stderr
