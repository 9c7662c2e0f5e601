import numpy as np
import pytest

from benchmarks.support.datasets import DEFAULT, descriptors_key
from benchmarks.support.table import Row


def test_a_cache_is_keyed_by_the_descriptors_that_it_holds():
    assert descriptors_key("default") == descriptors_key(DEFAULT[::-1]) != descriptors_key(DEFAULT[1:])
    assert descriptors_key("color-structure") != descriptors_key("color-structure(bins=32)")


@pytest.mark.parametrize(
    ("measured", "target", "missed"),
    [
        (1, ("<", 1), True),
        (1, ("≤", 1), False),
        (2, ("≥", 3), True),
        (np.nan, ("≤", 1), True),
        (9, None, False),
    ],
)
def test_a_row_is_held_to_its_target(measured, target, missed):
    assert Row("what", measured, target=target).missed is missed
