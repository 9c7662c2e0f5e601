import hashlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vizir
from tests.support.scenes import ANGLED, scene, view_of
from vizir_classic.objects import Object
from vizir_classic.objects.codebook import FILE, shipped_codebook
from vizir_classic.objects.keypoints import Keypoints
from vizir_classic.objects.pairing import _FARTHEST, _RATIO, _mutual_nearest
from vizir_classic.objects.training import learn_codebook


def verify(example, *candidates):
    example, *candidates = (vizir.describe(rgb, "object") for rgb in (example, *candidates))
    return Object().verify(example, candidates)


def test_an_angled_view_is_outlined_and_unrelated_pictures_are_not():
    match, *others = verify(scene(0), view_of(scene(0)), *map(scene, range(1, 9)))
    assert match.strength > 0.6
    np.testing.assert_allclose(match.outline, ANGLED, atol=0.01)
    assert not any(other and other.outline for other in others)


@settings(max_examples=8)
@given(st.integers(0, 190), st.integers(0, 140), st.integers(0, 3))
def test_a_turned_crop_is_outlined_in_the_whole(left, top, turns):
    whole = scene(3)
    (match,) = verify(np.rot90(whole[top : top + 100, left : left + 130], turns), whole)
    corners = (np.array([(0, 0), (130, 0), (130, 100), (0, 100)]) + np.array([left, top])) / (320, 240)
    np.testing.assert_allclose(match.outline, np.roll(corners, -turns, axis=0), atol=0.015)


def test_the_whole_reaches_beyond_its_crop():
    (match,) = verify(scene(3), scene(3)[60:180, 80:240])
    np.testing.assert_allclose(match.outline, [(-0.5, -0.5), (1.5, -0.5), (1.5, 1.5), (-0.5, 1.5)], atol=0.05)


def test_a_large_picture_is_described_at_the_working_size():
    whole = scene(4, (1200, 900))
    (match,) = verify(whole[300:750, 600:], whole)
    np.testing.assert_allclose(match.outline[0], (0.5, 1 / 3), atol=0.01)


def test_shuffled_tiles_give_no_outline_of_the_whole():
    tiles = scene(0).reshape(20, 12, 20, 16, 3).swapaxes(1, 2).reshape(400, 12, 16, 3)
    shuffled = np.random.default_rng(0).permutation(tiles).reshape(20, 20, 12, 16, 3).swapaxes(1, 2)
    (match,) = verify(scene(0), shuffled.reshape(240, 320, 3))
    assert not (match and match.outline)


def test_two_views_with_nothing_in_common_meet_through_a_third():
    cover = scene(0)
    # The example shows only the edges, and the candidate only the middle.
    edges, middle = cover.copy(), cover[70:170, 100:220]
    edges[60:180, 90:230] = 128
    assert verify(edges, middle) == [None]
    match, _ = verify(edges, middle, view_of(cover))
    np.testing.assert_allclose(match.outline[0], (-100 / 120, -0.7), atol=0.1)


def test_what_lies_beside_the_object_in_a_match_is_not_sought():
    left, right = scene(0, (200, 200)), scene(1, (200, 200))
    both, other = verify(left, np.hstack([left[20:150], right[20:150]]), right)
    assert both.outline
    assert other is None


def test_the_row_alone_is_nearest_for_a_view():
    example, *rows = (
        vizir.describe(rgb, "object").values.astype(float)
        for rgb in (scene(0), view_of(scene(0)), *map(scene, range(1, 6)))
    )
    assert np.linalg.norm(rows - example, axis=1).argmin() == 0


@pytest.mark.parametrize("shape", [(200, 300), (1, 1), (1, 4000)])
def test_blank_pictures_are_not_applicable(shape):
    with pytest.raises(vizir.NotApplicableError, match="too little detail"):
        vizir.describe(np.full(shape, 90, np.uint8), "object")


@given(st.integers(0, 2**32 - 1), st.integers(1, 70), st.integers(2, 70))
def test_pairs_are_the_distinct_mutual_nearest(seed, ours, theirs):
    random = np.random.default_rng(seed)
    one, other = (random.random((count, 128)) < 0.17 for count in (ours, theirs))
    bits = (one[:, None] != other).sum(axis=2)
    first, second = np.sort(bits)[:, :2].T
    is_mutual = bits.argmin(axis=0)[bits.argmin(axis=1)] == np.arange(ours)
    kept = np.flatnonzero(is_mutual & (first <= _FARTHEST) & (first < _RATIO * second))
    found = _mutual_nearest(*(np.packbits(side, axis=1).view("<u4").T.copy() for side in (one, other)))
    np.testing.assert_array_equal(found, (kept, bits.argmin(axis=1)[kept]))


def test_a_payload_is_bounded_and_reads_back():
    payload = vizir.describe(scene(0, (512, 512)), "object").payload
    assert len(payload) == 4 + 512 * 24
    assert Keypoints.from_bytes(payload).to_bytes() == payload


def test_another_codebook_needs_another_version():
    assert (Object.version, hashlib.sha256(FILE.read_bytes()).hexdigest()[:12]) == (1, "a024f0d07e00")


def test_learning_is_seeded_and_gives_a_codebook_like_the_shipped_one():
    first, again = learn_codebook(14), learn_codebook(14)
    for learnt, repeated, shipped in zip(first, again, shipped_codebook(), strict=True):
        np.testing.assert_array_equal(learnt, repeated)
        assert learnt.shape == shipped.shape


def test_a_match_far_down_the_candidates_is_found():
    example, other, view = (vizir.describe(rgb, "object") for rgb in (scene(0), scene(1), view_of(scene(0))))
    *others, match = Object().verify(example, [other] * 100 + [view])
    assert not any(others)
    np.testing.assert_allclose(match.outline, ANGLED, atol=0.01)
