import numpy as np
import pytest

import vizir
from tests.support.pictures import pixels
from tests.support.rows import example, fill, random_columns, scaled_distances

NAMES = ["color-layout", "edge-histogram"]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with vizir.open(tmp_path_factory.mktemp("queries")) as library:
        yield library, fill(library, NAMES, 400)


def by_row(hits):
    return np.array([hit.distance for hit in sorted(hits, key=lambda hit: int(hit.path))])


@pytest.mark.parametrize(
    ("transform", "h"),
    [("linear", lambda d: d), ("exponential", lambda d: (1 - np.exp(-d)) / (1 - np.exp(-1)))],
)
def test_merging_in_its_general_form(filled, transform, h):
    library, columns = filled
    layout, edges = (
        [h(scaled_distances(name, columns[name][row], columns[name])) for row in (0, 1)] for name in NAMES
    )
    examples = [library.example("0", weight=2), library.example("1", descriptors="edge-histogram")]

    hits = library.search(
        examples, None, descriptors=dict(zip(NAMES, (3, 1), strict=True)), transform=transform
    )

    assert by_row(hits) == pytest.approx((6 * layout[0] + 2 * edges[0] + edges[1]) / 9, abs=1e-5)
    assert [sum(hit.parts.values()) for hit in hits] == pytest.approx([hit.distance for hit in hits])


def test_coordinates_are_distances_to_the_nearest_positive_example(filled):
    library, columns = filled
    for hit in library.search(["0", "1"], unlike="2", neutral="3", coordinates=True):
        row = slice(int(hit.path), int(hit.path) + 1)
        nearest = {
            n: min(scaled_distances(n, columns[n][e], columns[n][row])[0] for e in (0, 1)) for n in NAMES
        }
        assert hit.coordinates == pytest.approx(nearest)


OPTIONS = [
    {},
    {"unlike": ["5", "6"]},
    {"unlike": "5", "model": "rocchio", "where": {"kind": "description"}},
    {"rerank": 50, "offset": 45},
    {"measure": {"color-layout": "euclidean"}, "max_distance": 0.3},
    {"condition": 'color-layout <= 0.7 and not edge-histogram to "9" < 0.1', "coordinates": True},
    {"model": "cubes", "unlike": "7"},
]


def test_a_query_survives_json_and_batches(filled):
    library, columns = filled
    queries = [
        library.query(like, 10, **options)
        for options in OPTIONS
        for like in ("1", example(columns, 2), pixels(0))
    ]
    singly = [library.run(query) for query in queries]

    assert library.run_batch([vizir.Query.from_json(query.to_json()) for query in queries]) == singly
    for query, hits in zip(queries, singly, strict=True):
        ids, distances = library.rank(query)
        assert (ids, distances.tolist()) == ([hit.id for hit in hits], [hit.distance for hit in hits])
    assert sum(map(bool, singly)) > len(OPTIONS)


@pytest.mark.parametrize("options", [{"rerank": 50}, {"unlike": "5"}])
def test_pages_join_up_also_across_the_depth_of_reranking(filled, options):
    library, _ = filled
    whole = library.search("1", 90, **options)

    assert [
        hit for offset in (0, 30, 60) for hit in library.search("1", 30, offset=offset, **options)
    ] == whole
    assert [hit.distance for hit in whole] == sorted(hit.distance for hit in whole)


@pytest.mark.parametrize(
    "text", [None, "9" * 5000, "", "[]", '{"examples": []}', '{"examples": [{"item": "x"}]}', "[" * 99999]
)
def test_a_bad_serialised_query_is_refused(text):
    with pytest.raises(vizir.InvalidArgumentError):
        vizir.Query.from_json(text)


def test_statistics_stay_frozen_until_they_are_renewed(library):
    fill(library, ["color-layout"], 60)

    def distances(library):
        return by_row(
            [hit for hit in library.search("0", None, measure="mahalanobis") if hit.path.isdigit()]
        ).tolist()

    before = distances(library)
    library.add_descriptions(
        [f"new {row}" for row in range(200)], random_columns(["color-layout"], 200, seed=1)
    )
    with vizir.open(library.folder) as reopened:
        assert distances(reopened) == distances(library) == before
        assert library.calibrate() == 2
        assert distances(reopened) == distances(library) != before


def test_a_plan_numbers_examples_as_a_condition_does(filled):
    library, _ = filled

    def plan(**options):
        return "\n".join(step.action for step in library.search(["0", "1"], explain=True, **options).steps)

    by_kernels = plan(condition="edge-histogram to #2 <= 0.5")
    assert "measure edge-histogram to #2, keep 0 to 0.5" in by_kernels
    assert "of color-layout, edge-histogram to #1" in by_kernels
    assert "edge-histogram to the learnt query" in plan(model="rocchio")
    assert "color-layout by euclidean to #1," in plan(condition="color-layout to #1 by euclidean <= 0.5")


@pytest.mark.parametrize("shortcuts", [True, False])
def test_lacking_a_descriptor_is_no_advantage_with_only_negatives(library, shortcuts):
    columns = fill(library, NAMES, 40)
    library.add_descriptions(
        [f"part of {row}" for row in range(40)], {"color-layout": columns["color-layout"]}
    )

    hits = {hit.path: hit for hit in library.search(unlike="0", k=None, shortcuts=shortcuts)}

    for row in range(1, 40):
        partial = hits[f"part of {row}"]
        assert partial.distance > hits[str(row)].distance
        assert partial.parts["edge-histogram"] > hits[str(row)].parts["edge-histogram"]
