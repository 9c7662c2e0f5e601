import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import permutation_test

from vizir.evaluation.statistics import assumption, holm, interval, paired_p


@pytest.mark.parametrize("classes", [10, 30])
def test_intervals_cover_and_tests_hold_their_level_when_classes_go_together(classes):
    random, groups = np.random.default_rng(0), np.repeat(np.arange(classes), 20)
    samples = random.normal(size=(400, classes))[:, groups] + random.normal(size=(400, len(groups))) / 2
    covered = [low <= 0 <= high for _, low, high in (interval(sample, groups) for sample in samples)]
    assert 0.92 < np.mean(covered) < 0.98
    assert [paired_p(sample, 0 * sample, groups) > 0.05 for sample in samples] == covered
    # Taking the queries as independent finds differences that are not there.
    assert np.mean([paired_p(sample, 0 * sample) < 0.05 for sample in samples[:40]]) > 0.3


def test_the_p_value_is_scipys():
    first, second = np.random.default_rng(1).random((2, 11))
    expected = permutation_test((first - second,), np.mean, permutation_type="samples").pvalue
    assert paired_p(first, second) == pytest.approx(expected)


def test_a_real_gain_is_found_and_the_seed_fixes_the_result():
    scores = np.random.default_rng(2).normal(0.2, 1, 1000)
    assert paired_p(scores, 0 * scores) < 0.001
    assert paired_p(scores, scores) == 1
    assert interval(scores, seed=1) == interval(scores, seed=1) != interval(scores, seed=2)


def test_few_queries_give_no_interval_and_few_classes_a_warning():
    assert interval(np.array([0.0, 1.0, 0.5])) == (0.5, None, None)
    scores, groups = np.linspace(0, 1, 12), np.arange(12) // 4
    assert interval(scores, groups) == interval(scores)
    assert "optimistic" in assumption(groups) and "12 classes" in assumption(np.arange(12))


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert holm([]) == []


@given(st.lists(st.floats(0, 1), min_size=6, max_size=20))
def test_an_interval_holds_the_mean_and_stays_among_the_scores(scores):
    mean, low, high = interval(np.array(scores))
    assert min(scores) - 1e-9 <= low <= mean <= high <= max(scores) + 1e-9
