import numpy as np
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from vizir.evaluation.quality import metrics


def ranks(*patterns, relevant=None):
    return metrics.ranks_in(np.array([[mark == "x" for mark in pattern] for pattern in patterns]), relevant)


@given(arrays(bool, (4, 30)), arrays(int, 4, elements=st.integers(0, 3)))
def test_scores_agree_with_pytrec_eval(is_relevant, missed):
    missed = np.where(is_relevant.any(axis=1), missed, 1)
    qrels = {
        str(query): {str(item): 1 for item in (*np.flatnonzero(row), *range(30, 30 + missed[query]))}
        for query, row in enumerate(is_relevant)
    }
    run = {query: {str(item): -float(item) for item in range(30)} for query in qrels}
    wanted = {"map", "P.5,50", "recall.5", "Rprec", "iprec_at_recall"}
    theirs = pytrec_eval.RelevanceEvaluator(qrels, wanted).evaluate(run)
    found = metrics.ranks_in(is_relevant, is_relevant.sum(axis=1) + missed)
    ours = {
        "map": metrics.average_precision(found),
        "recall_5": metrics.recall_at(found, 5),
        "Rprec": metrics.r_precision(found),
        **dict(zip(("P_5", "P_50"), metrics.precisions_at(found, (5, 50)).T, strict=True)),
    }
    for level, curve in zip(metrics.RECALL_LEVELS, metrics.interpolated_precisions(found).T, strict=True):
        # trec_eval takes int(0.7 * 3 + 0.9) = 2 of 3 items for a recall of 0.7.
        if all(int(level * count + 0.9) >= round(level * count, 6) for count in found.relevant):
            ours[f"iprec_at_recall_{level:.2f}"] = curve
    for name, values in ours.items():
        assert values == pytest.approx([theirs[query][name] for query in qrels]), name


@given(
    arrays(np.float32, (3, 9), elements=st.sampled_from([-2.5, -1, -0.0, 0.0, 1, 2.0**100, np.inf])),
    arrays(bool, (3, 9)),
)
def test_ranks_follow_a_stable_sort_without_the_query(distances, relevant):
    queries, before = np.array([4, 0, 8]), distances.copy()
    found = metrics.ranks_of(distances, relevant, queries)
    in_order, flags = metrics.ranked(distances, relevant, queries)
    for line, query in enumerate(queries):
        order = [item for item in np.argsort(before[line], kind="stable") if item != query]
        expected = np.flatnonzero(relevant[line, order]) + 1
        assert found.ranks[line][np.isfinite(found.ranks[line])].tolist() == expected.tolist()
        assert in_order[line].tolist() == before[line, order].tolist()
        assert flags[line].tolist() == relevant[line, order].tolist()
    assert distances.tobytes() == before.tobytes()


def test_nan_comes_last():
    assert metrics.ranks_of(np.array([[-np.nan, 2, 1]]), np.array([[True, False, False]])).ranks.tolist() == [
        [3]
    ]


def test_nmrr_by_hand():
    # The window is min(4 × 2, 2 × 2) = 4, and a miss counts as rank 5.
    found = ranks("xx........", "....xx....", ".x...x....")
    assert metrics.nmrr(found) == pytest.approx([0, 1, (3.5 - 1.5) / (5 - 1.5)])
    assert metrics.nmrr(found, most_relevant=50)[2] == pytest.approx((4 - 1.5) / (10 - 1.5))


def test_bulls_eye_counts_the_query():
    # A class of 3 is sought among the query and 5 more.
    assert metrics.bulls_eye(ranks("x...x..", "x....x.", ".....xx")) == pytest.approx([1, 2 / 3, 1 / 3])


@given(arrays(bool, (3, 12)))
def test_scores_lie_between_0_and_1_and_the_curve_never_rises(is_relevant):
    found = metrics.ranks_in(is_relevant)
    for score in (metrics.nmrr, metrics.bulls_eye, metrics.average_precision, metrics.r_precision):
        assert ((score(found) >= 0) & (score(found) <= 1)).all()
    assert (np.diff(metrics.interpolated_precisions(found)) <= 0).all()


@pytest.mark.parametrize(
    ("distances", "pattern", "expected"),
    [
        ([1, 3, 4, 8], "xx.x", (2, (2 + 8) / 2 / 4, 0)),
        ([1, 2, 3, 4], "..xx", (1, 1, 0)),
        ([1, 1, 1, 2], "x..x", (1, 1, 2)),
        ([0, 0, 0, 0], "x.x.", (1, 1, 4)),
        ([1, 2, 3, 4], "....", (0, 1, 0)),
    ],
)
def test_cluster_indicators_by_hand(distances, pattern, expected):
    found = metrics.clusters_in(np.array([distances]), np.array([[mark == "x" for mark in pattern]]))
    assert np.ravel(found) == pytest.approx(expected)
