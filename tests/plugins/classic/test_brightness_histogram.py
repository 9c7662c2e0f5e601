import numpy as np

from vizir_classic.brightness_histogram import brightness_histogram


def test_values_are_roots_of_shares():
    grey = np.repeat(np.uint8([0, 31, 32, 255]), [4, 5, 16, 0]).reshape(5, 5)
    assert brightness_histogram(grey, bins=8).tolist() == [153, 204, 0, 0, 0, 0, 0, 0]


def test_white_is_in_the_last_bin():
    assert brightness_histogram(np.full((3, 4), 255, np.uint8)).tolist() == [0] * 31 + [255]
