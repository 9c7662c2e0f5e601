import numpy as np
import pytest

from benchmarks.support.retrieval import mean_average_precision, ns_score, precision_at
from benchmarks.support.table import Row


def test_metrics_of_known_rankings():
    relevant = np.array([[1, 0, 1, 0], [0, 1, 0, 1]], bool)
    assert mean_average_precision(relevant) == pytest.approx(((1 + 2 / 3) / 2 + 1 / 2) / 2)
    assert precision_at(relevant, 1) == 0.5
    assert ns_score(relevant) == 2.5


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
