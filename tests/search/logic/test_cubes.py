import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vizir import InvalidArgumentError
from vizir.search.logic import (
    And,
    Axis,
    Not,
    Within,
    check_expression,
    cubes_around,
    cubes_from_examples,
    format_expression,
)

NAMES = ["a", "b", "c"]
AXES = [Axis(name) for name in NAMES]
seeds = st.integers(0, 10**6)


def holds(node, distance):
    if isinstance(node, Within):
        return np.float32(node.low) <= distance(node.axis) <= np.float32(node.high)
    if isinstance(node, Not):
        return not holds(node.part, distance)
    return (all if isinstance(node, And) else any)(holds(part, distance) for part in node.parts)


@given(
    seeds,
    st.lists(st.sampled_from(["like", "unlike", "neutral"]), min_size=1, max_size=8).filter(
        lambda roles: set(roles) != {"neutral"}
    ),
)
def test_positives_lie_inside_and_negatives_outside(seed, roles):
    random = np.random.default_rng(seed)
    places = random.integers(0, 3, (3, len(roles))).astype(np.float32) * 0.4
    distances = abs(places[:, :, None] - places[:, None, :])
    lacks = random.random(len(roles)) < 0.3
    distances[0, lacks] = distances[0, :, lacks] = 1

    expression = cubes_from_examples(NAMES, roles, distances)

    check_expression(expression, len(roles))
    liked = np.array(roles) == "like"
    for n, role in enumerate(roles):
        inside = holds(expression, lambda axis, n=n: distances[NAMES.index(axis.descriptor), axis.to[0], n])
        has_a_liked_twin = (distances[:, n, liked] <= distances[:, n, [n]]).all(axis=0).any()
        assert inside or role != "like"
        assert not inside or role != "unlike" or has_a_liked_twin


def test_a_lone_example_has_a_radius_that_neutral_ones_do_not_change():
    distances = np.array([[[0, 0.9], [0.9, 0]]], np.float32)

    assert format_expression(cubes_from_examples(["a"], ["like", "neutral"], distances)) == "a to #1 <= 0.45"
    assert format_expression(cubes_from_examples(["a"], ["neutral", "unlike"], distances)) == "a to #2 > 0.45"


@given(seeds, st.integers(0, 40))
def test_a_converted_result_holds_exactly_the_merged_result(seed, k):
    random = np.random.default_rng(seed)
    points = random.random((150, 3), np.float32)
    best = np.argsort(points @ random.random(3))[:k]

    expression = cubes_around(AXES, points[best])

    inside = [holds(expression, dict(zip(AXES, point, strict=True)).get) for point in points]
    assert set(np.flatnonzero(inside)) == set(best)


def test_dominated_and_repeated_cubes_are_left_out():
    points = np.array([[0.1, 0.1], [0.2, 0.5], [0.2, 0.4], [0.4, 0.1], [0.2, 0.5]])

    assert (
        format_expression(cubes_around(AXES[:2], points))
        == "(a <= 0.2 and b <= 0.5) or (a <= 0.4 and b <= 0.1)"
    )


def test_a_result_that_needs_too_many_cubes_is_refused():
    line = np.linspace(0, 1, 4000)

    with pytest.raises(InvalidArgumentError, match="fewer hits"):
        cubes_around(AXES, np.stack([line, 1 - line, line], axis=1))
