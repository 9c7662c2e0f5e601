import operator
from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vizir import InvalidArgumentError
from vizir.search.logic import (
    And,
    Axis,
    Not,
    Or,
    Within,
    axes_in,
    by,
    check_expression,
    compile_expression,
    condition_from,
    format_expression,
)
from vizir.search.logic.expression import MOST_CONDITIONS, MOST_LEVELS
from vizir.search.plan import AllOf, Interval

GROUPS = {
    Axis("a"): [0],
    Axis("not-b(bins=32)", (1,)): [1],
    Axis("order", (0, 2), "minkowski(p=3)"): [2, 3, 0],
}
EDGES = np.array([0, 0.1, 0.3, 1], np.float32)
# Every edge, and its neighbours on both sides.
ROWS = np.random.default_rng(0).choice(
    np.concatenate([EDGES, np.nextafter(EDGES, np.float32(0)), np.nextafter(EDGES, np.float32(1))]), (3000, 4)
)
bounds = st.sampled_from([0, 0.1, 0.3, 1]) | st.floats(0, 1)
conditions = st.builds(
    lambda axis, *ends: Within(axis, *sorted(ends)), st.sampled_from(list(GROUPS)), bounds, bounds
)
expressions = st.recursive(
    conditions,
    lambda inner: (
        st.builds(Not, inner)
        | st.builds(
            lambda kind, parts: kind(tuple(parts)), st.sampled_from([And, Or]), st.lists(inner, max_size=3)
        )
    ),
    max_leaves=10,
)


def read(given):
    return condition_from(given, ["a.jpg", "my b.jpg", "or.png"].index)


def holds(node):
    if isinstance(node, Within):
        nearest = ROWS[:, GROUPS[node.axis]].min(axis=1)
        return (np.float32(node.low) <= nearest) & (nearest <= np.float32(node.high))
    if isinstance(node, Not):
        return ~holds(node.part)
    return combined(isinstance(node, And), map(holds, node.parts))


def passes(node):
    if isinstance(node, Interval):
        column = ROWS[:, node.dimension]
        return (np.float32(node.low) <= column) & (column <= np.float32(node.high))
    return combined(isinstance(node, AllOf), map(passes, node.parts))


def combined(every, masks):
    return reduce(operator.and_ if every else operator.or_, masks, np.full(len(ROWS), every))


def as_float32(node):
    if isinstance(node, Within):
        return Within(node.axis, float(np.float32(node.low)), float(np.float32(node.high)))
    if isinstance(node, Not):
        return Not(as_float32(node.part))
    return (
        as_float32(node.parts[0]) if len(node.parts) == 1 else type(node)(tuple(map(as_float32, node.parts)))
    )


@settings(max_examples=150)
@given(expressions)
def test_text_round_trips_and_compiled_conditions_agree_with_numpy(expression):
    assert as_float32(read(format_expression(expression))) == as_float32(expression)
    assert np.array_equal(passes(compile_expression(expression, GROUPS.get)), holds(expression))


@pytest.mark.parametrize("edge", [0, 0.1, 1])
@pytest.mark.parametrize(
    ("sign", "compare"), {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}.items()
)
def test_comparisons_are_exact_from_either_side(sign, compare, edge):
    column, exact = ROWS[:, 0], np.float32(edge)

    for written in (f"a{sign}{edge}", compare(by("a"), edge)):
        assert np.array_equal(holds(read(written)), compare(column, exact))
    for written in (f"{edge} {sign} a", compare(exact, by("a"))):
        assert np.array_equal(holds(read(written)), compare(exact, column))


def test_strict_chains_leave_out_their_ends():
    inside = (ROWS[:, 0] > EDGES[1]) & (ROWS[:, 0] < EDGES[2])

    assert np.array_equal(holds(read("0.1 < a < 0.3")), inside)
    assert read("0.3 > a ≥ .1") == read("0.1 <= a < 3e-1")


def test_text_and_python_say_the_same():
    text = (
        "Color_Layout <= 0.2 OR NOT(0.1 <= e to 'my b.jpg', or.png <= 0.3) "
        "and c( bins = 32 ) To #2 bY euclidean > 0.5"
    )
    python = (by("color-layout") <= 0.2) | ~by("e", to=["my b.jpg", "or.png"]).between(0.1, 0.3) & (
        by("c(bins=32)", to=1, measure="euclidean") > 0.5
    )

    assert read(text) == read(python)
    assert axes_in(read(text)) == [
        Axis("color-layout"),
        Axis("e", (1, 2)),
        Axis("c(bins=32)", (1,), "euclidean"),
    ]


