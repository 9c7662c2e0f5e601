import numpy as np
import pytest

from vizir_classic.gradient_histogram import gradient_histogram

Y, X = np.indices((128, 128))


def stripes(phase):
    return (127 + 100 * np.sin(phase / 3)).astype(np.uint8)


@pytest.mark.parametrize(("phase", "orientation"), [(X, 0), (X + Y, 2), (Y, 4), (X - Y, 6)])
def test_stripes_fill_one_orientation(phase, orientation):
    assert gradient_histogram(stripes(phase), grid=1)[orientation] >= 250


def test_cells_are_in_reading_order():
    grey = np.full((128, 128), 127, np.uint8)
    grey[10:50, 80:120] = 255
    assert gradient_histogram(grey, grid=2).reshape(4, 8).any(axis=1).tolist() == [False, True, False, False]


def test_a_blank_picture_gives_zeros():
    assert not gradient_histogram(np.full((300, 70), 9, np.uint8)).any()
