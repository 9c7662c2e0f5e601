import numpy as np
import pytest

from vizir_mpeg7.scalable_color import scalable_color


@pytest.fixture
def noise():
    return np.random.default_rng(2).integers(0, 256, (31, 17, 3), np.uint8)


def test_the_first_coefficient_adds_up_the_histogram():
    rgb = np.zeros((10, 10, 3), np.uint8)
    assert scalable_color(rgb)[0] == 15 - 217
    rgb[:5] = 255
    assert scalable_color(rgb)[0] == 2 * 15 - 217


def test_pure_red_is_in_the_last_hue_bin():
    red, towards_blue, towards_green = (
        scalable_color(np.full((1, 1, 3), colour, np.uint8), coefficients=256).tolist()
        for colour in [(255, 0, 0), (255, 0, 1), (255, 1, 0)]
    )
    assert red == towards_blue != towards_green


def test_the_order_of_the_pixels_does_not_matter(noise):
    shuffled = np.random.default_rng(3).permutation(noise.reshape(-1, 1, 3))
    assert scalable_color(shuffled).tolist() == scalable_color(noise).tolist()


def test_short_forms_follow_from_the_long_one(noise):
    full = scalable_color(noise, coefficients=256)
    assert scalable_color(noise, coefficients=16).tolist() == full[:16].tolist()
    assert scalable_color(noise, bitplanes_discarded=2)[:16].tolist() == np.trunc(full[:16] / 4).tolist()
    assert scalable_color(noise, bitplanes_discarded=8).tolist() == (full[:64] >= 0).tolist()
