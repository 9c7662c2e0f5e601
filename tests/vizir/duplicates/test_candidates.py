import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vizir.duplicates.candidates import MOST_CANDIDATES, Grid
from vizir.duplicates.fingerprints import LENGTH, LUMA, SIDE, TURNS, turn_orders


@given(st.integers(0, 2**32), st.integers(0, TURNS - 1), st.integers(2, 233))
def test_the_nearest_eligible_fingerprints_are_found_across_cells(seed, turn, darkest):
    random = np.random.default_rng(seed)
    wanted = random.integers(darkest, darkest + 20, LENGTH)
    near = wanted[turn_orders()[turn]] + random.integers(-2, 3, (30, LENGTH))
    fingerprints = np.vstack([wanted, near, random.integers(0, 256, (30, LENGTH))]).astype(np.uint8)
    rows = np.arange(len(fingerprints))
    gaps = near - wanted[turn_orders()[turn]]
    detail = np.diff(np.diff(gaps[:, :LUMA].reshape(-1, SIDE, SIDE), axis=1), axis=2)
    errors = (gaps**2).sum(axis=1) + (detail**2).sum(axis=(1, 2))
    expected = [(row, turn) for row in (np.argsort(errors, kind="stable") + 1).tolist() if row % 2]
    assert Grid(fingerprints, rows, True).near(0, rows % 2 == 1) == expected[:MOST_CANDIDATES]
