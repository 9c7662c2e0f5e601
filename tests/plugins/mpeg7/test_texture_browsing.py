import json

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import vizir
from vizir_mpeg7.texture_browsing import TextureBrowsing
from vizir_mpeg7.texture_browsing.descriptor import interval_form


def stripes(degrees, shape=(160, 160), period=10):
    y, x = np.indices(shape)
    along = y * np.cos(np.radians(degrees)) + x * np.sin(np.radians(degrees))
    return np.where(np.sin(2 * np.pi * (along + 0.25) / period) > 0, 220, 30).astype(np.uint8)


def test_values_and_distances_are_the_references(shared_data):
    folder = shared_data / "mpeg7-reference"
    record = json.loads((folder / "texture_browsing.json").read_text())
    variant = record["variants"]["default"]
    for name, expected in variant["values"].items():
        found = vizir.describe(
            folder / "images" / name, "texture-browsing", **variant["parameters"]
        ).to_dict()
        if name not in record["unreliable"]:
            assert found == expected, name
        elif "solid" not in name:
            assert found["directions"] == expected["directions"], name

    distances = json.loads((folder / "distances/texture_browsing.json").read_text())["variants"]["default"]
    rows = (np.hstack(list(variant["values"][name].values())) for name in distances["images"])
    described = [vizir.Description(TextureBrowsing(), row.astype(np.uint8)) for row in rows]
    found = [[vizir.distance(a, b) for b in described] for a in described]
    np.testing.assert_allclose(found, distances["matrix"], rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("shape", [(160, 160), (120, 300), (300, 120)])
@pytest.mark.parametrize("step", range(6))
def test_stripes_give_their_direction(step, shape):
    assert vizir.describe(stripes(30 * step, shape), "texture-browsing").values[1] == step + 1


@pytest.mark.parametrize("shape", [(256, 256), (256, 400), (400, 256)])
def test_a_chequerboard_is_regular_and_noise_is_not(shape):
    board = ((np.indices(shape) // 16).sum(axis=0) % 2 * 255).astype(np.uint8)
    noise = np.random.default_rng(1).integers(0, 256, shape, np.uint8)
    assert vizir.describe(board, "texture-browsing").values[0] >= 3
    assert vizir.describe(noise, "texture-browsing").values[0] == 1


def test_a_flat_picture_has_no_direction():
    assert vizir.describe(np.full((50, 70), 99, np.uint8), "texture-browsing").values.tolist() == [
        1,
        0,
        0,
        1,
        1,
    ]


@settings(max_examples=20)
@given(height=st.integers(1, 60), width=st.integers(1, 60))
@example(height=1, width=1)
@example(height=2, width=2)
@example(height=100_000, width=3)
def test_any_size_gives_valid_values(height, width):
    grey = np.random.default_rng(height).integers(0, 256, (height, width), np.uint8)
    found = vizir.describe(grey, "texture-browsing").to_dict()
    assert {found["regularity"], *found["scales"]} <= {1, 2, 3, 4}


def test_the_interval_form_puts_scales_at_their_directions():
    assert interval_form(np.array([3, 4, 1, 2, 4])).tolist() == [2, 0, 4, 0, 0, 2, 0, 0]
    assert interval_form(np.array([1, 0, 0, 2, 4])).tolist() == [0, 2, 0, 0, 0, 0, 0, 0]
    a, b = (vizir.describe(stripes(angle), "texture-browsing", form="interval") for angle in (0, 60))
    assert vizir.distance(a, b) == vizir.distance(a, b, "city-block") > 0


def test_the_base_layer_keeps_the_first_direction_and_scale():
    full, base = (vizir.describe(stripes(60), "texture-browsing", layer=layer) for layer in ("full", "base"))
    assert base.to_dict() == {"regularity": full.values[0], "directions": [3], "scales": [full.values[3]]}
    other = vizir.Description(base.descriptor, base.values + np.array([1, 2, 0], np.uint8))
    assert vizir.distance(base, other) == pytest.approx(0.8)
    with pytest.raises(vizir.InvalidArgumentError, match="no base layer"):
        vizir.describe(stripes(0), "texture-browsing", layer="base", form="interval")
