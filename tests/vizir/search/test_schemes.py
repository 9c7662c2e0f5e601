import pytest

import vizir
from tests.support.rows import fill
from vizir.search.schemes import Scheme, flatten


def test_weights_multiply_through_nested_schemes():
    saved = {"inner": Scheme({"color-layout": 3, "edge-histogram": 1}, {"color-layout": "city-block"})}

    members = flatten(Scheme({"inner": 1, "Edge_Histogram": 1, "color-structure": 0}), saved)

    assert [(m.descriptor.name, m.weight, m.measure) for m in members] == [
        ("color-layout", 0.375, "city-block"),
        ("edge-histogram", 0.625, None),
    ]


def test_a_scheme_that_holds_itself_is_refused():
    with pytest.raises(vizir.InvalidArgumentError, match="a → b → a"):
        flatten(Scheme({"a": 1}), {"a": Scheme({"b": 1}), "b": Scheme({"a": 1})})


def test_the_default_is_what_the_library_has_with_its_parameters(library):
    fill(library, ["color-structure(bins=32)", "edge-histogram"], 3)

    assert list(library.search("0")[0].parts) == ["color-structure(bins=32)", "edge-histogram"]
    assert list(library.search("0", descriptors="color-structure")[0].parts) == ["color-structure(bins=32)"]


def test_the_default_index_serves_the_color_and_texture_schemes():
    default, color, texture = (
        {member.descriptor for member in flatten(Scheme({name: 1}), {})}
        for name in ("default", "color", "texture")
    )
    assert color | texture < default


def test_a_built_in_scheme_makes_do_with_what_the_library_has(library):
    fill(library, ["homogeneous-texture", "edge-histogram"], 3)

    assert list(library.search("0", descriptors="texture")[0].parts) == ["homogeneous-texture"]
    with pytest.raises(vizir.InvalidArgumentError, match="Index with it first"):
        library.search("0", descriptors="shape")
