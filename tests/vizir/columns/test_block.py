import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vizir.columns.block import id_array, id_list, merged_ids


@given(st.lists(st.sampled_from([0, 1, 3, 200]), max_size=4), st.integers(0, 99))
def test_sorted_runs_of_any_lengths_merge_into_one(lengths, seed):
    random = np.random.default_rng(seed)
    # Zero bytes, which NumPy drops at the end of a string, are common here.
    runs = [sorted(bytes(id).hex() for id in random.integers(0, 2, (n, 16), np.uint8)) for n in lengths]
    assert id_list(merged_ids(list(map(id_array, runs)))) == sorted(id for run in runs for id in run)
