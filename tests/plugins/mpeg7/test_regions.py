import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vizir
from tests.support.command import vizir_json
from tests.support.pictures import pixels
from vizir.descriptors.catalogue import find_descriptor, identity
from vizir.plugin import Calibration, NotApplicableError

GRID = "grid-layout(of='color-structure(bins=32)')"
NESTED = "region-locator(of=grid-layout(of=homogeneous-texture(layer=base), rows=1), left=0.25)"
DISC = np.hypot(*(np.indices((64, 96)) - np.array([30, 50])[:, None, None])) < 25


def quarters(rgb):
    return [cell for half in np.split(rgb, 2) for cell in np.split(half, 2, axis=1)]


@pytest.mark.parametrize(
    ("inner", "measure"),
    [
        ("color-layout", "mpeg7-xm"),
        ("scalable-color", None),
        ("dominant-color", None),
        ("texture-browsing(form=interval)", None),
        ("test-mean", None),
        ("test-layered", None),
    ],
)
def test_a_grid_is_the_inner_descriptor_cell_by_cell(inner, measure):
    a, b = (vizir.describe(pixels(seed), "grid-layout", of=inner) for seed in (1, 2))
    cells = [[vizir.describe(cell, inner) for cell in quarters(pixels(seed))] for seed in (1, 2)]
    assert a.to_dict() == {"rows": 2, "columns": 2, "cells": [cell.to_dict() for cell in cells[0]]}
    expected = np.mean([vizir.distance(x, y, measure) for x, y in zip(*cells, strict=True)])
    assert vizir.distance(a, b, measure) == pytest.approx(expected, rel=1e-4)
    assert vizir.distance(a, a, measure) == 0


def test_a_measure_keeps_its_parameters_and_each_cell_its_statistics():
    from vizir.measures.bound import BoundMeasure
    from vizir.measures.catalogue import find_measure
    from vizir_mpeg7.regions.cellwise import cellwise

    grid = find_descriptor(GRID)
    rows = np.random.default_rng(0).integers(0, np.arange(128) + 100, (50, 128), np.uint8)
    for spelling in ("standardised-euclidean", "minkowski"):
        measure = find_measure(grid.inner, spelling)
        assert cellwise(measure).label == measure.label
        expected = [
            BoundMeasure(measure, grid.inner, Calibration.of(grid.inner, cell)).distances(cell[0], cell)
            for cell in np.split(rows, 4, axis=1)
        ]
        found = BoundMeasure(cellwise(measure), grid, Calibration.of(grid, rows)).distances(rows[0], rows)
        np.testing.assert_allclose(found, np.mean(expected, axis=0), rtol=1e-4, atol=1e-6)


def test_a_rectangle_is_a_crop_of_every_frame():
    frames, inner = [pixels(1), pixels(2)], "group-of-frames-color"
    found = vizir.describe(frames, "region-locator", of=inner, left=0.25, bottom=0.5)
    assert found.to_dict() == vizir.describe([rgb[:32, 24:] for rgb in frames], inner).to_dict()


@settings(max_examples=20)
@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 5), st.integers(1, 5))
def test_a_grid_fits_any_picture(height, width, rows, columns):
    rgb = np.full((height, width, 3), 90, np.uint8)
    found = vizir.describe(rgb, "grid-layout", of="scalable-color", rows=rows, columns=columns)
    assert found.to_dict()["cells"] == [vizir.describe(rgb, "scalable-color").to_dict()] * rows * columns


@pytest.mark.parametrize(
    "name",
    ["color-layout", "color-structure", "dominant-color", "edge-histogram", "test-layered", GRID, NESTED],
)
def test_pixels_off_the_mask_have_no_effect(name):
    changed = np.where(DISC[..., None], pixels(1), pixels(2))
    a, b, other = (vizir.describe(rgb, name, mask=DISC) for rgb in (pixels(1), changed, pixels(2)))
    assert a.to_dict() == b.to_dict() != other.to_dict()


@pytest.mark.parametrize("name", ["color-structure", "scalable-color", "dominant-color"])
def test_a_rectangular_mask_is_a_crop(name):
    mask = np.zeros((64, 96), bool)
    mask[5:40, 20:25] = True
    expected = vizir.describe(pixels(1)[5:40, 20:25], name)
    assert vizir.describe(pixels(1), name, mask=mask).to_dict() == expected.to_dict()


