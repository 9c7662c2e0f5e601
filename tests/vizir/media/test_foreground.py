import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

import vizir
from vizir.media.still import open_still
from vizir.plugin import NotApplicableError, Picture, foreground


def coverage(box=(20, 15, 100, 70)):
    """An anti-aliased ellipse, from 0 to 1."""
    image = Image.new("L", (480, 360))
    ImageDraw.Draw(image).ellipse([4 * side for side in box], 255)
    return np.asarray(image.reduce(4)) / 255


def painted(cover, ink, paper):
    return np.rint(cover[..., None] * ink + (1 - cover[..., None]) * paper).astype(np.uint8)


@pytest.mark.parametrize("box", [(20, 15, 100, 70), (-30, 20, 60, 120), (-8, -8, 128, 98)])
@pytest.mark.parametrize("colours", [([0, 0, 0], [255, 255, 255]), ([200, 0, 0], [0, 200, 0])])
def test_either_colour_may_be_the_background(box, colours):
    cover = coverage(box)
    for ink, paper in (colours, colours[::-1]):
        found = foreground(Picture(painted(cover, ink, paper)))
        assert found[cover > 0.55].all()
        assert not found[cover < 0.45].any()


def test_jpeg_noise_is_not_part_of_the_shape():
    cover = coverage()
    Image.fromarray(painted(cover, [20, 20, 120], [240] * 3)).save(file := io.BytesIO(), "JPEG", quality=30)
    found = foreground(open_still(file.getvalue()).at(None))
    assert found[cover == 1].all()
    assert (found != (cover > 0.5)).sum() < 60


def test_a_pale_part_counts_beside_a_dark_one():
    rgb = np.full((40, 60, 3), 255, np.uint8)
    rgb[10:30, 10:30], rgb[10:30, 30:50] = 0, 190
    assert np.array_equal(foreground(Picture(rgb)), rgb[..., 0] < 255)


def test_alpha_decides_where_there_is_some():
    rgba = np.full((20, 20, 4), 255, np.uint8)
    rgba[5:9, 5:9, 3] = 0
    assert np.array_equal(foreground(open_still(rgba).at(None)), rgba[..., 3] > 0)


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (30, 40)])
def test_a_blank_picture_has_none(shape):
    noise = np.random.default_rng(0).integers(120, 130, (*shape, 3), np.uint8)
    for picture in (Picture(noise), Picture.of_mask(np.zeros(shape, bool))):
        with pytest.raises(NotApplicableError):
            foreground(picture)


def test_a_boolean_array_is_the_mask_at_any_size():
    frame = np.ones((80, 80), bool)
    frame[20:60, 20:60] = False
    assert np.array_equal(foreground(open_still(frame).at(None)), frame)
    assert np.array_equal(foreground(open_still(frame).at(40)), frame[::2, ::2])
    assert np.array_equal(open_still(frame).at(None).rgb, Picture.of_mask(frame).rgb)


def test_a_search_takes_a_boolean_array_as_the_mask(library, tmp_path):
    frame = np.ones((500, 500), bool)
    frame[100:400, 200:300] = False
    (folder := tmp_path / "shapes").mkdir()
    Image.fromarray(np.pad(frame, 20)).save(folder / "frame.png")
    Image.fromarray(frame).save(folder / "hole.png")
    library.index(folder, "region-shape")
    for example, name in [(frame, "frame.png"), (frame * np.uint8(255), "hole.png")]:
        assert library.search(example, 1, descriptors="region-shape")[0].path == str(folder / name)
    assert vizir.describe(np.ones((9, 9), bool), "region-shape").values.any()
