import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import vizir
from tests.support.rows import random_columns
from vizir.columns import cache
from vizir.columns.block import id_list
from vizir.columns.cache import ColumnCache
from vizir.descriptors.catalogue import find_descriptor
from vizir.errors import InvalidArgumentError
from vizir.measures.catalogue import bind_measure
from vizir.search.plan import WHOLE, AllOf, AnyOf, Dimension, Interval, KernelSum, Scan, WeightedSum
from vizir.search.scanning import scanner as scanning
from vizir.search.scanning import sieve
from vizir.search.scanning.scanner import ColumnScanner, merge_rankings
from vizir.search.where import Where

NAMES = ["color-layout", "dominant-color", "edge-histogram"]
COUNT, COMPLETE, TWINS = 6000, 5600, 40
AXES = [(name, row) for row in (1, 2) for name in NAMES]
TAGGED = Where(tag=("some",))


class World:
    """Several blocks with dead rows, equal rows, and rows that have the first descriptor alone."""

    def __init__(self, library):
        columns = random_columns(NAMES, COUNT)
        for column in columns.values():
            column[100 : 100 * TWINS : 100] = column[1]
        names = [str(row) for row in range(COUNT)]
        library.add_descriptions(names[:COMPLETE], {n: c[:COMPLETE] for n, c in columns.items()})
        library.add_descriptions(names[COMPLETE:], {NAMES[0]: columns[NAMES[0]][COMPLETE:]})
        ids = {item.path: item.id for item in library.items()}
        self.ids = np.array([ids[name] for name in names])
        library.tag(names[::3], "some")
        self.scanner = ColumnScanner(library._store, ColumnCache(library._store, None))
        self.scanner.ids(Where())
        library.remove(names[7::50])
        self.dimensions, distances = (), []
        for name, row in AXES:
            measure = bind_measure(find_descriptor(name), None)
            query = measure.prepare(columns[name][row]).tobytes()
            self.dimensions += (Dimension(name, None, query, measure.typical),)
            raw = measure.distances(columns[name][row], columns[name])
            distances.append(raw / (raw + np.float32(measure.typical)))
            if name != NAMES[0]:
                distances[-1][COMPLETE:] = 1
        self.distances = np.stack(distances, axis=1)

    def scan(self, score, count=10, **options):
        return Scan(self.dimensions, score, count, **options)

    def run(self, scan):
        return self.scanner.scan([scan])[0]

    def passes(self, condition):
        if isinstance(condition, Interval):
            column = self.distances[:, condition.dimension]
            return (np.float32(condition.low) <= column) & (column <= np.float32(condition.high))
        parts = np.array([self.passes(part) for part in condition.parts], bool).reshape(-1, COUNT)
        return parts.all(axis=0) if isinstance(condition, AllOf) else parts.any(axis=0)

    def scores(self, score, lacking=1):
        total = np.zeros(COUNT)
        if isinstance(score, KernelSum):
            for group, c in zip(score.groups, score.coefficients, strict=True):
                nearness = np.exp(-score.gamma * self.scores(group, lacking=int(max(score.coefficients) > 0)))
                total += c * (1 - nearness) if c > 0 else -c * nearness
            return total
        for dimension, weight in score.weights.items():
            d = self.distances[:, dimension].astype(float)
            if AXES[dimension][0] != NAMES[0]:
                d[COMPLETE:] = lacking
            total += weight * (np.expm1(-d) / math.expm1(-1) if score.exponential else d)
        return total


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, vizir.open(tmp_path_factory.mktemp("world")) as library:
        patch.setattr(cache, "_CATCH_UP_ROWS", 2500)
        patch.setattr(cache, "LARGEST_SEGMENT", 2500)
        for threshold in ("_LARGE_FROM", "_PLANNED_FROM", "_SIFTED_FROM"):
            patch.setattr(scanning, threshold, 1)
        patch.setattr(scanning, "_SCANS_A_PASS", 3)
        patch.setattr(sieve, "_SMALLEST_TILED", 1)
        yield World(library)


