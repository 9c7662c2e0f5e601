import os
import shutil

import numpy as np
import pytest
from PIL import Image

import vizir
from benchmarks.support.copies import marks, text_page
from tests.support.clips import shot, write_clip
from tests.support.copies import GROUPS, draw_copies, names, photo, save
from vizir.duplicates import grouping
from vizir.duplicates.memory import FILE
from vizir.library.embedded import CACHE
from vizir.store.interface import Store
from vizir.thumbnails import ThumbnailFolder


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "pictures"


@pytest.fixture
def found(library, folder):
    def find(*arguments, **options):
        library.index(folder, "color-layout", workers=1)
        return names(library.duplicates(*arguments, **options))

    return find


def test_copies_are_grouped_with_the_best_first(library, folder, found):
    assert library.duplicates() == []
    draw_copies(folder)
    assert found() == GROUPS
    best, identical, half, _ = library.duplicates()[0]
    assert best.id == identical.id != half.id
    assert best.distance == identical.distance == 0 < half.distance
    assert (half.width, half.format, half.paths) == (240, "JPEG", (half.path,))
    assert names(page := library.duplicates(offset=1, limit=5)) == GROUPS[1:]
    assert page.total == 2
    assert found(of=folder / "1-poor.jpg") == GROUPS[1:]
    assert found(of=[]) == []
    assert set(library.store.identical_files()) == set(Store.identical_files(library.store))


def test_links_are_not_copies(library, folder, found, tmp_path):
    save(folder / "the-only-file.png", photo(0))
    (folder / "s.png").symlink_to(folder / "the-only-file.png")
    (folder / "a-hard-link-to-it.png").hardlink_to(folder / "the-only-file.png")
    (tmp_path / "l").symlink_to(folder)
    library.index(tmp_path / "l", "color-layout", workers=1)
    assert found() == []
    assert library.duplicates().total == 0
    save(folder / "half.jpg", photo(0), 0.5)
    (folder / "h.jpg").symlink_to(folder / "half.jpg")
    assert found() == [["the-only-file.png", "half.jpg"]]
    assert library.duplicates().notes == ()


def test_files_out_of_reach_are_told(library, folder, found):
    save(folder / "a.png", photo(0))
    os.utime(shutil.copy(folder / "a.png", folder / "b.png"), (1e9, 1e9))
    assert found() == [["a.png", "b.png"]]
    (folder / "a.png").unlink()
    [note] = library.duplicates().notes
    assert "may be links: 1." in note
    # Or a planted record would tell whether a server has a file of that name.
    (folder / "a.png").write_text("Another file")
    assert library.duplicates().notes == (note,)


def test_links_out_of_reach_are_not_copies(library, folder, tmp_path):
    save(folder / "a.png", photo(0))
    (folder / "link.png").symlink_to(folder / "a.png")
    library.index(folder, "color-layout", workers=1)
    folder.rename(tmp_path / "unmounted")
    groups = library.duplicates()
    assert not groups and groups.notes[0].endswith("look like links, were left out: 1.")


def test_filters_choose_the_files_that_count(folder, found):
    draw_copies(folder)
    shutil.copy(folder / "3.png", folder / "small")
    assert found({"folder": folder / "small"}) == [["0-half.jpg", "0-quarter.jpg"]]
    assert found({"kind": "video"}) == []
    assert [len(group) for group in found({"width": "400.."})] == [2, 2, 2]
    assert found()[0] == GROUPS[0]


def test_every_turn_and_mirror_is_found_only_on_request(folder, found):
    save(folder / "upright.png", photo(0))
    for turn in Image.Transpose:
        save(folder / f"{turn.name}.jpg", photo(0).transpose(turn), 0.5)
    assert found() == []
    [group] = found(turned=True)
    assert (group[0], len(group)) == ("upright.png", 8)


def test_blank_pictures_pages_and_marks_are_not_copies(folder, found):
    random = np.random.default_rng(0)
    shading = np.linspace(0, 30, 320)
    for n, level in enumerate([0, 0, 1, 128, 128, 220 + shading, 220 + shading, 255, 255]):
        levels = np.clip(level + random.normal(0, 2, (240, 320)), 0, 255)
        save(folder / f"blank-{n}.png", Image.fromarray(levels.astype(np.uint8)))
    for n, picture in enumerate([*marks(), *map(text_page, range(12))]):
        save(folder / f"{n}.png", picture)
    save(folder / "page.jpg", text_page(11), 0.6)
    assert found() == [["53.png", "page.jpg"]]


