import numpy as np
import pytest

from vizir_classic.local_binary_pattern import LocalBinaryPattern, local_binary_pattern

NOISE = np.random.default_rng(0).integers(0, 100, (40, 52), np.uint8)


def filled(grey):
    parts = LocalBinaryPattern().to_dict(local_binary_pattern(grey))
    return {name: {bin: value for bin, value in enumerate(part) if value} for name, part in parts.items()}


def test_a_blank_picture_has_no_brighter_neighbours():
    assert list(filled(np.full((20, 30), 90, np.uint8)).values()) == [{0: 255}] * 5


def test_a_ramp_has_one_arc_of_three_that_turns_with_it():
    ramp = np.tile(np.arange(0, 240, 8, dtype=np.uint8), (30, 1))
    # Six neighbours differ by 8, which is 6 on average: the second contrast, and the fourth magnitude.
    rest = {"contrast": {3 * 4 + 1: 255}, "magnitude": {3 * 5 + 3: 255}}
    assert filled(ramp) == {"fine": {12: 255}, "medium": {12: 255}, "coarse": {12: 255}, **rest}
    assert filled(ramp.T) == {"fine": {10: 255}, "medium": {10: 255}, "coarse": {10: 255}, **rest}


def test_a_fine_chequerboard_shows_at_the_first_scale_only():
    found = filled((np.indices((32, 32)).sum(axis=0) % 2 * 200).astype(np.uint8))
    assert (found["fine"], found["medium"]) == ({0: 180, 30: 180}, {0: 255})


def test_shapes_and_contrasts_follow_their_definition():
    ring = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)]
    gaps = np.array([(np.roll(NOISE, step, (0, 1)).astype(int) - NOISE)[1:-1, 1:-1] for step in ring])
    brighter = gaps > 0
    shapes = np.where((brighter != np.roll(brighter, 1, 0)).sum(axis=0) <= 2, brighter.sum(axis=0), 9)
    bins = 4 * shapes + np.digitize(abs(gaps).mean(axis=0), [4, 14, 34])
    expected = np.rint(255 * np.sqrt(np.bincount(bins.ravel(), minlength=40) / bins.size))
    assert LocalBinaryPattern().to_dict(local_binary_pattern(NOISE))["contrast"] == expected.tolist()


@pytest.mark.parametrize("changed", [NOISE + 120, np.rot90(NOISE, 2)], ids=["brighter", "half turn"])
def test_what_it_ignores(changed):
    assert local_binary_pattern(changed).tolist() == local_binary_pattern(NOISE).tolist()
