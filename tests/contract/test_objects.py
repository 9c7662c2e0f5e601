"""Objects are found and outlined alike through every door."""

import json

import numpy as np

import vizir
from tests.support.gateway import serving
from tests.support.scenes import ANGLED, save_scenes, scene

OPTIONS = {"descriptors": "object", "rerank": True}


def outlines(hits):
    return {hit.path.rsplit("/", 1)[1]: hit.outline for hit in hits if hit.outline}


def test_items_files_and_crops_are_outlined(fresh_pair, tmp_path):
    folder = save_scenes(tmp_path / "scenes")
    with fresh_pair() as pair:
        pair.index(folder, "object")
        for example in (pair.item(folder / "0.png"), folder / "0.png", scene(0)):
            found = outlines(pair.search(example, **OPTIONS))
            assert list(found) == ["0.png", "view.png"]
            np.testing.assert_allclose(found["view.png"], ANGLED, atol=0.01)
        for example in (pair.item(folder / "2.png"), folder / "2.png"):
            found = outlines(pair.search(example, crop=(160, 120, 320, 240), **OPTIONS))
            assert list(found) == ["2.png"]
            np.testing.assert_allclose(found["2.png"], [(0.5, 0.5), (1, 0.5), (1, 1), (0.5, 1)], atol=0.01)
        assert not outlines(pair.search(folder / "0.png", descriptors="object"))
        assert [descriptor.verifies for descriptor in pair.status().descriptors] == [True]
        blank = pair.same_error(lambda library: library.search(folder / "blank.png", **OPTIONS))
        assert blank is vizir.InvalidArgumentError


def test_outlines_come_over_http(library, tmp_path):
    library.index(folder := save_scenes(tmp_path / "scenes"), "object")
    example = library.item(folder / "0.png")
    expected = [hit.outline for hit in library.search(example, **OPTIONS)]
    with serving(tmp_path / "library") as served:
        hits = served.json("/api/search", {"examples": [{"item": example.id}], **OPTIONS})["hits"]
    assert [hit["outline"] for hit in hits] == json.loads(json.dumps(expected))
    assert len(hits[1]["outline"]) == 4
