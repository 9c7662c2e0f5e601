from itertools import chain, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vizir
from vizir.maps.content_tree import ContentTree
from vizir.maps.time_tree import TimeTree


def describe(spans):
    return np.sin([[span.start, span.start / 7] for span in spans])


def leaves(tree, route=()):
    for cell, cluster in tree.clusters(route).items():
        assert cluster.central in cluster.members
        if len(cluster.members) == 1:
            yield cluster.central, (*route, cell)
        else:
            yield from leaves(tree, (*route, cell))


@given(st.integers(1, 10**7), st.data())
def test_cells_split_their_parent_evenly_down_to_a_frame(frames, data):
    tree, route, whole = TimeTree(frames, describe), (), range(frames)
    while not route or len(whole) > 1:
        spans = tree.spans(route)
        ordered = list(spans.values())
        assert len(spans) == min(48, len(whole))
        assert (ordered[0].start, ordered[-1].stop) == (whole.start, whole.stop)
        assert all(first.stop == second.start for first, second in pairwise(ordered))
        assert max(map(len, ordered)) - min(map(len, ordered)) <= 1
        route += (data.draw(st.sampled_from(list(spans))),)
        whole = spans[route[-1]]

    assert len(route) <= tree.layers
    assert tree.route(tree.branch(whole.start)) == route
    with pytest.raises(vizir.NotFoundError):
        tree.spans(route)


def test_an_hour_is_three_clicks_deep_and_only_what_is_opened_is_described():
    calls = []
    tree = TimeTree(3600 * 30, lambda spans: calls.append(spans) or describe(spans))

    routes = [tree.route(tree.branch(54321)) for _ in range(2)]

    assert tree.layers == len(routes[0]) == len(calls) == 3


@given(st.integers(0, 150), st.integers(1, 150), st.integers(0, 99))
def test_every_member_has_one_leaf_however_many_are_alike(count, distinct, seed):
    random = np.random.default_rng(seed)
    tree = ContentTree(random.normal(size=(distinct, 3))[random.integers(distinct, size=count)])

    found = sorted(leaves(tree))

    assert [member for member, _ in found] == list(range(count))
    for member, route in found[:3]:
        assert tuple(cell for cell, _ in tree.branch(member)) == route


def test_identical_rows_make_a_shallow_tree():
    tree = ContentTree(np.vstack([np.zeros((5000, 3)), np.eye(3)]))

    assert max(len(tree.branch(member)) for member in range(0, 5003, 500)) <= 3


def test_cells_keep_groups_apart_and_show_their_middle():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(5), 100)
    vectors = np.eye(5)[groups] * 20 + random.normal(size=(500, 5))

    clusters = ContentTree(vectors).clusters(()).values()

    assert sorted(chain(*(cluster.members for cluster in clusters))) == list(range(500))
    for members, central in clusters:
        assert len(set(groups[members])) == 1
        spread = np.square(vectors[members, None] - vectors[members]).sum(axis=(1, 2))
        assert spread[members == central] == pytest.approx(spread.min())
