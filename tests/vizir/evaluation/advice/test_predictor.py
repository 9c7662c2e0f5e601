import numpy as np
import pytest

from tests.support.rows import fill, scaled_distances
from vizir.evaluation.advice import predictor
from vizir.evaluation.advice.predictor import r_k

GRADIENTS, EDGES = "gradient-histogram", "edge-histogram"


def by_the_formula(distances, k, queries=slice(None)):
    ranked = np.sort(distances, axis=1)[:, 1:]
    return (ranked[queries, k - 1].mean() - ranked[queries, 0].mean()) / ranked.mean()


def city_block(rows):
    return np.abs(rows[:, None].astype(float) - rows).sum(axis=2)


@pytest.mark.parametrize("k", [2, 50])
def test_one_descriptor_is_judged_by_its_unscaled_distances(library, k):
    expected = by_the_formula(city_block(fill(library, [GRADIENTS, EDGES], 120)[GRADIENTS]), k)
    assert r_k(library, GRADIENTS, k=k) == pytest.approx(expected, rel=1e-4)
    assert library.advise(GRADIENTS, k=k).ratings[0].r_k == pytest.approx(expected, rel=1e-4)


def test_a_scheme_is_judged_by_its_merged_distance(library):
    columns = fill(library, [GRADIENTS, EDGES], 80)
    library.save_scheme("mine", weights := {GRADIENTS: 1, EDGES: 3})
    distances = sum(
        weight * np.array([scaled_distances(name, row, columns[name]) for row in columns[name]])
        for name, weight in weights.items()
    )
    assert r_k(library, "mine") == pytest.approx(by_the_formula(distances, 50), rel=1e-4)


def test_a_sample_still_finds_its_neighbours_in_the_whole_collection(library, monkeypatch):
    # Each cluster has over 50 items, and under 50 of them in the sample.
    expected = by_the_formula(city_block(fill(library, [GRADIENTS], 900)[GRADIENTS]), 50)
    monkeypatch.setattr(predictor, "SAMPLE", 150)
    assert expected < 0.2
    assert r_k(library, GRADIENTS) == pytest.approx(expected, rel=0.1)


def test_with_fewer_than_k_others_the_last_one_counts(library):
    expected = by_the_formula(city_block(fill(library, [GRADIENTS], 10)[GRADIENTS]), 9)
    assert r_k(library) == pytest.approx(expected, rel=1e-4)


def test_there_is_none_without_items_that_differ(library):
    assert r_k(library) is None
    library.add_descriptions(list("abcde"), {EDGES: np.ones((5, 80), int)})
    assert r_k(library, EDGES) is None
