import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

import vizir
from benchmarks.support.formulas import SCIPY_NAMES, formula, scipy_options
from vizir.errors import InvalidArgumentError
from vizir.measures.calibration import Calibration, normalised
from vizir.measures.catalogue import ALIASES, MEASURES, bind_measure, find_measure
from vizir.plugin import Description, Descriptor


class Signed(Descriptor):
    name = "signed"
    length = 11
    dtype = np.int8
    value_range = (-128, 127)


class Long(Descriptor):
    name = "long"
    length = 300
    value_range = (-1, 3)


SIGNED = Signed()
NAMES = [
    name for name, entries in MEASURES.entry_points.items() if entries[0].module.startswith("vizir.measures.")
]
NOT_ZERO_ON_ITSELF = {"tversky", "co-occurrence", "russell-rao", "faith", "feature-contrast"}
ROWS = np.random.default_rng(0).integers(-128, 128, (200, 11), np.int8)
VALUES = normalised(SIGNED, ROWS)
COVARIANCE = np.cov(VALUES.T, bias=True)
CALIBRATION = Calibration.of(SIGNED, ROWS)
BITS = np.random.default_rng(1).random((100, 11)) < 0.5


def bound(name):
    return bind_measure(SIGNED, name, lambda _: CALIBRATION)


def on_bits(name, x, y):
    return bound(name).distances(np.where(x, 127, -128).astype(np.int8), np.where(y, 127, -128))


def test_there_are_enough_measures_and_every_alias_finds_one():
    assert len(NAMES) >= 38
    assert {alias: find_measure(SIGNED, alias.upper()).name for alias in ALIASES} == ALIASES


@pytest.mark.parametrize("name", NAMES)
def test_a_measure_equals_its_formula_and_scipy(name):
    found = bound(name).distances(ROWS[0], ROWS[1:])
    expected = formula(name, VALUES, COVARIANCE)(VALUES[0], VALUES[1:])
    defined = np.isfinite(expected)
    assert defined.mean() > 0.9
    assert found[defined] == pytest.approx(expected[defined], rel=1e-4, abs=1e-6)
    if name in SCIPY_NAMES:
        theirs = cdist(VALUES[:1], VALUES[1:], SCIPY_NAMES[name], **scipy_options(name, COVARIANCE))[0]
        assert found == pytest.approx(theirs, rel=1e-4)


@pytest.mark.parametrize(
    "name", ["jaccard", "dice", "yule", "russell-rao", "sokal-sneath", "rogers-tanimoto"]
)
def test_on_predicates_a_coefficient_equals_scipy(name):
    theirs = cdist(BITS[:1], BITS, name.replace("-", ""))[0]
    assert on_bits(f"{name}(p=0.01)", BITS[0], BITS) == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize(
    ("x", "y", "a", "b", "c"), [(1, 1, 1, 0, 0), (1, 0, 0, 1, 0), (0, 1, 0, 0, 1), (0, 0, 0, 0, 0)]
)
def test_truth_tables(x, y, a, b, c):
    x, y, expected = np.full(11, x), np.full(11, y), 1 - a + 2 * b + 3 * c
    assert on_bits("tversky(p=0.7, alpha=2, beta=3)", x, y) == pytest.approx([11 * expected], abs=1e-5)
    for options in ("t=1", "t=x", "intersection=d", "intersection=d, t=1"):
        name = f"feature-contrast({options}, alpha=2, beta=3, epsilon1=0.4)"
        assert on_bits(name, x, y) == pytest.approx([expected], abs=1e-5)


def test_hamming_becomes_city_block_as_p_grows():
    assert bound("hamming(p=1e9)").distances(ROWS[0], ROWS) == pytest.approx(
        bound("city-block").distances(ROWS[0], ROWS), rel=1e-5
    )


@pytest.mark.parametrize("p", [0.25, 1, 2.5, 100])
def test_minkowski_of_any_order_shares_one_kernel(p):
    measure = bound(f"minkowski(p={p})")
    assert measure.address == bound("minkowski").address
    assert measure.distances(ROWS[0], ROWS) == pytest.approx(
        cdist(VALUES[:1], VALUES, "minkowski", p=p)[0], rel=1e-4
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(arrays(np.int8, (4, 11), elements=st.sampled_from([-128, 0, 127]) | st.integers(-128, 127)))
def test_distances_are_finite_never_negative_and_zero_on_equal_rows(rows):
    for calibration in (CALIBRATION, Calibration.of(SIGNED, rows[:1])):
        for name in NAMES:
            found = bind_measure(SIGNED, name, lambda _, chosen=calibration: chosen).distances(rows[0], rows)
            assert (np.isfinite(found) & (found >= 0)).all(), name
            assert found[0] == 0 or name in NOT_ZERO_ON_ITSELF, name


@pytest.mark.parametrize(("name", "theirs"), [("correlation", "correlation"), ("mahalanobis", "seuclidean")])
def test_long_rows_of_floats(name, theirs):
    rows = np.random.default_rng(2).uniform(-1, 3, (50, 300)).astype(np.float32)
    calibration = Calibration.of(Long(), rows)
    options = {"V": rows.var(axis=0)} if name == "mahalanobis" else {}
    found = bind_measure(Long(), name, lambda _: calibration).distances(rows[0], rows)
    assert found == pytest.approx(cdist(rows[:1], rows, theirs, **options)[0], rel=1e-4, abs=1e-9)


def test_mahalanobis_over_several_registers():
    class Medium(Descriptor):
        name = "medium"
        length = 37

    rows = np.random.default_rng(3).random((400, 37), np.float32)
    found = bind_measure(Medium(), "mahalanobis", lambda _: Calibration.of(Medium(), rows)).distances(
        rows[0], rows
    )
    inverse = np.linalg.inv(np.cov(rows.T, bias=True))
    assert found == pytest.approx(cdist(rows[:1], rows, "mahalanobis", VI=inverse)[0], rel=1e-3)


def test_statistics_travel_in_the_query_and_survive_json():
    restored = Calibration.from_dict(json.loads(json.dumps(CALIBRATION.to_dict())))
    neutral, ours = bind_measure(SIGNED, "mahalanobis"), bound("mahalanobis")
    assert (neutral.address, neutral.typical, neutral.query_bytes) == (
        ours.address,
        ours.typical,
        ours.query_bytes,
    )
    assert ours is bound("mahalanobis")
    described = [Description(SIGNED, row) for row in ROWS]
    for among in (restored, described):
        assert (
            vizir.distance(*described[:2], "mahalanobis", among=among) == ours.distances(ROWS[0], ROWS[1])[0]
        )
    assert vizir.distance(*described[:2], "mahalanobis") != ours.distances(ROWS[0], ROWS[1])[0]


def test_a_plain_measure_asks_for_no_calibration():
    assert bind_measure(SIGNED, "euclidean", pytest.fail) is bind_measure(SIGNED, "euclidean")


@pytest.mark.parametrize(
    "spelling", ["minkowski(p=0)", "dice(p=0)", "tversky(alpha=-1)", "feature-contrast(epsilon1=2)", ["dice"]]
)
def test_bad_parameters_are_refused(spelling):
    with pytest.raises(InvalidArgumentError):
        bind_measure(SIGNED, spelling)


def test_meehl_finds_no_steps_in_a_single_element():
    class Single(Descriptor):
        name = "single"
        length = 1
        value_range = (0, 1)

    rows = np.array([[0.2], [0.9]], Single.dtype)
    assert bind_measure(Single(), "meehl", None).distances(rows[0], rows).tolist() == [0, 0]
