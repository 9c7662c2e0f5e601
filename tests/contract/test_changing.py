"""Every door indexes, edits and transfers alike."""

import os
import threading

import pytest

import vizir
from tests.contract.comparing import Pair
from tests.support.command import vizir as command
from tests.support.command import vizir_json
from tests.support.pictures import draw
from tests.support.rows import fill

QUICK = ["color-layout", "edge-histogram"]


@pytest.fixture
def both(fresh_pair):
    with fresh_pair() as pair:
        yield pair


def agree(both, example):
    both.items()
    both.problems()
    both.status()
    return both.search(example, k=None, descriptors=QUICK)


def test_bad_files(both, photos):
    (photos / "empty.jpg").touch()
    (photos / "notes.txt").write_text("not a picture")
    (photos / os.fsdecode(b"\xff.png")).write_bytes(b"\x89PNG\r\n\x1a\n and no more")
    draw(photos / "copy.png", 1)
    draw(photos / "large.png", 30, (300, 300))
    report = both.index(photos, QUICK, max_pixels=50_000)
    assert (report.added, report.copies, report.failed, report.skipped, report.ignored) == (12, 1, 2, 1, 1)
    assert len(agree(both, photos / "00.png")) == 12
    assert both.index(photos, QUICK, max_pixels=50_000).added == 0
    assert both.index(photos, QUICK, retry=True).added == 1


@pytest.mark.parametrize("option", ["progress", "cancel"])
def test_a_number_is_no_listener_or_event(both, photos, option):
    assert both.same_error(lambda library: library.index(photos, **{option: 3})) is vizir.InvalidArgumentError


def test_renamed_changed_and_missing_files(both, photos):
    both.index(photos, QUICK, collection="all")
    both.tag(photos / "01.png", "kept")
    (photos / "01.png").rename(photos / "renamed.png")
    (photos / "02.png").unlink()
    draw(photos / "03.png", 40, (90, 70))
    report = both.index(photos, QUICK)
    assert (report.added, report.missing) == (1, 1)
    assert both.item(photos / "renamed.png").tags == ("kept",)
    assert sum(hit.missing for hit in agree(both, photos / "00.png")) == 1
    assert both.remove_missing() == 1
    assert len(agree(both, photos / "00.png")) == 11


def test_further_descriptors_and_exclusions(both, photos):
    assert both.index(photos, "color-layout", exclude="1*").added == 10
    assert both.index(photos, QUICK).updated == 10
    assert len(agree(both, photos / "00.png")) == 10


def test_progress_and_cancelling(both, photos):
    cancel, reports = threading.Event(), []
    cancel.set()
    assert both.door.index(photos, QUICK, cancel=cancel).cancelled
    both.door.index(photos, QUICK, progress=reports.append)
    assert reports
    assert len(both.door) == 12


def test_labels_and_removal(both, photos):
    both.index(photos, QUICK)
    assert both.tag(photos, "all") == 12
    assert both.untag(photos / "00.png", "all") == 1
    assert both.add_to_collection([photos / "01.png", photos / "02.png"], "two") == 2
    assert both.remove_from_collection(photos / "01.png", "two") == 1
    assert len(both.search(photos / "00.png", descriptors=QUICK, where={"tag": "all"})) == 11
    assert both.remove([photos / "02.png", both.item(photos / "03.png")]) == 2
    assert both.remove([]) == 0
    assert len(agree(both, photos / "02.png")) == 10


def test_schemes(both, photos):
    both.index(photos, QUICK)
    both.save_scheme("mine", {"edge-histogram": 2, "color-layout": 1}, {"color-layout": "cosine"})
    assert "mine" in both.schemes()
    assert both.search(photos / "00.png", descriptors="mine")
    both.delete_scheme("mine")
    both.same_error(lambda library: library.search(photos / "00.png", descriptors="mine"))


def test_an_export_gives_the_same_results_through_any_door(both, photos, tmp_path):
    both.reference.index(photos, QUICK)
    fill(both.reference, QUICK, 300)
    both.reference.tag(photos / "04.png", "four")
    both.reference.calibrate()
    both.reference.export(tmp_path / "there")
    assert both.door.import_from(tmp_path / "there").items == 312
    both.door.export(tmp_path / "back")
    with vizir.open(tmp_path / "returned") as returned:
        returned.import_from(tmp_path / "back")
        for pair in (both, Pair(both.reference, returned)):
            assert len(agree(pair, photos / "04.png")) == 312
            assert pair.thumbnail(photos / "04.png")
            assert pair.search("7", descriptors=QUICK, measure="mahalanobis")


def test_the_command_line(both, photos):
    outputs = []
    for library in (both.reference, both.door):
        at = ("--library", library.location)
        hits = vizir_json("search", photos / "00.png", "--in", photos, "-d", "color-layout", "--partial", *at)
        outputs.append((hits, command("tag", "one", photos / "01.png", *at).stdout))
        assert "color-layout" in command("plugins", *at).stdout
    assert outputs[0] == outputs[1]
    assert "01.png" in str(outputs[1][0])


def test_a_closed_library(both):
    with vizir.open(both.reference.location) as one, vizir.open(both.door.location) as other:
        pass
    assert Pair(one, other).same_error(len) is vizir.StoreError
