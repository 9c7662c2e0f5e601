import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vizir.evaluation.quality.metrics import average_precision, ranks_of
from vizir.evaluation.tuning.precision import precisions_with


def estimated(base, distances, relevant, weight, scale):
    out, starts = np.empty(len(base)), np.append(0, relevant.sum(axis=1).cumsum())
    columns = np.ascontiguousarray(np.nonzero(relevant)[1])
    precisions_with(base, distances, np.arange(len(base)), weight, scale, starts, columns, out)
    return out


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 1000), st.integers(1, 30), st.floats(0.1, 2), st.sampled_from([1 / 16, 1.0, 16.0]))
def test_it_agrees_with_sorting(seed, wanted, weight, scale):
    random = np.random.default_rng(seed)
    relevant = random.permuted(np.tile(np.arange(200) < wanted, (50, 1)), axis=1)
    base, distances = (random.random((2, 50, 200)) + 0.3 * ~relevant).astype(np.float32)
    exact = average_precision(ranks_of(base + weight * distances / (distances + scale), relevant))
    assert estimated(base, distances, relevant, weight, scale).mean() == pytest.approx(
        exact.mean(), abs=0.005
    )


def test_ties_are_no_success():
    flat = np.zeros((1, 99), np.float32)
    assert estimated(flat, flat, np.arange(99)[None] == 0, 1.0, 1.0) == pytest.approx(1 / 50)
