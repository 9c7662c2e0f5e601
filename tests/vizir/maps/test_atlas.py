from functools import partial
from itertools import pairwise

import numpy as np
import pytest

import vizir
from tests.support.clips import RATE, write_cuts
from vizir.maps import item_tree
from vizir.maps.atlas import Atlas

SHOTS, FRAMES = 5, 21


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    folder = tmp_path_factory.mktemp("film")
    with vizir.open(folder / "library") as library:
        library.index(file := write_cuts(folder / "film.mp4", range(1, SHOTS + 1), FRAMES))
        yield library, Atlas(library), library.item(file)


def below(map, cell):
    return f"{map.path}.{cell.cell}".lstrip(".")


def walk(open_map, path=""):
    map = open_map(path)
    for cell in map.cells:
        yield map, cell
        if cell.has_children:
            yield from walk(open_map, below(map, cell))


def cell_of(map, number):
    return next(cell for cell in map.cells if cell.cell == number)


def add(library, count, seed=0):
    edges = np.random.default_rng(seed).integers(0, 8, (count, 80))
    library.add_descriptions([f"{seed}-{n}" for n in range(count)], {"edge-histogram": edges})


def test_every_item_is_a_leaf_also_when_read_in_batches(library, monkeypatch):
    monkeypatch.setattr(item_tree, "_SAMPLE", 30)
    monkeypatch.setattr(item_tree, "MOST_ROWS", 50)
    add(library, 120)
    library.add_descriptions(["other"], {"color-structure": [[1] * 64]})
    atlas = Atlas(library)

    found = [cell.item for _, cell in walk(lambda path: atlas.collection_map(path=path)) if cell.count == 1]

    assert sorted(found) == library.ids_where()


def test_maps_are_kept_until_the_library_changes(library, monkeypatch):
    atlas = Atlas(library)
    assert atlas.collection_map().cells == ()
    add(library, 100)
    top = atlas.collection_map()
    assert Atlas(library).collection_map() == top
    with monkeypatch.context() as patch:
        patch.setattr(library, "rows", None)
        assert atlas.collection_map() == top

    add(library, 10, seed=1)
    library.tag(["1-0", "1-1"], "two")

    assert sum(cell.count for cell in atlas.collection_map().cells) == 110
    assert {cell.item for cell in atlas.collection_map({"tag": "two"}).cells} == {
        *library.ids(["1-0", "1-1"])
    }


def test_time_cells_tile_the_video_down_to_its_frames(film):
    library, atlas, video = film
    shots = library.shots(video)

    cells = list(walk(lambda path: atlas.time_map(video, path)))

    frames = sorted((cell for _, cell in cells if not cell.has_children), key=lambda cell: cell.start)
    assert [int(cell.time * RATE) for cell in frames] == list(range(SHOTS * FRAMES))
    assert [cell.item for cell in frames] == [shot.id for shot in shots for _ in range(FRAMES)]
    assert (frames[0].start, frames[-1].end) == (video.start, video.end)
    assert all(first.end == second.start for first, second in pairwise(frames))


def test_frames_of_a_shot_lie_together(film):
    _, atlas, video = film
    cells = atlas.time_map(video).cells

    beside = [a.item == b.item for a, b in pairwise(cells) if a.row == b.row]

    assert len(cells) == 48
    assert np.mean(beside) > 0.55  # Chance gives 0.2.


def test_switching_keeps_the_frame_or_else_the_shot(film):
    library, atlas, video = film
    content = atlas.content_map(video)
    assert {cell.item for cell in content.cells} == {shot.id for shot in library.shots(video)}

    for cell in content.cells:
        match = atlas.switch(video, "content", "", cell.cell)
        target = cell_of(atlas.time_map(video, match.path), match.cell)
        assert 0 <= target.time - cell.time < 1 / RATE
        assert not target.has_children  # As the source, it is on the last layer.
        back = atlas.switch(video, "time", match.path, match.cell)
        assert (back.tree, back.path, back.cell, back.exact) == ("content", "", cell.cell, True)
    for cell in atlas.time_map(video).cells:
        match = atlas.switch(video, "time", "", cell.cell)
        target = cell_of(content, match.cell)
        assert target.item == cell.item
        assert match.exact == (0 <= cell.time - target.time < 1 / RATE)


@pytest.mark.parametrize("descriptor", ["color-layout", "brightness-histogram"])
def test_a_video_has_maps_with_any_descriptor_and_without_its_file(library, tmp_path, descriptor):
    library.index(file := write_cuts(tmp_path / "film.mp4", (1, 2), 10), descriptor)
    video = library.item(file)
    assert len(Atlas(library).time_map(video).cells) == 20

    file.unlink()

    assert len(Atlas(library).time_map(video).cells) == 20
    assert len(Atlas(library).content_map(video).cells) == 2


def test_a_switch_goes_to_the_most_similar_layer_that_shows_the_frame(library, tmp_path):
    library.index(file := write_cuts(tmp_path / "film.mp4", range(64), 9), "color-layout")
    atlas, video = Atlas(library), library.item(file)
    shown = {}
    for tree, open_map in (("time", atlas.time_map), ("content", atlas.content_map)):
        for map, cell in walk(partial(open_map, video)):
            shown.setdefault(int(cell.time * RATE + 0.01), {}).setdefault(tree, []).append(
                (map.path, cell.cell)
            )
    # Frames that both trees show on both of their two layers.
    twice = [places for places in shown.values() if [len(each) for each in places.values()] == [2, 2]]

    assert twice
    for places in twice:
        for in_time, in_content in zip(places["time"], places["content"], strict=True):
            there, back = atlas.switch(video, "time", *in_time), atlas.switch(video, "content", *in_content)
            assert ((there.path, there.cell), (back.path, back.cell)) == (in_content, in_time)
