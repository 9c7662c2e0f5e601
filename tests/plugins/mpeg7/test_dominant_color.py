import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from vizir.plugin import InvalidArgumentError, Picture
from vizir_mpeg7.dominant_color import DominantColor
from vizir_mpeg7.dominant_color.clustering import find_clusters
from vizir_mpeg7.dominant_color.luv import to_luv, to_rgb
from vizir_mpeg7.dominant_color.palette import BLOCK, find_palette

RED, GREEN, BLUE = [200, 30, 30], [30, 200, 30], [30, 30, 200]
PICTURES = arrays(np.uint8, st.tuples(st.integers(1, 24), st.integers(1, 24), st.just(3)))


def describe(rgb, **parameters):
    descriptor = DominantColor.configured(parameters)
    return descriptor.to_dict(descriptor.extract(Picture(np.asarray(rgb, np.uint8))))


def bands(*colors_and_heights, width=200):
    return np.concatenate([np.full((height, width, 3), color) for color, height in colors_and_heights])


def agree(ours, theirs):
    """The same number of colours, and index, percentage and coherency within 1, in any order."""
    first, second = (np.array([[c["percentage"], *c["index"]] for c in d["colors"]]) for d in (ours, theirs))
    close = (np.abs(first[:, None] - second) <= 1).all(axis=2)
    same_colors = len(first) == len(second) and close.any(axis=0).all() and close.any(axis=1).all()
    return same_colors and abs(ours["spatial_coherency"] - theirs["spatial_coherency"]) <= 1


