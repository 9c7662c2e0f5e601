from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vizir
from vizir.maps.som import positions, train


def cloud(count, length=5, seed=0):
    return np.random.default_rng(seed).normal(size=(count, length))


def test_an_inner_cell_has_six_neighbours():
    centres = positions(6, 8)

    touching = np.isclose(np.linalg.norm(centres - centres[19], axis=1), 1)

    assert np.flatnonzero(touching).tolist() == [10, 11, 18, 20, 26, 27]


def test_the_seed_decides():
    first, again, other = (train(cloud(300), seed=seed).codebook for seed in (1, 1, 2))

    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_more_tries_never_fit_worse():
    errors = [train(cloud(300), tries=tries).quantisation_error(cloud(300)) for tries in range(1, 9)]

    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < errors[0]


@pytest.mark.parametrize("offset", [0, 1e5])
def test_a_sheet_is_unfolded_from_a_sample(offset):
    sheet = np.random.default_rng(0).uniform(size=(20_000, 2)) * [8, 6] + offset

    som = train(sheet)

    assert som.quantisation_error(sheet) < 0.43  # Unit squares would give 0.38.
    assert som.topographic_error(sheet) < 0.1


@given(st.integers(1, 70), st.integers(1, 40), st.integers(1, 4), st.integers(1, 40), st.integers(0, 99))
def test_best_cells_are_the_nearest(count, length, rows, columns, seed):
    vectors = cloud(count, length, seed)
    som = train(vectors, rows, columns, seed=seed, tries=1)

    distances = np.linalg.norm(vectors[:, None] - som.codebook, axis=2)

    assert distances[range(count), som.best_cells(vectors)] == pytest.approx(distances.min(axis=1), abs=0.01)


@given(st.integers(1, 6), st.integers(0, 99))
def test_no_assignment_beats_own_cells(count, seed):
    vectors, som = cloud(count, seed=seed), train(cloud(50), 2, 3)
    costs = np.square(vectors[:, None] - som.codebook).sum(axis=2)

    cells = som.own_cells(vectors)

    assert len(set(cells)) == count
    least = min(costs[range(count), choice].sum() for choice in permutations(range(6), count))
    assert costs[range(count), cells].sum() == pytest.approx(least)


@pytest.mark.parametrize(
    "call",
    [
        lambda: train([]),
        lambda: train([[]]),
        lambda: train([[1, 2], [3]]),
        lambda: train([[np.nan]]),
        lambda: train([[1e300]]),
        lambda: train([[1]], 0),
        lambda: train([[1]], 100, 100),
        lambda: train([[1]], tries=0),
        lambda: train([[1]]).best_cells([[1, 2]]),
        lambda: train([[1]], 1, 1).own_cells([[1], [2]]),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(vizir.InvalidArgumentError):
        call()
