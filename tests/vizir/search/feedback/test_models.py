import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.rows import random_columns
from vizir.descriptors.catalogue import find_descriptor
from vizir.errors import InvalidArgumentError
from vizir.kernels.vectors import padded
from vizir.measures.block import measure_all
from vizir.measures.calibration import Calibration
from vizir.measures.catalogue import bind_measure
from vizir.search.feedback import MODELS, learn
from vizir.search.plan import WHOLE, KernelSum, Ranking, WeightedSum
from vizir.search.scoring import Evidence, Feature, Mark, Space

COUNT = 1200
LAYOUT, EDGES = find_descriptor("color-layout"), find_descriptor("edge-histogram")
COLUMNS = {d: random_columns([d.name], COUNT, clusters=4)[d.name] for d in (LAYOUT, EDGES)}
CLUSTER = np.random.default_rng(0).integers(4, size=COUNT)
A, B, C = (np.flatnonzero(cluster == CLUSTER) for cluster in range(3))
every_model = pytest.mark.parametrize("model", MODELS)


def marks(rows, weight=1.0, descriptors=(LAYOUT, EDGES)):
    return [Mark({d: COLUMNS[d][row] for d in descriptors}, weight) for row in rows]


def learnt(model, positives, negatives=(), exponential=False):
    def calibration(descriptor):
        return Calibration.of(descriptor, COLUMNS[descriptor])

    features = [Feature(bind_measure(descriptor, None), 0.5) for descriptor in COLUMNS]
    space = Space()
    evidence = Evidence(features, positives, negatives, exponential, bind_measure, calibration)
    return learn(model, evidence, space), space


def ranking_of(scoring, space):
    """Every row, scored by the definitions in `plan`."""
    axes = np.empty((len(space.dimensions), COUNT), np.float32)
    for axis, dimension, descriptor in zip(axes, space.dimensions, space.descriptors, strict=True):
        query, column = padded(np.frombuffer(dimension.query, np.uint8)), padded(COLUMNS[descriptor])
        address = bind_measure(descriptor, dimension.measure).address
        measure_all(address, query.ctypes.data, column.ctypes.data, column.strides[0], axis)
        if dimension.typical:
            axis /= axis + dimension.typical
    assert 0 <= axes.min() <= axes.max() <= 1

    def summed(group):
        assert sum(group.weights.values()) == pytest.approx(1)
        bent = (lambda d: (1 - np.exp(-d)) / (1 - 1 / np.e)) if group.exponential else (lambda d: d)
        return sum(
            weight * bent(axes[dimension].astype(float)) for dimension, weight in group.weights.items()
        )

    if isinstance(score := scoring.score, WeightedSum):
        scores = summed(score)
    else:
        assert np.abs(score.coefficients).sum() == pytest.approx(1)
        kernels = (np.exp(-score.gamma * summed(group)) for group in score.groups)
        scores = sum(
            c * (1 - k) if c > 0 else -c * k for c, k in zip(score.coefficients, kernels, strict=True)
        )
    return Ranking(np.arange(COUNT), np.rint(scores * WHOLE), axes.T)


def distances(*arguments):
    scoring, space = learnt(*arguments)
    return scoring.distances_of(ranking_of(scoring, space))


def assert_first(rows, found):
    assert found[rows].max() < np.delete(found, rows).min()


@every_model
@pytest.mark.parametrize(("liked", "disliked"), [(1, 0), (4, 0), (1, 1), (4, 4)])
def test_the_cluster_of_the_positives_comes_first(model, liked, disliked):
    found = distances(model, marks(A[:liked]), marks(B[:disliked]))
    assert_first(A, found)
    assert found[A].mean() < 0.45


@every_model
def test_a_negative_pushes_its_cluster_back(model):
    def lead(found):
        return found[B].mean() - found[C].mean()

    assert lead(distances(model, marks(A[:3]), marks(B[:3]))) > lead(
        distances(model, marks(A[:3]), marks(C[:3]))
    )


@every_model
def test_only_negatives_put_the_least_like_first(model):
    assert_first(B, -distances(model, [], marks(B[:3])))