def test_each_named_example_is_added_once():
    pixels, added = np.zeros((4, 4, 3), np.uint8), []

    expression = condition_from(
        (by("a", to=pixels) < 0.1) | (by("b", to=[pixels, "b.jpg", np.int64(0)]) < 0.1),
        lambda example: added.append(example) or len(added),
    )

    assert [axis.to for axis in axes_in(expression)] == [(1,), (1, 2, 0)]
    assert len(added) == 2


@pytest.mark.parametrize(
    "marked",
    [
        "^",
        "a ^= 0.2",
        "a <= ^20",
        "a <= ^-1",
        "a <= 0.2 ^b <= 0.1",
        "(a <= 0.2^",
        "a <= 0.2^)",
        "a < 0.2 and ^or b < 1",
        'a to ^"b.jpg < 0.2',
        "a to ^#0 < 0.2",
        "0.1 < a ^> 0.3",
        "^0.3 < a < 0.3",
        "^a(32) < 0.2",
        "a by ^< 0.2",
        "a < 0.1\nor " * 30 + "^?" + " or a < 1" * 30,
    ],
)
def test_a_syntax_error_points_at_its_place(marked):
    before, after = marked.split("^")

    with pytest.raises(InvalidArgumentError, match=f"character {len(before) + 1}\\.") as caught:
        read(before + after)

    _, line, caret = str(caught.value).split("\n")
    assert line[caret.index("^") :][:5] == after[:5]


@given(
    st.lists(
        st.sampled_from(["a", "(", ")", " not ", " or ", "<", "=", "0.5", "1", " to ", "#1", "'", ",", " "])
    )
)
def test_any_text_is_read_or_refused(pieces):
    try:
        outcome = condition_from("".join(pieces), lambda _: 0)
    except InvalidArgumentError as error:
        outcome = str(error)

    assert outcome.endswith("^") if isinstance(outcome, str) else axes_in(outcome)


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        (lambda: (by("a") < 0.1) and (by("b") < 0.1), "Write &"),
        (lambda: 0.1 <= by("a") <= 0.3, "between"),
        (lambda: by("a") < 0.1 & by("b") < 0.2, "brackets"),
        (lambda: ~by("a") < 0.1, "brackets"),
        (lambda: by("a") < float("nan"), "from 0 to 1"),
        (lambda: by("a").between(0.3, 0.1), "lower bound first"),
        (lambda: read(by("a")), "Compare"),
        (lambda: read(by("a") == 0.1), "type bool"),
        (lambda: check_expression(Within(Axis("a", (2,))), 2), "#3"),
        (lambda: check_expression(Within(Axis("a"), 0, float("nan")), 1), "from 0 to 1"),
    ],
)
def test_slips_get_advice(slip, advice):
    with pytest.raises(InvalidArgumentError, match=advice):
        slip()


def nested(levels):
    leaf = Within(Axis("a"), 0, 0.5)
    return reduce(
        lambda inner, n: (Not(inner), And((leaf, inner)), Or((inner, leaf)))[n % 3], range(levels), leaf
    )


def test_the_largest_expressions_round_trip():
    widest = read(reduce(operator.or_, [by("a") <= 0.5] * MOST_CONDITIONS))

    for expression in (nested(MOST_LEVELS), widest):
        assert read(format_expression(expression)) == expression


@pytest.mark.parametrize(
    "make",
    [
        lambda: "(" * 5000 + "a < 1" + ")" * 5000,
        lambda: "not " * 5000 + "a < 1",
        lambda: "true or " * MOST_CONDITIONS + "true",
        lambda: " " * 1_000_000 + "true",
        lambda: nested(MOST_LEVELS + 1),
        lambda: nested(5000),
        lambda: reduce(lambda inner, _: And((inner, inner)), range(30), Or(())),
        lambda: reduce(lambda inner, _: inner & inner, range(60), by("a") < 1),
        lambda: reduce(lambda inner, _: ~inner & (by("a") < 1), range(5000), by("a") < 1),
    ],
)
def test_limits_hold_for_every_form(make):
    with pytest.raises(InvalidArgumentError, match="at most"):
        read(make())


def test_large_groups_count_towards_a_limit():
    with pytest.raises(InvalidArgumentError, match="comparisons"):
        compile_expression(Or((Within(Axis("a")),) * 101), lambda _: list(range(1000)))
