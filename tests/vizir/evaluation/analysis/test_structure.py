"""Rotation and regression against scikit-learn's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import FactorAnalysis
from sklearn.linear_model import Ridge

from vizir.evaluation.analysis.novelty import _left_by_the_rest
from vizir.evaluation.analysis.structure import varimax


def test_varimax_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    mixing = np.repeat(np.eye(3), [7, 5, 3], axis=1) + random.normal(0, 0.2, (3, 15))
    data = random.normal(size=(500, 3)) @ mixing + random.normal(0, 0.3, (500, 15))
    plain, rotated = (FactorAnalysis(3, rotation=r).fit(data).components_.T for r in (None, "varimax"))
    expected = rotated[:, np.argsort(-(rotated**2).sum(axis=0))]
    assert np.abs(varimax(plain)) == pytest.approx(np.abs(expected), abs=0.01)


@given(st.integers(0, 1000), st.integers(1, 6))
def test_rotation_keeps_what_the_factors_explain(seed, factors):
    loadings = np.random.default_rng(seed).normal(size=(12, factors))
    rotated = varimax(loadings)
    assert rotated @ rotated.T == pytest.approx(loadings @ loadings.T)


def test_one_inverse_gives_each_ridge_regression():
    random = np.random.default_rng(0)
    known, unseen = random.normal(size=(2, 40, 9)) @ random.normal(size=(9, 9))
    blocks = [slice(0, 3), slice(3, 6), slice(6, 9)]
    left = _left_by_the_rest(known.T @ known / 40, unseen, blocks, 0.5)
    for block in blocks:
        ridge = Ridge(0.5 * 40, fit_intercept=False).fit(np.delete(known, block, 1), known[:, block])
        assert left[:, block] == pytest.approx(unseen[:, block] - ridge.predict(np.delete(unseen, block, 1)))
