import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vizir
from tests.support.rows import random_columns
from vizir.evaluation.quality import rankings
from vizir.evaluation.quality.rankings import NOTHING, Ranker
from vizir.evaluation.quality.records import Method
from vizir.search.schemes import BUILT_IN

NAMES = list(BUILT_IN["default"].weights)


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """Many rows tie by all descriptors but one, and some items lack descriptors."""
    with vizir.open(tmp_path_factory.mktemp("uneven")) as library:
        columns = random_columns(NAMES, 150)
        for name in NAMES[1:]:
            columns[name][100:] = columns[name][:50]
        library.add_descriptions([f"{row % 4}/{row}" for row in range(150)], columns)
        library.add_descriptions([f"0/gone {row}" for row in range(600)], random_columns(NAMES, 600, seed=2))
        library.remove([f"0/gone {row}" for row in range(100)])  # Their rows stay in the columns.
        library.add_descriptions([f"{row}/few" for row in range(4)], random_columns(NAMES[:2], 4, seed=1))
        yield library


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.dictionaries(st.sampled_from(NAMES), st.floats(1e-7, 10), min_size=1),
    st.sampled_from([None, "euclidean", "pattern-difference"]),
    st.floats(0.01, 100),
    st.booleans(),
)
def test_the_table_gives_the_engines_scores_and_ties(uneven, weights, measure, scale, has_columns):
    uneven.save_scheme("tried", weights, scales={min(weights): scale})
    items, method = sorted(uneven.items(), key=lambda item: item.id), Method({"tried": 1}, measure)
    bench = uneven.workbench()
    if not has_columns:
        bench.snapshot = lambda: None
    ranker = Ranker(bench, bench.census(vizir.Where()), [method], len(items))
    queries = np.flatnonzero(["few" not in item.path for item in items])[::10]
    ours = ranker.by_table(ranker.plain_features(method, queries), queries)
    theirs = ranker.by_engine([ranker.query(method, [row]) for row in queries], queries)
    np.testing.assert_array_equal(ours.rows, theirs.rows)
    np.testing.assert_array_equal(ours.distances, theirs.distances)
    assert (ours.rows == NOTHING).any() == weights.keys().isdisjoint(NAMES[:2])


def test_a_library_too_large_for_the_table_scores_the_same(uneven, monkeypatch):
    def scores():
        [method] = uneven.evaluate(sample=15, seed=1).methods
        return method.mean_average_precision, method.anmrr, method.curve, method.cluster_pollution

    by_table = scores()
    monkeypatch.setattr(rankings, "LARGEST_TABLE", 10)
    monkeypatch.setattr(rankings, "_LEAST_SHARE", 2)
    monkeypatch.delattr(Ranker, "by_table")
    assert scores() == by_table
