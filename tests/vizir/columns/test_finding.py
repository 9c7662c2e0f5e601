from hypothesis import given, settings
from hypothesis import strategies as st

from vizir.columns.block import id_array
from vizir.columns.finding import ABSENT, IdIndex

# Few kinds of halves, so that many ids share one.
HALVES = st.sampled_from(["00" * 8, "ff" * 8, "80" + "00" * 7]) | st.binary(min_size=8, max_size=8).map(
    bytes.hex
)
IDS = st.sets(st.tuples(HALVES, HALVES).map("".join))


@settings(deadline=None, derandomize=True)
@given(IDS, IDS)
def test_rows_are_places_in_the_sorted_ids(held, others):
    rows, wanted = {id: row for row, id in enumerate(sorted(held))}, [*others, *held]
    assert IdIndex(id_array(rows)).rows_of(id_array(wanted)).tolist() == [
        rows.get(id, ABSENT) for id in wanted
    ]
