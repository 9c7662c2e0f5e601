import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from vizir.columns.block import FACTS, ID, Block, id_list
from vizir.columns.paging import Pages


@settings(deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 3000), st.sampled_from([None, 0.01, 0.9]), st.booleans()), max_size=5),
    st.lists(st.tuples(st.integers(0, 6000), st.none() | st.integers(0, 700)), min_size=1, max_size=5),
)
def test_pages_are_slices_of_all_ids_in_order(shapes, asked):
    random, selection, everything = np.random.default_rng(0), [], []
    for size, share, is_one_video in shapes:
        digits = random.integers(256, size=(size, ID.itemsize), dtype=np.uint8)
        if is_one_video:
            digits[:, :11] = digits[:1, :11]
        ids, mask = np.sort(digits.view(ID).ravel()), share and random.random(size) < share
        selection.append((Block(ids, np.zeros(size, FACTS), {}), mask))
        everything += id_list(ids[mask] if share else ids)
    pages = Pages(selection)
    assert len(pages) == len(everything)
    for offset, limit in asked:
        assert id_list(pages.page(offset, limit)) == sorted(everything)[offset:][:limit]
