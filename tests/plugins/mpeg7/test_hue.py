import colorsys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vizir_mpeg7.hue import hexcone, quotient


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_hexcone_agrees_with_colorsys(colour):
    largest, spread, hue = hexcone(np.array(colour, np.uint8), 0)
    assert (largest, spread) == (max(colour), max(colour) - min(colour))
    assert hue / (6 * spread or 1) % 1 == pytest.approx(colorsys.rgb_to_hsv(*colour)[0])


@given(st.integers(1, 500), st.integers(1, 30_000), st.sampled_from([-1, 0]))
def test_quotient_is_exact_around_multiples(multiple, divisor, offset):
    dividend = multiple * divisor + offset
    assert quotient(dividend, divisor) == dividend // divisor
