import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from vizir.evaluation.advice.neighbourhoods import agreements, prominence, to_others

ROWS, ALL = np.arange(200), np.ones(200, bool)


def scattered(seed):
    points = np.random.default_rng(seed).normal(size=(200, 8))
    return cdist(points, points)


def test_agreement_is_one_for_the_same_neighbours_and_zero_for_unrelated_ones():
    assert agreements([scattered(0), 2 * scattered(0)], [ALL, ALL], 0) == pytest.approx([1, 1])
    assert agreements([scattered(0), scattered(1)], [ALL, ALL], 0) == pytest.approx([0, 0], abs=0.02)


def test_descriptors_that_tell_nothing_apart_do_not_agree():
    assert agreements([np.zeros((200, 200))] * 2, [ALL, ALL], 0) == pytest.approx([0, 0], abs=0.02)


def test_descriptors_are_compared_on_the_items_that_have_both():
    assert agreements([scattered(0)] * 2, [ROWS < 120, ROWS >= 60], 0) == pytest.approx([1, 1])
    assert agreements([scattered(0)] * 2, [ROWS < 100, ROWS >= 100], 0) == [None, None]


@given(st.integers(0, 1000), st.floats(0.01, 100))
def test_groups_are_more_prominent_than_scatter_at_any_scale(seed, scale):
    random = np.random.default_rng(seed)
    points = np.repeat(random.normal(size=(40, 8)), 5, axis=0) + random.normal(0, 0.1, (200, 8))
    grouped = to_others(cdist(points, points), ROWS)
    assert prominence(scale * grouped) == pytest.approx(prominence(grouped))
    assert prominence(grouped) > 1.2 * prominence(to_others(scattered(seed), ROWS))