def exact_luv(rgb):
    linear = np.where(rgb <= 20, 8.715e-4 * rgb, ((rgb + 25.245) / 280.245) ** 2.22)
    matrix = [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
    x, y, z = np.array(matrix) @ linear.T
    lightness = np.where(y > 0.008856, 116 * np.cbrt(y) - 16, 903.3 * y)
    total = np.maximum(x + 15 * y + 3 * z, 1e-30)
    u, v = 4 * x / total - 4 * 0.982 / 19.531, 9 * y / total - 9 / 19.531
    return np.stack([lightness, 13 * lightness * u, 13 * lightness * v], axis=1)


def test_matches_the_reference(shared_data):
    folder = shared_data / "mpeg7-reference"
    recorded = json.loads((folder / "dominant_color.json").read_text())["variants"]["default"]
    exact = 0
    for name, theirs in recorded["values"].items():
        ours = describe(cv2.imread(folder / "images" / name, cv2.IMREAD_COLOR_RGB), **recorded["parameters"])
        assert agree(ours, theirs), name
        exact += ours["spatial_coherency"] == theirs["spatial_coherency"] and all(
            color in ours["colors"] for color in theirs["colors"]
        )
    assert exact >= 22


def test_bands_give_their_colors_largest_first():
    described = describe(bands((BLUE, 30), (RED, 110), (GREEN, 60)))
    assert described["colors"] == [
        {"percentage": 17, "index": [25, 3, 3], "variance": [0, 0, 0], "rgb8": RED},
        {"percentage": 9, "index": [3, 25, 3], "variance": [0, 0, 0], "rgb8": GREEN},
        {"percentage": 4, "index": [3, 3, 25], "variance": [0, 0, 0], "rgb8": BLUE},
    ]
    assert described["spatial_coherency"] == 30  # Six of 200 rows lose three neighbours in eight.


def test_a_checkerboard_is_incoherent():
    described = describe(np.array([RED, BLUE])[np.indices((51, 51)).sum(axis=0) % 2])
    assert [color["rgb8"] for color in described["colors"]] == [RED, BLUE]
    assert described["spatial_coherency"] == 1


def test_close_colors_merge():
    (color,) = describe(bands(([100] * 3, 50), ([110] * 3, 50)))["colors"]
    assert (color["percentage"], color["rgb8"]) == (31, [105] * 3)


def test_black_and_white_in_one_cluster_vary_in_lightness_only():
    (color,) = describe(bands(([0] * 3, 50), ([255] * 3, 50)), max_colors=1)["colors"]
    assert color["variance"] == [1, 0, 0]


def test_a_single_stray_pixel_is_kept_with_percentage_zero():
    rgb = bands((RED, 1000), width=1000)
    rgb[5, 5] = BLUE
    assert [(c["percentage"], c["rgb8"]) for c in describe(rgb)["colors"]] == [(31, RED), (0, BLUE)]


def test_optional_parts_can_be_left_out():
    assert describe(bands((RED, 9)), variance=False, spatial_coherency=False) == {
        "spatial_coherency": 0,
        "colors": [{"percentage": 31, "index": [25, 3, 3], "rgb8": RED}],
    }


@pytest.mark.parametrize(
    "parameters", [{"max_colors": 9}, {"color_space": "HSV"}, {"levels_per_channel": 64}]
)
def test_unsupported_parameters_are_refused(parameters):
    with pytest.raises(InvalidArgumentError, match=next(iter(parameters))):
        DominantColor.configured(parameters)


def test_the_mask_is_ignored():
    rgb = bands((RED, 5), (BLUE, 5)).astype(np.uint8)
    masked = DominantColor().extract(Picture(rgb, rgb[..., 0] > 100))
    np.testing.assert_array_equal(masked, DominantColor().extract(Picture(rgb)))


@given(arrays(np.uint8, 3), st.sampled_from([(1, 1), (1, 500), (500, 1), (64, 64)]))
def test_one_color_comes_back(color, shape):
    (found,) = describe(np.full((*shape, 3), color))["colors"]
    assert (found["percentage"], found["variance"]) == (31, [0, 0, 0])
    assert np.abs(np.array(found["rgb8"]) - color).max() <= 1


@given(PICTURES, st.integers(1, 8))
def test_any_picture_gives_a_valid_description(rgb, most):
    described = describe(rgb, max_colors=most)
    percentages = [color["percentage"] for color in described["colors"]]
    assert 1 <= len(percentages) <= most
    assert percentages == sorted(percentages, reverse=True)
    assert 32 - len(percentages) <= sum(percentages) <= 31
    assert 1 <= described["spatial_coherency"] <= 31


def test_the_palette_accounts_for_every_pixel():
    rng = np.random.default_rng(0)
    rgb = rng.integers(0, 256, (100_000, 3), np.uint8)[rng.integers(0, 100_000, 300_000)]
    colors, counts, entries = find_palette(Picture(rgb[None]).rgb.reshape(-1))
    np.testing.assert_array_equal(colors[entries], rgb @ [1, 1 << 8, 1 << 16])
    np.testing.assert_array_equal(counts, np.bincount(entries, minlength=colors.size))


def test_luv_is_accurate_and_comes_back():
    rgb = np.concatenate(
        [np.random.default_rng(0).integers(0, 256, (5000, 3)), np.arange(256)[:, None] * [1, 1, 1]]
    )
    luv = to_luv((rgb @ [1, 1 << 8, 1 << 16]).astype(np.uint32)).T
    np.testing.assert_allclose(luv, exact_luv(rgb), atol=3e-4)
    assert np.abs([to_rgb(*color) for color in luv.tolist()] - rgb).max() <= 1


def test_huge_counts_cluster_like_small_ones():
    rng = np.random.default_rng(0)
    luv = to_luv(rng.integers(0, 1 << 24, 8 * BLOCK, np.uint32))
    counts = rng.integers(1, 8, 8 * BLOCK, np.uint32)
    small, huge = find_clusters(luv, counts, 8), find_clusters(luv, counts << 29, 8)
    np.testing.assert_array_equal(huge[0], small[0])
    np.testing.assert_array_equal(huge[1], small[1] * 2**29)
    assert huge[1].sum() == counts.sum() * 2.0**29
