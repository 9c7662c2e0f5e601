import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import vizir
from vizir.plugin import NotApplicableError, Picture
from vizir_classic.contour_profile import ContourProfile, contour_profile

_SPOKES = np.exp(2j * np.pi * np.arange(10) / 10)
LOGOS = {
    "arrow": [-1 - 0.2j, 0.2 - 0.2j, 0.2 - 0.6j, 1, 0.2 + 0.6j, 0.2 + 0.2j, -1 + 0.2j],
    "ell": [-0.5 - 0.8j, -0.1 - 0.8j, -0.1 + 0.4j, 0.6 + 0.4j, 0.6 + 0.8j, -0.5 + 0.8j],
    "bolt": [0.4 - 1j, 0.1 - 0.2j, 0.6 - 0.2j, -0.4 + 1j, -0.1 + 0.1j, -0.6 + 0.1j],
    "star": _SPOKES * np.resize([1, 0.4], 10),
    "square": [1, 1j, -1, -1j],
}
DARK, LIGHT = (20, 30, 90), (250, 245, 230)


def logo(name, degrees=0, size=90, centre=128 + 128j, mirror=False, ink=DARK, paper=LIGHT):
    corners = np.conj(LOGOS[name]) if mirror else np.array(LOGOS[name])
    corners = corners * size * np.exp(1j * np.radians(degrees)) + centre
    canvas = np.full((256, 256, 3), paper, np.uint8)
    return cv2.fillPoly(canvas, [np.c_[corners.real, corners.imag].round().astype(np.int32)], ink)


def apart(a, b, closing=0):
    return vizir.distance(*(vizir.describe(pixels, "contour-profile", closing=closing) for pixels in (a, b)))


@given(st.sampled_from(list(LOGOS)), st.integers(0, 359), st.integers(50, 100), st.booleans())
def test_a_moved_turned_sized_or_mirrored_logo_is_nearest_to_itself(name, degrees, size, mirror):
    changed = logo(name, degrees, size, 120 + 135j, mirror)
    for closing in (0, 8):
        others = [apart(changed, logo(other), closing) for other in LOGOS if other != name]
        assert apart(changed, logo(name), closing) < 0.6 * min(others)


def test_a_disc_has_flat_curves():
    disc = np.hypot(*np.ogrid[-150:151, -150:151]) < 140
    assert np.abs(contour_profile(disc).astype(int) - 32).max() <= 4


def test_closing_ignores_a_crack():
    cracked = cv2.line(logo("square"), (128, 128), (200, 200), LIGHT, 5)
    assert apart(cracked, logo("square"), closing=8) < apart(cracked, logo("square")) / 3


def test_holes_and_specks_are_ignored():
    marked = cv2.circle(cv2.circle(logo("star"), (128, 128), 15, LIGHT, -1), (20, 20), 4, DARK, -1)
    assert apart(marked, logo("star")) == 0


@pytest.mark.parametrize("closing", [0, 8, 24])
@given(height=st.integers(1, 80), width=st.integers(1, 80), share=st.sampled_from([0, 0.02, 0.5, 1]))
@example(height=1, width=1, share=1)
@example(height=1, width=5000, share=1)
@example(height=50_000, width=1, share=0)
def test_any_mask_gives_a_row_in_range(closing, height, width, share):
    mask = np.random.default_rng(height).random((height, width)) < share
    mask[0, 0] = mask[-1, -1] = True
    descriptor = ContourProfile(closing=closing)
    values = descriptor.extract(Picture.of_mask(mask))
    assert (values.shape, values.dtype) == ((descriptor.length,), np.uint8)
    assert values.max() <= 63
    assert np.ravel(list(descriptor.to_dict(values).values())).tolist() == values.tolist()


def test_an_empty_mask_has_no_profile():
    with pytest.raises(NotApplicableError):
        contour_profile(np.zeros((9, 9), bool))


def test_importing_it_loads_no_heavy_library():
    script = "import sys, vizir_classic.contour_profile; print({'numba', 'cv2'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("rerank", [False, True])
def test_the_shape_scheme_finds_a_logo_in_either_polarity(library, tmp_path, rerank):
    folder = tmp_path / "logos"
    folder.mkdir()
    for name in LOGOS:
        cv2.imwrite(str(folder / f"{name}-dark.png"), logo(name, 40, 60))
        cv2.imwrite(str(folder / f"{name}-light.png"), logo(name, 200, mirror=True, ink=LIGHT, paper=DARK))
    library.index(folder, descriptors="shape")
    for name in LOGOS:
        hits = library.search(logo(name, ink=(200, 0, 0)), k=2, descriptors="shape", rerank=rerank)
        assert {str(hit.path) for hit in hits} == {str(path) for path in folder.glob(f"{name}-*")}
