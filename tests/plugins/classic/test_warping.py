import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vizir.measures.bound import BoundMeasure
from vizir_classic.contour_profile import ContourProfile
from vizir_classic.warping import CyclicWarping

seeds = st.integers(0, 2**32 - 1)


def distance(a, b):
    return BoundMeasure(CyclicWarping(), ContourProfile()).distances(a.ravel(), b.reshape(1, -1))[0]


def curves(seed, levels=12):
    return np.random.default_rng(seed).integers(0, levels, (8, 2, 64), np.uint8)


def mirrored(values):
    return np.roll(values[:, ::-1, ::-1], 1, axis=-1)


def plainly_warped(a, b):
    costs = np.abs(a.reshape(16, 64, 1).astype(int) - b.reshape(16, 1, 64)).sum(0).clip(max=96)
    i = np.arange(64)
    cells = [costs[i, (t - i) % 64] for t in range(129)]
    best = [cells[0] // 2, cells[1]]
    for t in range(2, 129):
        ways = [best[t - 2][i - 1], best[t - 1][i - 1] + 16, best[t - 1] + 16]
        best.append(np.min(ways, axis=0) + (cells[t] // 2 if t == 128 else cells[t]))
    return np.min(best[-2:]) / 64


@given(seeds, st.sampled_from([2, 12, 18, 64]))
def test_it_is_the_plain_recurrence_and_symmetric(seed, levels):
    a, b = curves(seed, levels), curves(seed + 1, levels)
    assert distance(a, b) == distance(b, a) == min(plainly_warped(a, b), plainly_warped(mirrored(a), b))


@given(seeds, st.integers(0, 63))
def test_the_starting_point_and_mirroring_cost_nothing(seed, shift):
    a = curves(seed, 64)
    assert distance(a, np.roll(a, shift, axis=-1)) == 0
    assert distance(a, np.roll(mirrored(a), shift, axis=-1)) == 0


@pytest.mark.parametrize(("level", "expected"), [(1, 16), (63, 96)])
def test_a_pair_of_points_costs_its_differences_up_to_a_cap(level, expected):
    assert distance(np.zeros(1024, np.uint8), np.full(1024, level, np.uint8)) == expected
