import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.support.pictures import pixels
from vizir.descriptors.catalogue import find_descriptor
from vizir.evaluation.advice.looks import is_silhouette, monochrome_share, sees_color
from vizir.measures.catalogue import bind_measure

COLORED = [
    "color-layout",
    "color-structure",
    "scalable-color",
    "dominant-color",
    "nine-colors",
    "grid-layout",
]
BLIND = ["edge-histogram", "brightness-histogram", "local-binary-pattern", "region-shape", "camera-motion"]


def tinted(seed, tint=(1, 1, 1)):
    return (pixels(seed).mean(axis=2, keepdims=True) * tint).astype(np.uint8)


def polygon(seed, color="black", background="white"):
    picture = Image.new("RGB", (96, 96), background)
    turns = np.linspace(0, 2 * np.pi, 7, endpoint=False)
    corners = 48 + np.random.default_rng(seed).uniform(15, 45, 7) * [np.cos(turns), np.sin(turns)]
    ImageDraw.Draw(picture).polygon(corners.T.ravel().tolist(), fill=color)
    return picture


def warned(library):
    return {caution.about: caution.descriptors for caution in library.advise().warnings}


@pytest.mark.parametrize("name", COLORED + BLIND)
def test_a_descriptor_is_asked_whether_it_sees_color(name):
    assert sees_color(bind_measure(find_descriptor(name), None)) == (name in COLORED)


def test_one_tint_is_monochrome_and_a_tint_for_each_picture_is_not():
    assert monochrome_share([tinted(seed) for seed in range(10)]) == 1
    assert monochrome_share([tinted(seed, (1, 0.8, 0.55)) for seed in range(10)]) == 1
    assert monochrome_share([tinted(seed, np.roll((1, 0.5, 0.2), seed)) for seed in range(9)]) < 0.5
    assert monochrome_share([*map(tinted, range(6)), *map(pixels, range(4))]) == 0.6


def test_silhouettes_are_told_from_print_photographs_and_blanks():
    assert is_silhouette(np.array(polygon(0)))
    assert is_silhouette(np.array(polygon(1, "yellow", "navy")))
    page = Image.new("RGB", (200, 100), "white")
    ImageDraw.Draw(page).multiline_text((5, 5), "A page of print has many pieces\n" * 6, fill="black")
    assert not any(map(is_silhouette, [np.array(page), pixels(0), np.zeros((1, 1, 3), np.uint8)]))


def test_color_pictures_get_no_warning_about_their_looks(library, photos):
    library.index(photos, workers=1)
    assert not warned(library).keys() & {"monochrome", "silhouettes"}


def test_black_silhouettes_get_both_warnings_until_shape_is_indexed(library, tmp_path):
    (folder := tmp_path / "shapes").mkdir()
    for seed in range(8):
        polygon(seed).save(folder / f"{seed}.png")
    library.index(folder, workers=1)
    assert set(warned(library)["monochrome"]) == set(COLORED[:4])
    assert "contour-profile" in warned(library)["silhouettes"]
    library.index(folder, "shape", workers=1)
    assert "silhouettes" not in warned(library)
