"""Every door counts, samples and reads originals alike."""

import numpy as np
import pytest
from PIL import Image

import vizir
from vizir.library.interface.browsing import PIECE

QUICK = ["color-layout"]


@pytest.fixture
def both(fresh_pair):
    with fresh_pair() as pair:
        yield pair


def test_counts_samples_and_pages_follow_writes(both, photos):
    assert (both.count(), both.sample(3, seed=0)) == (0, [])
    both.index(photos, QUICK)
    everything, tagged = both.items(), {"tag": "some"}
    assert (both.count(), both.count(tagged)) == (12, 0)

    both.tag(everything[:5], "some")

    assert both.count(tagged) == 5
    assert [item.id for item in both.items(tagged, 3, 9)] == [item.id for item in everything[3:5]]
    assert {item.id for item in both.sample(10**30, tagged, seed=1)} == {item.id for item in everything[:5]}
    assert both.sample(4, seed=1) != both.sample(4, seed=2)
    assert len({both.door.sample(1)[0].id for _ in range(30)}) > 1
    assert both.same_error(lambda library: library.sample(-1)) is vizir.InvalidArgumentError


def test_an_original_is_read_by_range(both, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (900, 900, 3), np.uint8)
    Image.fromarray(noise).save(file := tmp_path / "noise.bmp")
    both.index(file, QUICK)
    content = file.read_bytes()

    for start, stop in [(0, None), (7, PIECE + 7), (PIECE - 1, 10**30), (9, 3), (10**30, None)]:
        pieces = list(both.door.read_original(file, start, stop))

        assert b"".join(pieces) == content[start:stop]
        assert all(len(piece) <= PIECE for piece in pieces)


def test_a_description_has_no_original(both):
    both.add_descriptions(["row"], {"edge-histogram": [[1] * 80]})

    assert both.same_error(lambda library: library.read_original("row")) is vizir.NotFoundError