@every_model
def test_contradictory_marks_cancel(model):
    scoring, space = learnt(model, marks([*A[:2], C[0]]), marks([B[0], C[0]]))
    expected, expected_space = learnt(model, marks(A[:2]), marks(B[:1]))
    assert (scoring.score, space.dimensions) == (expected.score, expected_space.dimensions)
    assert "both like and unlike" in scoring.notes[0]


@every_model
def test_the_heavier_side_of_a_contradiction_wins_and_like_wins_a_draw(model):
    assert_first(A, distances(model, marks(A[:1]), marks(A[:1])))
    assert_first(A, distances(model, marks(A[:1]), marks(A[:1], 0.5)))
    assert_first(A, -distances(model, marks(A[:1], 0.5), marks(A[:1])))


@every_model
def test_a_repeated_mark_is_a_heavier_one(model):
    repeated = distances(model, marks([A[0], A[0], A[1]]), marks(B[:2]))
    assert np.array_equal(repeated, distances(model, marks(A[:1], 2.0) + marks(A[1:2]), marks(B[:2])))


@every_model
def test_a_light_positive_counts_less(model):
    assert_first(A, distances(model, marks(A[:2]) + marks(C[:2], 0.01), marks(B[:2])))


@every_model
def test_marks_may_share_no_descriptor(model):
    assert_first(A, distances(model, marks(A[:3], descriptors=[EDGES]), marks(B[:3], descriptors=[LAYOUT])))


@every_model
def test_a_thousand_marks(model):
    rows = np.arange(1000)
    assert_first(A, distances(model, marks(rows[CLUSTER[rows] == 0]), marks(rows[CLUSTER[rows] != 0])))


any_marks = st.lists(
    st.builds(
        lambda row, weight, descriptors: marks([row], weight, descriptors)[0],
        st.integers(0, 5),
        st.sampled_from([1e-9, 0.3, 1.0, 1e9]),
        st.sampled_from([(LAYOUT,), (EDGES,), (LAYOUT, EDGES)]),
    ),
    min_size=1,
    max_size=8,
)


@every_model
@given(any_marks, st.integers(0, 8), st.booleans())
def test_any_marks_give_repeatable_ordered_distances_and_blame(model, marked, liked, exponential):
    arguments = model, marked[:liked], marked[liked:], exponential
    scoring, space = learnt(*arguments)
    ranking = ranking_of(scoring, space)
    found = scoring.distances_of(ranking)
    assert 0 <= found.min() < found.max() <= 1
    assert np.diff(found[np.argsort(ranking.scores)]).min() >= 0
    blame = scoring.blame(ranking)
    assert blame.shape == ranking.distances.shape
    assert blame.min() >= 0
    assert learnt(*arguments)[0].score == scoring.score


def test_the_default_merges_one_example_and_trains_on_more():
    assert isinstance(learnt(None, marks(A[:1]))[0].score, WeightedSum)
    trained = learnt(None, marks(A[:2]), marks(B[:2]))[0].score
    assert isinstance(trained, KernelSum)
    assert trained == learnt("svm", marks(A[:2]), marks(B[:2]))[0].score


def test_the_svm_puts_its_marks_at_the_documented_distances():
    found = distances("svm", marks(A[:5]), marks(B[:5]))
    assert np.median(found[A[:5]]) == pytest.approx(0.146, abs=0.01)
    assert np.median(found[B[:5]]) == pytest.approx(0.854, abs=0.01)


def test_adaptive_favours_the_descriptor_on_which_the_positives_agree():
    positives = [
        Mark({EDGES: COLUMNS[EDGES][row], LAYOUT: COLUMNS[LAYOUT][n]}) for n, row in enumerate(A[:8])
    ]
    scoring, space = learnt("adaptive", positives)
    assert sum(w for number, w in scoring.score.weights.items() if space.descriptors[number] == EDGES) > 0.55


def test_an_unknown_model_is_refused_with_a_suggestion():
    with pytest.raises(InvalidArgumentError, match="rocchio"):
        learnt("rochio", marks(A[:1]))
