import numpy as np
import pytest
from PIL import Image

import vizir
from tests.support.pictures import pixels


@pytest.mark.parametrize("name", ["color-structure", "edge-histogram", "dominant-color"])
@pytest.mark.parametrize("view", [np.s_[:], np.s_[::-1, ::2, ::-1]])
def test_an_rgb_array_is_described_as_the_decoder_would_and_stays_the_callers(name, view):
    array = np.array(pixels(0))[view]
    expected = vizir.describe(Image.fromarray(array), name).values

    assert vizir.describe(array, name).values.tolist() == expected.tolist()
    assert array.flags.writeable


def test_an_array_without_pixels_is_refused():
    with pytest.raises(vizir.InvalidArgumentError, match="at least one pixel"):
        vizir.describe(np.zeros((0, 5, 3), np.uint8), "color-layout")
