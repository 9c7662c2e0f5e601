import numpy as np
import pytest

from vizir_mpeg7.color_layout import ColorLayout, color_layout


@pytest.mark.parametrize(
    ("colour", "means"),
    [((0, 0, 0), (2, 32, 32)), ((255, 255, 255), (61, 32, 32)), ((255, 0, 0), (12, 6, 63))],
)
def test_a_flat_colour_has_only_its_means(colour, means):
    values = ColorLayout().to_dict(color_layout(np.full((20, 30, 3), colour, np.uint8)))
    assert values == {"y": [means[0]] + [16] * 5, "cb": [means[1], 16, 16], "cr": [means[2], 16, 16]}


def test_a_bright_half_shows_in_the_first_coefficient_of_its_direction():
    bright_left = np.zeros((16, 16, 3), np.uint8)
    bright_left[:, :8] = 255
    assert color_layout(bright_left)[1:3].tolist() == [31, 16]
    assert color_layout(bright_left[:, ::-1])[1:3].tolist() == [0, 16]
    assert color_layout(bright_left.transpose(1, 0, 2))[1:3].tolist() == [16, 31]


def test_short_forms_are_prefixes_and_enlarging_changes_nothing():
    rgb = np.random.default_rng(1).integers(0, 256, (8, 8, 3), np.uint8)
    y, cb, cr = color_layout(rgb, y_coefficients=64, chroma_coefficients=64).reshape(3, 64)
    assert color_layout(rgb.repeat(5, 0).repeat(3, 1)).tolist() == [*y[:6], *cb[:3], *cr[:3]]
