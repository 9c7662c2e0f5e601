"""Scans of clustered rows, of which the sieve drops most."""

import errno
import gc
import os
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
from vizir.search.plan import WHOLE, AllOf, AnyOf, Dimension, Interval, Scan, WeightedSum
from vizir.search.scanning import scanner, sieve, tile_cache
from vizir.search.scanning.scanner import SnapshotScanner
from vizir.search.scanning.tiles import Tiles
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
        for threshold in ("_LARGE_FROM", "_PLANNED_FROM", "_SIFTED_FROM"):
            patch.setattr(scanner, threshold, 1)
        patch.setattr(sieve, "_SMALLEST_TILED", 1)
        names = [str(row) for row in range(COUNT)]
        library.add_descriptions(names[:COMPLETE], {name: rows[:COMPLETE] for name, rows in columns.items()})
        library.add_descriptions(names[COMPLETE:], {NAMES[0]: columns[NAMES[0]][COMPLETE:]})
        library.tag(names[::3], "some")
        yield library._store


def view_of(store, folder=None):
    return SnapshotScanner(store, ColumnCache(store, folder).current())


@pytest.fixture(scope="module")
def tiled(store, tmp_path_factory):
    return view_of(store, tmp_path_factory.mktemp("columns"))


def scan_for(columns, row, by, weights=(0.25,) * 4, exponential=False, count=20, **options):
    measures = {name: bind_measure(find_descriptor(name), by) for name in NAMES}
    dimensions = tuple(
        Dimension(name, by, measure.prepare(columns[name][row]).tobytes(), measure.typical)
        for name, measure in measures.items()
    )
    return Scan(dimensions, WeightedSum(dict(enumerate(weights)), exponential), count, **options)


def contents(ranking):
    return ranking.ids.tobytes(), ranking.scores.tobytes(), ranking.distances.tobytes(), ranking.lacking


def tile_files(folder):
    return sorted(folder.glob("*_tiles_*"))


def agrees_with_plain(view, scan):
    sifted, plain = view.scan([scan, replace(scan, shortcuts=False)])
    return contents(sifted) == contents(plain)


