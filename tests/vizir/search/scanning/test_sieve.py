"""Scans of clustered rows, of which the sieve drops most."""

import gc
import platform
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import vizir
from tests.support.rows import random_columns
from vizir.columns import cache
from vizir.columns.block import ALL_SHARDS
from vizir.columns.cache import ColumnCache
from vizir.descriptors.catalogue import find_descriptor
from vizir.measures.catalogue import bind_measure
from vizir.search.plan import WHOLE, Dimension, Interval, Scan, WeightedSum
from vizir.search.scanning import scanner, sieve
from vizir.search.scanning.scanner import SnapshotScanner
from vizir.search.where import Where

pytestmark = pytest.mark.skipif(
    platform.machine().lower() not in ("x86_64", "amd64"), reason="Tiles are for x86-64."
)

NAMES = ["color-layout", "scalable-color", "edge-histogram", "homogeneous-texture"]
COUNT, COMPLETE = 21_000, 20_000


@pytest.fixture(scope="module")
def columns():
    """Means of two of a few rows, with many equal ones."""
    random = np.random.default_rng(0)
    ones, others, weights = *random.integers(12, size=(2, COUNT)), random.integers(40, size=(COUNT, 1)) / 39
    return {
        name: (weights * rows[ones] + (1 - weights) * rows[others]).round().astype(rows.dtype)
        for name, rows in random_columns(NAMES, 12).items()
    }


@pytest.fixture(scope="module")
def store(columns, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, vizir.open(tmp_path_factory.mktemp("sieve")) as library:
        patch.setattr(cache, "_CATCH_UP_ROWS", 11_000)
        patch.setattr(cache, "LARGEST_SEGMENT", 11_000)
        patch.setattr(scanner, "_LARGE_FROM", 1)
        patch.setattr(sieve, "_SMALLEST_TILED", 1)
        names = [str(row) for row in range(COUNT)]
        library.add_descriptions(names[:COMPLETE], {name: rows[:COMPLETE] for name, rows in columns.items()})
        library.add_descriptions(names[COMPLETE:], {NAMES[0]: columns[NAMES[0]][COMPLETE:]})
        library.tag(names[::3], "some")
        yield library._store


def view_of(store):
    return SnapshotScanner(store, ColumnCache(store, None).current())


@pytest.fixture(scope="module")
def tiled(store, columns):
    view = view_of(store)
    for by in (None, "city-block"):
        view.scan([scan_for(columns, 0, by)] * 64)
    return view


def scan_for(columns, row, by, weights=(0.25,) * 4, exponential=False, count=20, **options):
    measures = {name: bind_measure(find_descriptor(name), by) for name in NAMES}
    dimensions = tuple(
        Dimension(name, by, measure.prepare(columns[name][row]).tobytes(), measure.typical)
        for name, measure in measures.items()
    )
    return Scan(dimensions, WeightedSum(dict(enumerate(weights)), exponential), count, **options)


def contents(ranking):
    return ranking.ids.tobytes(), ranking.scores.tobytes(), ranking.distances.tobytes(), ranking.lacking


def tiles_in(view):
    demands = (demand for block, _ in view.snapshot for demand in sieve._demands.get(block, {}).values())
    return [demand.tiles for demand in demands if demand.tiles]


requests = st.fixed_dictionaries(
    {
        "row": st.integers(0, COUNT - 1),
        "by": st.sampled_from([None, "city-block"]),
        "weights": st.tuples(*[st.floats(0, 0.25)] * 4),
        "exponential": st.booleans(),
        "count": st.sampled_from([1, 20, 700, COUNT]),
        "where": st.sampled_from([Where(), Where(tag=("some",))]),
        "limit": st.sampled_from([None, 0, WHOLE // 8]),
        "condition": st.sampled_from([None, None, Interval(1, 0.1, 0.6)]),
    }
)


@settings(max_examples=150, deadline=None)
@given(st.lists(requests, min_size=1, max_size=3), st.just(ALL_SHARDS) | st.frozensets(st.integers(0, 255)))
def test_the_sieve_changes_nothing(tiled, columns, batch, shards):
    scans = [scan_for(columns, **request) for request in batch]

    for scan, ranking in zip(scans, tiled.scan(scans, shards), strict=True):
        assert contents(ranking) == contents(tiled.scan([replace(scan, shortcuts=False)], shards)[0])


@pytest.mark.parametrize("by", [None, "city-block"])
def test_the_sieve_leaves_the_steps_little_but_the_rows_within_the_limit(tiled, columns, by, monkeypatch):
    best = tiled.scan([scan_for(columns, 5, by, count=200)])[0]
    kept, finish = [], scanner._Task.finish
    monkeypatch.setattr(
        scanner._Task, "finish", lambda task, n: (kept.append(task._memory[1]), finish(task, n))
    )

    found = tiled.scan([scan_for(columns, 5, by, count=COUNT, limit=int(best.scores[-1]))])[0]

    assert contents(found)[0].startswith(contents(best)[0])
    assert len(found.ids) <= sum(kept) < 2 * len(found.ids) + COUNT - COMPLETE


def test_tiles_are_made_a_block_at_a_time_and_go_with_their_blocks(store, columns):
    view, made = view_of(store), []
    for _ in range(40):
        view.scan([scan_for(columns, 0, None)])
        made.append(len(tiles_in(view)))

    assert made[20] == 0
    assert max(np.diff(made)) == len(NAMES)
    assert made[-1] == sum(len(block.columns) for block, _ in view.snapshot) > 2 * len(NAMES)
    watched = weakref.ref(tiles_in(view)[0])
    del view
    gc.collect()
    assert watched() is None
