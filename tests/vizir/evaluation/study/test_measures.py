import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vizir.evaluation.study.measures import random_ratio, rank_quality, score_quality
from vizir.evaluation.study.records import Choice, Judgement, Standing, Study, StudyPlan
from vizir.evaluation.study.results import standing

NOW = dt.datetime(2020, 1, 1, tzinfo=dt.UTC)
QUERY = (0, 1.0)


def judged(*choices, query="q", by="p1"):
    """A choice is the descriptor's rank and the participant's score."""
    return Judgement("id", by, "d", NOW, NOW, query, [Choice("item", s, rank) for rank, s in choices])


def test_a_trial_worked_out_on_paper():
    # Without the query and the random picture, ranks 3, 1, 10 and 49 are the participant's 1, 2, 3 and 4.
    trial = judged(QUERY, (3, 0.9), (1, 0.8), (None, 0.7), (10, 0.35), (49, 0.05))

    assert rank_quality(trial) == pytest.approx((2 + 1 + 7 + 45) / (48 * 4))
    assert score_quality(trial) == pytest.approx(2.1)
    assert random_ratio(trial) == pytest.approx(1 / 5)


def test_full_agreement_has_no_rank_distance():
    assert rank_quality(judged(QUERY, (1, 0.9), (2, 0.8), (3, 0.7), (4, 0.6))) == 0


def test_equal_scores_share_their_ranks():
    # The participant's ranks are 1, 3, 3 and 3.
    trial = judged(QUERY, (1, 0.9), (2, 0.5), (3, 0.5), (8, 0.5))

    assert rank_quality(trial) == pytest.approx((0 + 1 + 0 + 5) / (48 * 4))


def test_only_random_pictures_give_no_rank_quality():
    trial = judged(QUERY, *[(None, 0.5)] * 4)

    assert (rank_quality(trial), score_quality(trial), random_ratio(trial)) == (None, 0, 1)


def test_means_are_over_participants_then_queries_and_leave_out_the_rejected():
    def scoring(score, **options):
        return judged(QUERY, *[(rank, score) for rank in (1, 2, 3, 4)], **options)

    missed = judged(*[(None, 1.0)] * 5, query="c", by="p3")
    trials = [scoring(0.25, query="a"), scoring(0.75, query="a", by="p2"), scoring(1, query="b"), missed]

    found = standing("d", trials, 0.3)

    # SQ is ((1 + 3) / 2 + 4) / 2. Four equal scores all rank 2.5.
    assert found == Standing("d", 3, 1, 2, pytest.approx(4 / (48 * 4)), 3, 0, 0.3)


@given(st.dictionaries(st.integers(1, 49), st.integers(0, 20), min_size=4, max_size=9), st.randoms())
def test_measures_keep_their_ranges_in_any_order(steps, random):
    choices = [QUERY, *((rank, step / 20) for rank, step in steps.items())]
    trial, shuffled = judged(*choices), judged(*random.sample(choices, len(choices)))

    assert 0 <= rank_quality(trial) == rank_quality(shuffled) <= 1
    assert 0 <= score_quality(trial) == score_quality(shuffled) <= 9


def test_the_report_compares_the_predictor_with_the_scores():
    rows = [("a", 3.0, 0.3), ("b", 2.0, 0.1), ("c", 1.0, 0.2)]
    standings = [Standing(name, 2, 0, 1, 0.1, score, 0, r_k) for name, score, r_k in rows]

    text = " ".join(Study(StudyPlan(), 70, 1, 6, 0, standings, []).report().conclusions)

    assert "what a retrieved" in text
    assert "with SQ is 0.50" in text
    assert "only 2 trials" in text
