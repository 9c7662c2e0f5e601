import cv2
import numpy as np
import pytest

from tests.vizir.media.pictures import difference, encode, photo, pixels
from vizir.errors import InvalidArgumentError
from vizir.media.still import open_still


def written(extension, samples):
    return cv2.imencode(extension, samples[..., ::-1] if samples.ndim == 3 else samples)[1].tobytes()


@pytest.mark.parametrize("picture", [photo(), photo()[..., 0]], ids=["colour", "grey"])
@pytest.mark.parametrize(
    ("extension", "dtype", "white"),
    [
        (".png", "u2", 65535),
        (".tif", "u2", 65535),
        (".pnm", "u2", 65535),
        (".tif", "f4", 1),
        (".tif", "f8", 1),
        (".tif", "f4", 255),
    ],
)
def test_deep_samples_give_the_same_picture_from_file_and_array(picture, extension, dtype, white):
    samples = (picture * (white / 255)).astype(dtype)
    assert difference(pixels(samples), pixels(picture)) == 0
    assert difference(pixels(written(extension, samples), 30), pixels(picture, 30)) == 0


@pytest.mark.parametrize(
    ("samples", "dtype", "expected"),
    [
        ([0, 255, 256, 65535], ">u2", [0, 0, 1, 255]),
        ([0, 0.2, 0.4], "f4", [0, 51, 102]),
        ([0, 200, 1000], "f4", [0, 51, 255]),
        ([-1, -0.6, 1], "f4", [0, 51, 255]),
        ([np.nan, np.inf, -np.inf, 0.2], "f4", [0, 255, 0, 51]),
        ([np.nan], "f4", [0]),
        ([0, 1, 200], "i4", [0, 1, 200]),
        ([0, 20_000, 100_000], "i4", [0, 51, 255]),
        ([False, True], "?", [0, 255]),
    ],
)
def test_the_scaling_rule(samples, dtype, expected):
    array = np.array([samples], dtype)
    for source in (array, encode(array, "TIFF")):
        assert pixels(source)[0, :, 0].tolist() == expected


def test_deep_grey_where_zero_is_white():
    data = encode(np.array([[0, 65535]], "u2"), "TIFF", tiffinfo={262: 0})
    assert pixels(data)[0, :, 0].tolist() == [255, 0]


def test_a_crop_keeps_the_levels_of_the_whole():
    still = open_still(encode(np.array([[200, 1000]], "f4"), "TIFF"))
    assert still.at(None, (0, 0, 1, 1)).rgb.tolist() == [[[51, 51, 51]]]


def test_float_rgba_has_its_own_alpha_range():
    picture = open_still(np.array([[[1000, 200, 0, 1], [9000, 0, 0, 0]]], "f4")).at(None)
    assert picture.rgb.tolist() == [[[255, 51, 0], [255, 255, 255]]]
    assert picture.mask.tolist() == [[True, False]]


@pytest.mark.parametrize(
    "source",
    [
        np.zeros(5),
        np.zeros((3, 8, 8)),
        np.zeros((8, 8, 2)),
        np.zeros((0, 8)),
        np.zeros((8, 8), complex),
        None,
    ],
)
def test_other_sources_are_refused(source):
    with pytest.raises(InvalidArgumentError):
        open_still(source)


def test_later_changes_to_an_array_do_not_reach_the_still():
    array = np.zeros((4, 4), np.uint8)
    still = open_still(array)
    array += 9
    assert not still.at(None).rgb.any()
