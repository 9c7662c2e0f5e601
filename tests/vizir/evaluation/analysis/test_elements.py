"""Elements whose distributions are known."""

import numpy as np
import pytest

from vizir.descriptors.catalogue import find_descriptor
from vizir.evaluation.analysis.elements import describe_elements, distribution_of

DRAWS = {
    "uniform": lambda random, n: random.random(n),
    "gaussian": lambda random, n: random.normal(0.5, 0.01, n),
    "exponential": lambda random, n: random.exponential(0.1, n),
    "irregular": lambda random, n: random.normal(random.choice([0.2, 0.8], n), 0.05),
}


def described(column, descriptor="test-mean"):
    (element,), used = describe_elements(find_descriptor(descriptor), np.array([0]), np.c_[column])
    return element, used


@pytest.mark.parametrize("name", DRAWS)
@pytest.mark.parametrize("seed", range(5))
def test_the_type_is_recognised_either_way_round(name, seed):
    column = DRAWS[name](np.random.default_rng(seed), 1000)
    assert distribution_of(column) == distribution_of(1 - column) == name


def test_coarse_steps_keep_their_type():
    random = np.random.default_rng(0)
    assert distribution_of(random.integers(0, 8, 2000)) == "uniform"
    assert distribution_of(random.normal(0, 2, 2000).round()) == "gaussian"
    assert distribution_of(random.integers(0, 2, 2000)) == "irregular"


def test_an_even_spread_uses_the_whole_range():
    element, used = described((np.arange(1000) + 0.5) / 1000)
    assert (element.mean, element.deviation) == pytest.approx((0.5, 12**-0.5), abs=1e-4)
    assert (element.bins, element.holes, used) == ([0.1] * 10, [], 1)


def test_a_hole_lies_between_used_bins():
    column = np.r_[np.linspace(0.11, 0.29, 100), np.linspace(0.51, 0.69, 100), 0.99]
    element, used = described(column)
    assert element.holes == [3, 4]  # Neither the unused ends, nor the gap before the one outlier.
    assert used == 0.4
    assert described(column[::10])[0].holes == []  # So few items leave gaps by chance.


def test_bins_that_no_whole_number_falls_in_are_not_holes():
    levels = np.arange(800, dtype=np.uint8) % 8
    element, used = described(levels, "edge-histogram")
    assert (element.bins.count(0), element.holes, used) == (2, [], 1)
    assert described(levels[levels != 4], "edge-histogram")[0].holes == [5]


def test_a_constant_at_the_top_of_the_range():
    element, used = described(np.ones(60))
    assert (element.distribution, element.deviation, element.bins[9], used) == ("constant", 0, 1, 0.1)