axes = st.integers(0, len(AXES) - 1)
ends = st.sampled_from([0, 0.2, 0.3, 0.45, 0.55, 0.62, 0.7, 0.8, 1, math.inf])
conditions = st.recursive(
    st.builds(lambda axis, a, b: Interval(axis, min(a, b), max(a, b)), axes, ends, ends),
    lambda inner: st.builds(
        lambda kind, parts: kind(tuple(parts)), st.sampled_from([AllOf, AnyOf]), st.lists(inner, max_size=4)
    ),
    max_leaves=12,
)
sums = st.builds(WeightedSum, st.dictionaries(axes, st.floats(0, 1 / len(AXES))), st.booleans())
kernel_sums = st.builds(
    lambda pairs, gamma: KernelSum(tuple(g for g, _ in pairs), tuple(c for _, c in pairs), gamma),
    st.lists(st.tuples(sums, st.floats(-0.25, 0.25)), max_size=4),
    st.sampled_from([0, 1, 8, 200]),
)
requests = st.fixed_dictionaries(
    {
        "score": sums | kernel_sums,
        "count": st.sampled_from([0, 1, 20, 700, 10**30]),
        "condition": st.none() | conditions,
        "where": st.sampled_from([Where(), TAGGED]),
        "limit": st.sampled_from([None, None, -1, 0, WHOLE // 8, 10**30]),
    }
)


def contents(ranking):
    return id_list(ranking.ids), ranking.scores.tobytes(), ranking.distances.tobytes(), ranking.lacking


@settings(max_examples=100, deadline=None)
@given(st.lists(requests, min_size=1, max_size=4))
def test_shortcuts_and_batches_change_nothing(world, batch):
    scans = [world.scan(**request, pinned=(str(world.ids[300]),)) for request in batch]

    for scan, ranking in zip(scans, world.scanner.scan(scans), strict=True):
        assert contents(ranking) == contents(world.run(replace(scan, shortcuts=False)))


@settings(max_examples=150, deadline=None)
@given(requests)
def test_a_scan_agrees_with_numpy(world, request_):
    scan = world.scan(**{**request_, "limit": None})
    rows = np.arange(COUNT)
    filtered = (rows % 50 != 7) & ((rows % 3 == 0) | (scan.where != TAGGED))
    wanted = filtered & world.passes(scan.condition or AllOf(()))
    scores = world.scores(scan.score)

    ranking = world.run(scan)

    row_of = {id: row for row, id in enumerate(world.ids.tolist())}
    found = [row_of[id] for id in id_list(ranking.ids)]
    assert wanted[found].all()
    np.testing.assert_allclose(
        ranking.scores / WHOLE, np.sort(scores[wanted])[: min(scan.count, COUNT)], atol=1e-5
    )
    np.testing.assert_allclose(ranking.scores / WHOLE, scores[found], atol=1e-5)
    assert np.array_equal(ranking.distances, world.distances[found])
    order = list(zip(ranking.scores.tolist(), id_list(ranking.ids), strict=True))
    assert order == sorted(set(order))
    assert ranking.lacking == {tuple(NAMES[1:]): filtered[COMPLETE:].sum()}


@pytest.mark.parametrize("exponential", [False, True])
def test_cubes_that_end_at_the_best_rows_give_those_rows(world, exponential):
    merge = world.scan(WeightedSum({3: 0.5, 4: 0.2, 5: 0.3}, exponential), 32)
    best = world.run(merge)
    cubes = AnyOf(
        tuple(AllOf(tuple(Interval(d, 0, float(row[d])) for d in (3, 4, 5))) for row in best.distances)
    )

    ranking = world.run(replace(merge, condition=cubes, count=COUNT, explain=True))

    assert contents(ranking) == contents(best)
    first, *_, last = ranking.steps
    assert "bounding cube" in ranking.steps[1].action
    assert first.rows == COUNT - COUNT // 50 > 2 * first.kept
    assert [step.rows for step in ranking.steps[1:]] == [step.kept for step in ranking.steps[:-1]]
    assert (last.action, last.kept) == ("test the condition", 32)


def test_the_selective_condition_goes_first_and_idle_dimensions_are_not_scanned(world):
    condition = AllOf((Interval(2, 0, 0.99), Interval(5, 0, 0.01)))

    steps = world.run(world.scan(WeightedSum({}), condition=condition, explain=True)).steps

    assert [step.action for step in steps if not step.action.startswith("sift")] == [
        "measure edge-histogram in dimension 5, keep 0 to 0.01",
        "measure edge-histogram in dimension 2, keep 0 to 0.99",
    ]
    assert steps[-1].rows == 1


def test_rankings_of_parts_merge_into_that_of_the_whole(world):
    scan = world.scan(WeightedSum({0: 1}), TWINS + 5, pinned=(str(world.ids[900]),))
    halves = [replace(scan, condition=Interval(4, *ends)) for ends in ((0, 0.9), (0.9000001, 1))]

    merged, whole = merge_rankings(scan, world.scanner.scan(halves)), world.run(scan)

    assert contents(merged)[:3] == contents(whole)[:3]
    assert id_list(whole.ids)[0] == world.ids[900]


def test_a_typical_distance_of_zero_leaves_distances_unscaled(world):
    scaled = world.run(Scan(world.dimensions[:1], WeightedSum({}), COUNT)).distances
    raw = world.run(Scan((replace(world.dimensions[0], typical=0),), WeightedSum({}), COUNT)).distances

    np.testing.assert_allclose(
        raw, np.minimum(world.dimensions[0].typical * scaled / (1 - scaled), 1), atol=1e-5
    )


@pytest.mark.parametrize(
    "change",
    [
        {"dimensions": (Dimension("edge-histogram", None, b"short", 1),)},
        {"score": WeightedSum({6: 1})},
        {"score": WeightedSum({-1: 1})},
        {"score": WeightedSum({0: 1, 1: 1})},
        {"score": WeightedSum({0: math.nan})},
        {"score": KernelSum((WeightedSum({0: 1}),), (), 1)},
        {"score": KernelSum((WeightedSum({0: 1}),), (1,), -1)},
        {"condition": AnyOf((Interval(6, 0, 1),))},
        {"condition": Interval(0, math.nan, 1)},
        {"pinned": ("nonsense",)},
        {"count": -1},
    ],
)
def test_a_malformed_scan_is_refused(world, change):
    with pytest.raises(InvalidArgumentError):
        world.run(replace(world.scan(WeightedSum({0: 1})), **change))


def test_a_batch_of_city_block_scans_equals_plain_scans(world, monkeypatch):
    monkeypatch.setattr(scanning, "_SCANS_A_PASS", 128)
    columns, scans = random_columns(NAMES, 12), []
    for row in range(12):
        measures = {name: bind_measure(find_descriptor(name), "city-block") for name in NAMES}
        dimensions = tuple(
            Dimension(name, "city-block", measure.prepare(columns[name][row]).tobytes(), measure.typical)
            for name, measure in measures.items()
        )
        score, where = WeightedSum({0: 0.3, 1: 0.3, 2: 0.4}), TAGGED if row % 4 == 0 else Where()
        scans.append(Scan(dimensions, score, [5, 900, COUNT][row % 3], where=where))

    for scan, ranking in zip(scans, world.scanner.scan(scans), strict=True):
        assert contents(ranking) == contents(world.run(replace(scan, shortcuts=False)))


@pytest.mark.parametrize("coefficients", [(0.5, 0.5), (0.7, -0.3)])
def test_a_kernel_sum_measures_its_costly_descriptor_for_fewer_rows(world, coefficients):
    groups = WeightedSum({0: 0.45, 1: 0.1, 2: 0.45}), WeightedSum({3: 0.45, 4: 0.1, 5: 0.45})
    scan = world.scan(KernelSum(groups, coefficients, 3), explain=True)

    ranking = world.run(scan)

    assert contents(ranking) == contents(world.run(replace(scan, shortcuts=False)))
    assert ranking.steps[0].action.startswith("bound")
    assert ranking.steps[-1].rows < 0.8 * ranking.steps[0].rows
