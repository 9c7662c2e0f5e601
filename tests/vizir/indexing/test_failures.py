import os
import signal

import pytest
from vizir_test_plugins import CURSED

import vizir
from tests.support.pictures import draw, pixels
from tests.support.processes import children_of, is_running, wait_until
from vizir.indexing.supervisor import Supervisor
from vizir.indexing.worker_process import WorkerProcess

MEAN = "test-mean"


@pytest.mark.parametrize(
    ("plugin", "reason"),
    [
        ("test-raises", "RuntimeError: a cursed picture"),
        ("test-hangs", "no result within 1 seconds"),
        ("test-crashes", "crashed"),
        ("test-batch", "crashed"),
    ],
)
def test_a_bad_plugin_costs_one_value_of_one_file(library, photos, plugin, reason):
    cursed = draw(photos / "05b.png", 0, CURSED)
    report = library.index(photos, [MEAN, plugin], timeout=1 if plugin == "test-hangs" else 60, workers=1)
    [problem] = report.problems
    assert (str(report), problem.path, problem.stage) == ("13 added, 1 failed", str(cursed), plugin)
    assert reason in problem.reason and library.problems() == [problem]
    assert {d.name: d.items for d in library.status().descriptors} == {MEAN: 13, plugin: 12}


def test_failures_are_remembered_until_a_retry(library, tmp_path, monkeypatch):
    cursed = draw(tmp_path / "in" / "a.png", 0, CURSED)
    (cursed.parent / "b.jpg").write_bytes(b"\xff\xd8\xff no picture")
    first = library.index(cursed.parent, "test-raises")
    sent, extract = [], Supervisor.extract
    monkeypatch.setattr(Supervisor, "extract", lambda self, some: sent.extend(some) or extract(self, some))
    assert (library.index(cursed.parent, "test-raises").problems, sent) == (first.problems, [])
    assert (library.index(cursed.parent, "test-raises", retry=True).failed, len(sent)) == (2, 2)
    draw(cursed.parent / "b.jpg", 1)
    library.index(cursed.parent, "test-raises")
    assert [problem.path for problem in library.problems()] == [str(cursed)]


def test_a_skipped_picture_comes_in_when_the_limit_is_raised(library, photos):
    assert str(library.index(photos, MEAN, max_pixels=100)) == "12 skipped"
    assert (str(library.index(photos, MEAN)), library.problems()) == ("12 added", [])


def test_not_applicable_is_no_failure_but_a_bad_row_is(library, tmp_path):
    cursed = draw(tmp_path / "in" / "a.png", 0, CURSED)
    assert str(library.index(cursed, ["test-declines", "test-motion", MEAN])) == "1 added"
    assert "bad row" in library.index(cursed, "test-bad-row").problems[0].reason
    assert list(library.descriptions(cursed)) == [MEAN]


@pytest.mark.parametrize("plugin", ["test-broken-import", "test-wrong-class", "test-cycle"])
def test_a_broken_plugin_is_refused_by_name(library, photos, plugin):
    with pytest.raises(vizir.PluginError, match=plugin):
        library.index(photos, [MEAN, plugin])


def test_layers_batches_and_payloads_are_stored(library, photos):
    library.index(photos, ["test-layered", "test-batch", "test-payload"])
    held = library.descriptions(photos / "03.png")
    assert held["test-layered"].values == pytest.approx([pixels(3).mean() / 255])
    assert (held["test-batch"].payload, held["test-payload"].payload) == (b"\4", pixels(3)[0].tobytes())


@pytest.mark.parametrize(("pattern", "failed", "skipped"), [("xxxxxxx.", 5, 3), ("x.xx.xx.", 5, 0)])
def test_a_descriptor_rests_only_after_losses_in_a_row(library, tmp_path, pattern, failed, skipped):
    for seed, mark in enumerate(pattern):
        draw(tmp_path / "in" / f"{seed}.png", seed, CURSED if mark == "x" else (30, 30))
    report = library.index(tmp_path / "in", [MEAN, "test-crashes"])
    assert (report.added, report.failed, report.skipped) == (8, failed, skipped)


def test_many_workers_that_ended_while_idle_are_replaced(library, photos):
    others = children_of(os.getpid())
    library._workers._idle += [WorkerProcess() for _ in range(8)]
    workers = children_of(os.getpid()) - others
    for pid in workers:
        os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not any(map(is_running, workers)))
    assert len(workers) == 8 and library.index(photos / "00.png", MEAN).added == 1


def test_a_file_that_changes_under_the_job_is_read_again(library, photos, monkeypatch):
    extract = Supervisor.extract
    with monkeypatch.context() as patch:
        patch.setattr(Supervisor, "extract", lambda *given: draw(photos / "00.png", 99) and extract(*given))
        [problem] = library.index(photos / "00.png", MEAN).problems
    assert (problem.stage, len(library)) == ("read", 0)
    assert (library.index(photos / "00.png", MEAN).added, library.problems()) == (1, [])