highs = st.sampled_from([0, 0.02, 0.1, 0.3, 0.6, 1])
cubes = st.lists(
    st.builds(Interval, st.integers(0, 3), st.sampled_from([0, 0.1]), highs), min_size=1, max_size=4
)
conditions = st.lists(cubes.map(tuple).map(AllOf), min_size=1, max_size=3).map(tuple).map(AnyOf)
requests = st.fixed_dictionaries(
    {
        "row": st.integers(0, COUNT - 1),
        "by": st.sampled_from([None, "city-block"]),
        "weights": st.tuples(*[st.floats(0, 0.25)] * 4),
        "exponential": st.booleans(),
        "count": st.sampled_from([1, 20, 700, COUNT]),
        "where": st.sampled_from([Where(), Where(tag=("some",))]),
        "limit": st.sampled_from([None, 0, WHOLE // 8]),
        "condition": st.none() | conditions,
    }
)


@settings(max_examples=150, deadline=None)
@given(st.lists(requests, min_size=1, max_size=3), st.just(ALL_SHARDS) | st.frozensets(st.integers(0, 255)))
def test_the_sieve_changes_nothing(tiled, columns, batch, shards):
    scans = [scan_for(columns, **request) for request in batch]

    for scan, ranking in zip(scans, tiled.scan(scans, shards), strict=True):
        assert contents(ranking) == contents(tiled.scan([replace(scan, shortcuts=False)], shards)[0])


@pytest.mark.parametrize("by", [None, "city-block"])
def test_the_sieve_leaves_the_steps_little_but_the_rows_within_the_limit(tiled, columns, by):
    best = tiled.scan([scan_for(columns, 5, by, count=200)])[0]

    found = tiled.scan([scan_for(columns, 5, by, count=COUNT, limit=int(best.scores[-1]), explain=True)])[0]

    assert contents(found)[0].startswith(contents(best)[0])
    assert found.steps[0].action.startswith("sift by ")
    assert len(found.ids) <= found.steps[0].kept < 2 * len(found.ids) + COUNT - COMPLETE


@pytest.mark.parametrize("by", [None, "city-block"])
def test_the_sieve_keeps_the_rows_on_the_edge_of_a_cube_and_none_beyond(tiled, columns, by):
    edge = float(tiled.scan([scan_for(columns, 5, by, (1, 0, 0, 0), count=300)])[0].distances[-1, 0])
    scan = scan_for(columns, 5, by, (0,) * 4, count=COUNT, condition=Interval(0, 0, edge), explain=True)

    found = tiled.scan([scan])[0]

    assert 300 <= len(found.ids) == found.steps[0].kept
    assert agrees_with_plain(tiled, scan)


def test_a_later_process_finds_the_tiles_of_the_first(store, columns, tmp_path, monkeypatch):
    scan, first = scan_for(columns, 0, None), view_of(store, tmp_path)
    first.scan([scan])
    monkeypatch.delattr(Tiles, "of")

    assert agrees_with_plain(view_of(store, tmp_path), scan)
    assert len(tile_files(tmp_path)) == sum(len(block.columns) for block, _ in first.snapshot) > len(NAMES)


@pytest.mark.parametrize(
    "damage", [lambda old: b"", lambda old: old[:-500], lambda old: old[:-999] + bytes(999)]
)
def test_damaged_tiles_are_made_again(store, columns, tmp_path, damage):
    scan = scan_for(columns, 0, None)
    view_of(store, tmp_path).scan([scan])
    sound = {file: file.read_bytes() for file in tile_files(tmp_path)}
    for file, content in sound.items():
        file.write_bytes(damage(content))

    assert agrees_with_plain(view_of(store, tmp_path), scan)
    assert {file: file.read_bytes() for file in tile_files(tmp_path)} == sound


def test_tiles_under_the_name_of_others_are_made_again(store, columns, tmp_path):
    scan = scan_for(columns, 0, None)
    view_of(store, tmp_path).scan([scan])
    files = tile_files(tmp_path)
    sound = [file.read_bytes() for file in files]
    for file, content in zip(files, sound[1:] + sound[:1], strict=True):
        file.write_bytes(content)

    assert agrees_with_plain(view_of(store, tmp_path), scan)
    assert [file.read_bytes() for file in files] == sound


def test_on_a_full_disk_tiles_stay_in_memory_as_long_as_their_block(store, columns, tmp_path, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    view = view_of(store, tmp_path)
    before = set(tmp_path.iterdir())
    monkeypatch.setattr(os, "fsync", refuse)

    assert agrees_with_plain(view, scan_for(columns, 0, None))
    assert set(tmp_path.iterdir()) == before
    watched = weakref.ref(next(iter(tile_cache._opened[view.snapshot.segments[0].blocks[0]].values())))
    del view
    gc.collect()
    assert watched() is None


def test_in_a_read_only_folder_only_a_second_search_makes_tiles(store, columns, tmp_path, monkeypatch):
    view, scan = view_of(store, tmp_path), scan_for(columns, 0, None, explain=True)
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions do not bind root.

    first, second = view.scan([scan])[0], view.scan([scan])[0]

    assert first.steps[0].kept == COUNT > 2 * second.steps[0].kept
    assert contents(first) == contents(second)


def test_a_column_keeps_the_tiles_of_only_a_few_measures(store, columns, tmp_path, monkeypatch):
    monkeypatch.setattr(tile_cache, "_MOST_FILES", 1)
    view = view_of(store, tmp_path)
    view.scan([scan_for(columns, 0, None)])
    before = tile_files(tmp_path)

    view.scan([scan_for(columns, 0, "city-block")])

    assert len(tile_files(tmp_path)) == len(before)
    assert tile_files(tmp_path) != before
    assert agrees_with_plain(view, scan_for(columns, 0, None))


def test_tiles_are_deleted_with_their_segment(store, columns, tmp_path):
    names, folder = [str(row) for row in range(2000)], tmp_path / "vizir-cache" / "columns"
    with vizir.open(tmp_path) as library:
        library.add_descriptions(names[:1000], {NAMES[0]: columns[NAMES[0]][:1000]})
        library.search("0", descriptors=NAMES[0])
        assert tile_files(folder)

        library.add_descriptions(names[1000:], {NAMES[0]: columns[NAMES[0]][1000:2000]})

        assert not tile_files(folder)
