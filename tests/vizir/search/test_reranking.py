import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.support.rows import random_columns, scaled_distances
from vizir.descriptors.catalogue import find_descriptor
from vizir.measures.catalogue import bind_measure
from vizir.search.neighbours import nearest_neighbours
from vizir.search.reranking import rerank
from vizir.search.rows import Rows
from vizir.search.scoring import Feature

WEIGHTS = {"color-layout": 0.3, "edge-histogram": 0.7}
seeds = st.integers(0, 1000)


def candidates(count, seed, share_present):
    random = np.random.default_rng(seed)
    features = [
        Feature(bind_measure(find_descriptor(name), None), weight) for name, weight in WEIGHTS.items()
    ]
    columns = {find_descriptor(name): rows for name, rows in random_columns(WEIGHTS, count, seed).items()}
    return features, {d: Rows(rows, random.random(count) < share_present) for d, rows in columns.items()}


@given(st.integers(2, 200), seeds, st.sampled_from([0.8, 1]))
def test_pruning_finds_the_neighbours_that_measuring_every_pair_finds(count, seed, share_present):
    features, columns = candidates(count, seed, share_present)
    merged = np.diag(np.full(count, np.inf))
    for descriptor, (rows, present) in columns.items():
        scaled = np.array([scaled_distances(descriptor.name, row, rows) for row in rows])
        merged += WEIGHTS[descriptor.name] * np.where(np.outer(present, present), scaled, 1)
    neighbours, gaps = nearest_neighbours(features, columns, count, 5)
    assert np.allclose(gaps, np.sort(merged)[:, : min(5, count - 1)], atol=1e-5)
    assert np.allclose(gaps, np.take_along_axis(merged, neighbours, 1), atol=1e-5)


@given(st.integers(0, 60), seeds, st.sampled_from([0, 0.8, 1]))
def test_distances_are_dealt_out_again_with_the_examples_first(count, seed, share_present):
    random = np.random.default_rng(seed)
    distances, is_example = np.sort(random.random(count)), random.random(count) < 0.1
    arguments = *candidates(count, seed, share_present), distances, is_example
    reranked = rerank(*arguments)
    assert np.array_equal(np.sort(reranked), distances)
    assert np.array_equal(reranked[is_example], distances[: is_example.sum()])
    assert np.array_equal(reranked, rerank(*arguments))


def test_identical_candidates_stay_at_zero():
    features, columns = candidates(40, 0, 1)
    columns = {d: Rows(rows[[0] * 40], present) for d, (rows, present) in columns.items()}
    assert not rerank(features, columns, np.zeros(40), np.zeros(40, bool)).any()


def test_the_far_end_of_the_examples_chain_overtakes_a_nearer_separate_cluster():
    descriptor = find_descriptor("color-structure")
    rows = np.zeros((100, descriptor.length), descriptor.dtype)
    rows[:60, :32] = 3 * np.arange(60)[:, None]
    rows[60:, 32:64] = 100 + np.random.default_rng(0).integers(5, size=(40, 32))
    distances = scaled_distances(descriptor.name, rows[0], rows, "city-block")
    order = np.argsort(distances, kind="stable")
    in_chain = order < 60
    assert not in_chain[:60].all()
    features = [Feature(bind_measure(descriptor, "city-block"), 1)]
    columns = {descriptor: Rows(rows[order], np.ones(100, bool))}
    reranked = rerank(features, columns, distances[order], order == 0)
    assert reranked[in_chain].max() <= reranked[~in_chain].min()
