import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC

from vizir.search.feedback.margin import trained


@settings(deadline=None, max_examples=50)
@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([0.01, 1, 10]), st.integers(0, 999))
def test_it_trains_the_machine_that_scikit_learn_does(positives, negatives, penalty, seed):
    random = np.random.default_rng(seed)
    liked = np.arange(positives + negatives) < positives
    points, weights = random.random((len(liked), 6)), random.uniform(0.01, 1, len(liked))
    similarities = np.exp(-3 * np.abs(points[:, None] - points).mean(axis=2))
    machine = SVC(C=penalty, kernel="precomputed", tol=1e-8).fit(similarities, liked, sample_weight=weights)
    expected = np.zeros(len(liked))
    expected[machine.support_] = machine.dual_coef_[0]
    assert trained(similarities, liked, penalty * weights) == pytest.approx(expected, abs=2e-3)


def test_marks_that_cannot_be_told_apart_end_at_their_bounds():
    assert trained(np.ones((2, 2)), np.array([True, False]), np.array([10, 1e-5])).tolist() == [1e-5, -1e-5]