def test_colour_descriptors_do_not_count_the_fill():
    rgb, mask = np.zeros((40, 100, 3), np.uint8), np.zeros((40, 100), bool)
    rgb[:, :10], rgb[:, -10:] = (200, 10, 20), (10, 20, 200)
    mask[:, :10] = mask[:, -10:] = True
    for name in ("scalable-color", "group-of-frames-color"):
        expected = vizir.describe(rgb[:, mask[0]], name)
        assert vizir.describe([rgb, rgb], name, mask=mask).to_dict() == expected.to_dict()
    for name in ("dominant-color", "group-of-frames-dominant-color"):
        colors = vizir.describe([rgb, rgb], name, mask=mask).to_dict()["colors"]
        assert [color["percentage"] for color in colors] == [15, 15]
    values = vizir.describe(rgb, "color-structure", mask=mask).values
    assert values[values > 0].tolist() == [153, 153]  # Each is in half of the windows.


def test_a_region_takes_its_mask_from_alpha_and_its_edges_from_the_whole_picture():
    rgba = np.dstack([pixels(1), DISC * np.uint8(255)])
    expected = vizir.describe(pixels(1), "dominant-color", mask=DISC & (np.arange(96) >= 48)).to_dict()
    assert (
        vizir.describe(rgba, "region-locator(of=dominant-color, left=0.5, masked=true)").to_dict() == expected
    )
    assert (
        vizir.describe(pixels(1), "region-locator(of=dominant-color, left=0.5)", mask=DISC).to_dict()
        == expected
    )


def test_bad_masks_are_refused():
    for mask in (DISC.T, DISC.astype(np.uint8), "alpha"):
        with pytest.raises(vizir.InvalidArgumentError, match="boolean array"):
            vizir.describe(pixels(1), "color-layout", mask=mask)
    with pytest.raises(NotApplicableError, match="no pixel"):
        vizir.describe(pixels(1), "color-layout", mask=DISC & False)


def test_the_inner_identity_is_part_of_the_outer():
    outer = find_descriptor("grid-layout(of=Color-Structure(bins=64))")
    assert outer == find_descriptor("grid-layout")
    assert identity(find_descriptor("color-structure")) in identity(outer)


@pytest.mark.parametrize(
    ("spelling", "message"),
    [
        ("grid-layout(rows=0)", "1 to 16"),
        ("grid-layout(rows=16, columns=16)", "8192 numbers"),
        ("grid-layout(of=grid-layout(of=test-mean, rows=16, columns=16))", "256 cells"),
        ("grid-layout(of=nothing)", "no descriptor named"),
        ("region-locator(left=0.5, right=0.5)", "left < right"),
        ("region-locator(of=region-locator(of=region-locator(of=region-locator)))", "3 deep"),
        ("grid-layout(of=print(1) + 2)", "Cannot read"),
    ],
)
def test_limits(spelling, message):
    with pytest.raises(vizir.InvalidArgumentError, match=message):
        find_descriptor(spelling)


def test_they_are_indexed_and_searched(library, photos):
    example = photos / "03.png"
    assert library.index(photos, descriptors=[GRID, NESTED]).added == 12
    library.save_scheme("parts", {GRID: 2, NESTED: 1})
    assert library.search(example, descriptors="parts")[0].distance == 0
    query = vizir.describe(example, GRID)
    ranked = sorted(photos.iterdir(), key=lambda path: vizir.distance(query, vizir.describe(path, GRID)))
    assert [str(hit.path) for hit in library.search(example, descriptors=GRID)] == list(map(str, ranked))


def test_conditions_read_nested_spellings():
    from vizir.search.logic.parsing import parse_clause

    label = find_descriptor(NESTED).label
    assert "\\" in label
    for spelling in (NESTED, label):
        axis = parse_clause(f"({spelling} by mpeg7 <= 0.2)").draft.axis
        assert find_descriptor(axis.descriptor).label == label


def test_the_command_line_reads_nested_spellings(photos):
    label = find_descriptor(NESTED).label
    described = vizir_json("describe", photos / "01.png", "-d", f"{NESTED}=2,{GRID}", "-d", label)
    assert list(described) == [label, GRID]
