import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vizir
from tests.support.rows import example, fill, random_columns, scaled_distances
from vizir.columns import cache
from vizir.search.scanning import scanner

NAMES = ["color-layout", "color-structure", "scalable-color", "dominant-color", "edge-histogram"]
COUNT = 6000


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """Several blocks, some of whose rows are dead, scanned as a large library would be."""
    with pytest.MonkeyPatch.context() as patch, vizir.open(tmp_path_factory.mktemp("filled")) as library:
        patch.setattr(cache, "_CATCH_UP_ROWS", 2500)
        patch.setattr(cache, "LARGEST_SEGMENT", 2500)
        for threshold in ("_LARGE_FROM", "_PLANNED_FROM", "_SIFTED_FROM"):
            patch.setattr(scanner, threshold, 1)
        columns = fill(library, NAMES, COUNT)
        library.remove([str(row) for row in range(0, COUNT, 50)])
        yield library, columns


@given(
    weights=st.dictionaries(st.sampled_from(NAMES), st.floats(0.01, 10), min_size=1),
    measure=st.sampled_from([None, "city-block"]),
    k=st.sampled_from([1, 7, 300]),
    seed=st.integers(1, 99),
)
def test_the_best_k_are_those_of_a_plain_scan(filled, weights, measure, k, seed):
    library, columns = filled
    query = {name: (column[seed].astype(int) + column[seed + 1]) // 2 for name, column in columns.items()}
    total = sum(weights.values())
    parts = {n: w / total * scaled_distances(n, query[n], columns[n], measure) for n, w in weights.items()}
    expected = sum(parts.values())
    expected[::50] = np.inf

    hits = library.search(
        example({n: [row] for n, row in query.items()}, 0), k, descriptors=weights, measure=measure
    )

    assert [hit.distance for hit in hits] == pytest.approx(np.sort(expected)[:k], abs=1e-6)
    for hit in hits[:3]:
        assert hit.parts == pytest.approx(
            {name: part[int(hit.path)] for name, part in parts.items()}, abs=1e-6
        )
        assert sum(hit.parts.values()) == pytest.approx(hit.distance, rel=1e-12)


def test_a_page_is_a_slice_of_the_whole_ranking(filled):
    library, columns = filled
    whole = library.search(example(columns, 1), 10**12)

    assert len(whole) == len(library) == len({hit.id for hit in whole})
    for offset in (0, 33, 2499, len(whole) - 4, 10**12):
        assert library.search(example(columns, 1), 10, offset=offset) == whole[offset : offset + 10]


def test_ties_go_to_the_example_and_then_by_id(library):
    names = [str(number) for number in range(3000)]
    library.add_descriptions(names[:2900], {"edge-histogram": np.ones((2900, 80))})
    library.add_descriptions(names[2900:], {"edge-histogram": np.ones((100, 80))})
    last = library.items()[-1]

    pages = [library.search(last, 7, offset=offset) for offset in range(0, 28, 7)]

    assert [hit.id for page in pages for hit in page] == [
        last.id,
        *(item.id for item in library.items(limit=27)),
    ]


def test_a_threshold_is_inclusive_and_may_leave_nothing(filled):
    library, columns = filled
    hits = library.search(example(columns, 0), 10)

    assert library.search(example(columns, 0), 10, max_distance=hits[4].distance) == hits[:5]
    assert library.search(example(columns, 0), max_distance=0) == []


def test_a_lacking_descriptor_counts_as_farthest_and_is_reported(library):
    columns = fill(library, ["color-layout", "edge-histogram"], 5)
    library.add_descriptions(["half"], {"color-layout": columns["color-layout"][:1]})
    library.add_descriptions(["none"], random_columns(["color-structure"], 1))

    hits = library.search("0", descriptors=["color-layout", "edge-histogram"])

    assert next(hit for hit in hits if hit.path == "half").parts == {"color-layout": 0, "edge-histogram": 0.5}
    assert len(hits) == 6
    assert hits.notes == (
        "Items without color-layout, edge-histogram were left out: 1.",
        "Items without edge-histogram were counted as farthest by that: 1.",
    )


def test_an_empty_library_and_k_of_zero_give_no_hits(library):
    columns = random_columns(["edge-histogram"], 1)
    assert library.search(example(columns, 0)) == []
    library.add_descriptions(["one"], columns)
    assert library.search("one", 0) == []


@pytest.mark.parametrize("name", [*NAMES, "homogeneous-texture"])
def test_a_distance_does_not_depend_on_the_position_of_its_row(name):
    column = random_columns([name], 300)[name]

    one_by_one = [scaled_distances(name, column[0], row[None])[0] for row in column]

    assert scaled_distances(name, column[0], column).tolist() == one_by_one
