import os
import shutil
import threading

import pytest

import vizir
from tests.support.pictures import draw
from tests.support.processes import output_of
from vizir.indexing.supervisor import Supervisor
from vizir.store.records import Change

MEAN = "test-mean"


@pytest.fixture
def library(library, photos):
    assert library.index(photos, MEAN).added == 12
    library.tag(photos / "00.png", "kept")
    return library


@pytest.fixture
def tasks(library, monkeypatch):
    """What is sent to the workers after the first run."""
    sent, extract = [], Supervisor.extract
    monkeypatch.setattr(Supervisor, "extract", lambda self, some: sent.extend(some) or extract(self, some))
    return sent


def test_size_and_time_decide_what_is_read(library, photos, tasks):
    status = (photos / "01.png").stat()
    (photos / "01.png").write_bytes(bytes(status.st_size))
    os.utime(photos / "01.png", ns=(status.st_atime_ns, status.st_mtime_ns))
    os.utime(photos / "02.png", (1, 1))
    assert (str(library.index(photos, MEAN)), tasks) == ("12 unchanged", [])


def test_renamed_files_and_moved_roots_keep_their_items(library, photos, tasks):
    id = library.item(photos / "00.png").id
    (photos / "00.png").rename(photos / "renamed.png")
    assert str(library.index(photos, MEAN)) == "12 unchanged"
    assert library.status().missing == 0
    mounted = photos.rename(photos.with_name("mounted"))
    assert str(library.index(mounted, MEAN)) == "12 unchanged"
    assert library.remove_missing() == 0
    item = library.item(id)
    assert (item.paths, item.tags, item.missing) == ((str(mounted / "renamed.png"),), ("kept",), False)
    assert (tasks, len(library), library.status().folders) == ([], 12, [str(mounted)])


def test_swapped_names_keep_tags_with_the_pictures(library, photos):
    for old, new in (("00.png", "spare"), ("01.png", "00.png"), ("spare", "01.png")):
        (photos / old).rename(photos / new)
    assert str(library.index(photos, MEAN)) == "12 unchanged"
    assert [library.item(photos / name).tags for name in ("00.png", "01.png")] == [(), ("kept",)]


def test_an_edited_file_hands_on_its_tags_and_leaves_nothing_behind(library, photos):
    old = library.item(photos / "00.png").id
    draw(photos / "00.png", 99)
    assert str(library.index(photos, MEAN)) == "1 added, 11 unchanged"
    assert (len(library), library.item(photos / "00.png").tags) == (12, ("kept",))
    assert not list(library.folder.rglob(f"{old}*"))
    with pytest.raises(vizir.NotFoundError):
        library.item(old)


def test_tags_outlast_a_run_that_sees_a_file_half_saved(library, photos):
    (photos / "00.png").write_bytes(b"")
    assert library.index(photos, MEAN).failed == 1
    draw(photos / "00.png", 99)
    library.index(photos, MEAN)
    assert (len(library), library.item(photos / "00.png").tags) == (12, ("kept",))


def test_identical_bytes_are_extracted_once(library, photos, tasks):
    twins = [draw(photos / name, 50) for name in ("a.png", "b.png")]
    assert str(library.index(photos, MEAN)) == "1 added, 12 unchanged, 1 copies"
    assert (len(tasks), library.item(twins[1]).paths) == (1, tuple(map(str, twins)))


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_items_of_an_offline_share_are_kept(library, photos, tasks, mount_point_stays):
    away = photos.rename(photos.with_name("away"))
    if mount_point_stays:
        photos.mkdir()
    assert str(library.index(photos, MEAN)) == "12 missing"
    assert [item.missing for item in library.items()] == [True] * 12
    away.replace(photos)
    assert str(library.index(photos, MEAN)) == "12 unchanged"
    assert (library.remove_missing(), library.item(photos / "00.png").tags, tasks) == (0, ("kept",), [])


def test_removal_of_missing_items_is_a_step_of_its_own(library, photos):
    (photos / "00.png").unlink()
    (photos / "01.png").unlink()
    (photos / "01.png").mkdir()
    assert (library.index(photos, MEAN).missing, len(library)) == (2, 12)
    assert (library.remove_missing(), len(library), library.status().tags) == (2, 10, {})


def test_only_a_new_descriptor_or_parameter_is_computed(library, photos, tasks):
    wanted = [MEAN, "test-mean(gain=0.5)"]
    assert str(library.index(photos / "00.png", wanted)) == "1 updated"
    assert str(library.index(photos, wanted)) == "11 updated, 1 unchanged"
    assert [task.descriptors for task in tasks] == [("test-mean(gain=0.5)",)] * 12
    held = library.descriptions(photos / "00.png")
    assert held[MEAN].values == pytest.approx(2 * held[wanted[1]].values)


def test_a_new_version_is_recomputed_and_never_compared_with_the_old(library, photos):
    library.index(photos, "test-versioned")
    code = "print(vizir.open(arguments[0]).index(arguments[1], ['test-mean', 'test-versioned']))"
    newer = {**os.environ, "VIZIR_TEST_VERSION": "2"}
    assert output_of(code, library.folder, photos / "00.png", env=newer) == "1 updated"
    held = [(d.items, d.usable) for d in library.status().descriptors if "versioned" in d.name]
    assert held == [(11, True), (1, False)]
    assert list(library.descriptions(photos / "00.png")) == [MEAN]
    hits = library.search(photos / "01.png", descriptors="test-versioned")
    assert len(hits) == 11 and str(photos / "00.png") not in [hit.path for hit in hits]


def test_a_job_shows_progress_and_can_be_cancelled_and_resumed(library, photos):
    cursed = draw(photos / "z.png", 0, (71, 40))
    cancel, seen = threading.Event(), []

    def watch(report):
        seen.append((report.done, report.remaining))
        if report.done:
            cancel.set()

    report = library.index(photos, "test-hangs", workers=1, progress=watch, cancel=cancel)
    assert report.cancelled and seen[-1] == (report.done, 13 - report.done) and 0 < report.done < 13
    shutil.move(cursed, photos.parent)
    assert library.index(photos, "test-hangs").updated == 12 - report.updated


def test_a_second_run_sees_one_change_of_each_kind_among_unchanged_files(library, photos, tasks):
    draw(photos / "01.png", 50)
    (photos / "02.png").rename(photos / "renamed.png")
    (photos / "03.png").unlink()
    report = library.index([photos, photos / "04.png"], MEAN, collection="all")
    assert (str(report), len(tasks)) == ("1 added, 10 unchanged, 1 missing", 1)
    assert report.done == report.total == library.count({"collection": "all"}) == 11


def test_an_unchanged_file_whose_item_is_gone_is_described_again(library, photos):
    library.store.write(Change(dropped_items=[library.item(photos / "05.png").id]))
    assert str(library.index(photos, MEAN)) == "1 added, 11 unchanged"
