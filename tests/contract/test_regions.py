"""Descriptors with nested spellings work alike through every door."""

import vizir
from tests.support.gateway import serving

NESTED = "region-locator(of=grid-layout(of=homogeneous-texture(layer=base), rows=1), left=0.25)"
GRID = "grid-layout(of=color-structure(bins=32))"


def test_grids_and_regions_are_indexed_and_searched(fresh_pair, photos):
    with fresh_pair() as both:
        both.index(photos, [NESTED, GRID])
        hits = both.search(photos / "03.png", descriptors={NESTED: 1, GRID: 2}, k=5)
        assert (len(hits), hits[0].distance, len(hits[0].parts)) == (5, 0, 2)


def test_they_are_searched_over_http(tmp_path, photos):
    with vizir.open(folder := tmp_path / "library") as library:
        library.index(photos, [NESTED])
        example = library.items()[0]
        expected = [hit.id for hit in library.search(example, descriptors=NESTED)]
    with serving(folder) as served:
        hits = served.json("/api/search", {"examples": [{"item": example.id}], "descriptors": {NESTED: 1}})
    assert [hit["id"] for hit in hits["hits"]] == expected
