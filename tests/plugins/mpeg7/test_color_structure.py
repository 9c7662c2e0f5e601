import numpy as np
import pytest

from vizir_mpeg7.color_structure import color_structure


def present(values):
    return {int(at): int(values[at]) for at in np.flatnonzero(values)}


@pytest.mark.parametrize("shape", [(1, 1), (7, 5), (9, 200), (1, 300_000), (400, 400)])
@pytest.mark.parametrize(("colour", "expected"), [((0, 0, 0), 224), ((255, 255, 255), 255), ((255, 0, 0), 2)])
def test_a_flat_colour_fills_one_bin(shape, colour, expected):
    assert present(color_structure(np.full((*shape, 3), colour, np.uint8), bins=256)) == {expected: 255}


def test_scattered_pixels_count_for_more_than_as_many_in_one_piece():
    scattered, together = np.zeros((2, 64, 64, 3), np.uint8)
    scattered[::8, ::8] = together[:8, :8] = 255
    assert color_structure(scattered)[63] == 255
    # 64 of 57² windows touch the corner: 1 + 25 · 0.0197 / 0.037.
    assert color_structure(together)[63] == 14


@pytest.mark.parametrize("column", [0, 3, 63, 64, 70, 71, 128, 139])
def test_a_pixel_counts_once_in_each_window_that_holds_it(column):
    rgb = np.zeros((8, 140, 3), np.uint8)
    rgb[4, column] = 255
    share = min(column + 1, 8, 140 - column) / 133
    expected = 1 + share * 25 / 0.037 if share < 0.037 else 26 + (share - 0.037) * 20 / 0.043
    assert color_structure(rgb)[63] == int(expected)
