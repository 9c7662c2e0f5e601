"""Every door gives ids, rows and maps alike."""

import numpy as np
import pytest

import vizir
from vizir.library.interface.browsing import MOST_ROWS
from vizir.maps.atlas import Atlas

EDGES = "edge-histogram"


@pytest.fixture
def both(fresh_pair):
    with fresh_pair() as pair:
        yield pair


def rows(both, *arguments):
    return both.same(lambda library: {name: tuple(each) for name, each in library.rows(*arguments).items()})


def test_rows_come_in_the_order_asked_for(both):
    edges = np.random.default_rng(0).integers(0, 8, (3, 80))
    both.add_descriptions(["a", "b", "c"], {EDGES: edges})
    both.add_descriptions(["c"], {"color-structure": np.ones((1, 64))})
    a, b, c = (both.door.item(name).id for name in "abc")

    values, present = rows(both, [c, "0" * 32, a], EDGES)[EDGES]

    assert present.tolist() == [True, False, True]
    assert values[present].tolist() == edges[[2, 0]].tolist()
    assert rows(both, [b, c])["color-structure"][1].tolist() == [False, True]
    assert rows(both, [])[EDGES][0].shape == (0, 80)
    assert both.ids_where() == sorted([a, b, c])
    assert both.ids_where({"tag": "none"}) == []
    for wrong in [(["a"],), ([a], "nonsense"), ([a], "color-layout"), ([a] * (MOST_ROWS + 1),)]:
        assert both.same_error(lambda library: library.rows(*wrong)) is vizir.InvalidArgumentError  # noqa: B023


def test_rows_fill_several_pages(both):
    both.add_descriptions(["a"], {"color-structure(bins=256)": [range(256)]})

    [(values, present)] = rows(both, both.ids_where() * 9000).values()

    assert values.shape == (9000, 256)
    assert present.all()


def test_only_a_write_changes_the_revision(both):
    before = both.door.revision()
    assert both.door.revision() == before

    both.add_descriptions(["a"], {EDGES: [[1] * 80]})

    assert both.door.revision() != before


def test_maps_are_the_same(both):
    edges = np.random.default_rng(0).integers(0, 8, (200, 80))
    both.add_descriptions(list(map(str, range(200))), {EDGES: edges})

    top = both.same(lambda library: Atlas(library).collection_map())

    assert sum(cell.count for cell in top.cells) == 200