def test_a_changed_part_colour_or_shape_makes_another_picture(folder, found):
    marked = photo(0)
    marked.paste((255, 255, 255), (200, 150, 216, 166))
    for n, picture in enumerate([photo(0), marked, photo(0).convert("L"), photo(0).resize((400, 400))]):
        save(folder / f"{n}.png", picture)
    assert found() == []


def test_moire_in_a_thumbnail_does_not_hide_a_copy(folder, found):
    grille = np.array(photo(0).resize((384, 256)))
    grille[100:160, 150:230] = (128 + 60 * np.cos(np.arange(60) * 2.06))[:, None, None]
    save(folder / "grille.png", Image.fromarray(grille))
    save(folder / "small.jpg", Image.fromarray(grille), 0.6)
    assert found() == [["grille.png", "small.jpg"]]


def test_a_chain_of_look_alikes_does_not_merge(folder, found):
    for step in range(41):
        save(folder / f"{step}.png", Image.blend(photo(0), photo(1), step / 200))
    groups = [[int(name.removesuffix(".png")) for name in group] for group in found()]
    assert len(groups) > 2
    assert max(max(steps) - min(steps) for steps in groups) < 20


def test_videos_and_animations_count_only_as_identical_files(folder, found):
    folder.mkdir()
    for seed in (1, 2):
        write_clip(folder / f"{seed}.mp4", [np.zeros_like(shot(0)[0])] * 30 + shot(seed))
        photo(0).save(folder / f"{seed}.tiff", save_all=True, append_images=[photo(seed)])
    shutil.copy(folder / "1.mp4", folder / "1 again.mp4")
    assert found() == [["1.mp4", "1 again.mp4"]]


def test_only_what_is_new_is_looked_at(library, folder, found, monkeypatch):
    draw_copies(folder)
    found()
    save(folder / "3-large.png", photo(3), 1.5)
    library.index(folder, "color-layout", workers=1)
    read, get = set(), ThumbnailFolder.get
    monkeypatch.setattr(ThumbnailFolder, "get", lambda self, id: read.add(id) or get(self, id))
    with vizir.open(library.folder) as reopened:
        assert ["3-large.png", "3.png"] in names(reopened.duplicates())
    assert read == set(library.ids([folder / "3-large.png", folder / "3.png"]))


def test_removed_and_missing_files_leave_their_groups(library, folder, found):
    draw_copies(folder)
    found()
    (folder / "1.png").unlink()
    (folder / "0 again.png").unlink()
    assert found() == [["0.png", "0-half.jpg", "0-quarter.jpg"]]
    library.remove(folder / "0.png")
    assert names(library.duplicates()) == [["0-half.jpg", "0-quarter.jpg"]]


def test_lost_or_damaged_caches_are_rebuilt(library, folder, found):
    draw_copies(folder)
    found()
    file = library.folder / CACHE / FILE
    file.write_bytes(file.read_bytes()[:-200])
    shutil.rmtree(library.folder / CACHE / "thumbnails")
    (folder / "4.png").unlink()
    with vizir.open(library.folder) as reopened:
        groups = reopened.duplicates()
    assert names(groups) == GROUPS
    assert groups.notes == ("Pictures with neither a thumbnail nor a readable file were not compared: 1.",)


def test_many_copies_cost_one_comparison_each(folder, found, monkeypatch):
    picture = photo(0).reduce(4)
    for n in range(300):
        save(folder / f"{n}.jpg", picture, quality=40 + n % 50, comment=str(n))
    calls, difference = [], grouping.difference
    monkeypatch.setattr(grouping, "difference", lambda *pair: calls.append(1) or difference(*pair))
    assert [len(group) for group in found()] == [300]
    assert len(calls) == 299


def test_a_search_folds_copies_and_still_fills_its_pages(library, folder):
    library.index(draw_copies(folder), workers=1)
    every = library.search(folder / "0.png", k=None, fold_copies=True)
    assert len(every) == 6
    assert names([every[0].copies]) == [["0-half.jpg", "0-quarter.jpg"]]
    assert len(every[0].paths) == 2
    pages = [library.search(folder / "0.png", k=2, offset=n, fold_copies=True) for n in (0, 2, 4)]
    assert [hit for page in pages for hit in page] == every
