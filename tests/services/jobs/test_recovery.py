"""A job goes on by itself, whatever is killed."""

import shutil
import time

import pytest

import vizir
from tests.support.processes import children_of, wait_until
from vizir.errors import UnavailableError
from vizir_services.jobs import client


@pytest.mark.parametrize("victim", ["persistence", "extractor-0", "nats", "mongo"])
def test_nothing_is_lost_or_doubled_by_a_kill(mesh, remote, fresh, held_up, victim):
    shutil.copy(fresh / "00.png", fresh / "copy.png")
    (fresh / "cut.png").write_bytes((fresh / "01.png").read_bytes()[:20] + victim.encode())
    before = len(remote)
    with held_up() as report:
        mesh.kill(victim)
    time.sleep(0.5)  # The held picture's result meets the outage.
    mesh.start(victim)
    assert str(report.result()) == "20 added, 1 copies, 1 failed"
    assert [problem.path for problem in report.result().problems] == [str(fresh / "cut.png")]
    assert len(remote) == before + 20


def test_bundles_that_nats_lost_are_put_again(mesh, remote, fresh, monkeypatch):
    monkeypatch.setattr(client, "EXTRACTOR_SECONDS", 0.5)
    mesh.stop("extractor-0")
    with pytest.raises(UnavailableError, match="No extractor is running"):
        remote.index(fresh, "test-mean")
    assert remote.jobs()[0].lacks_extractor
    mesh.kill("nats")
    [data] = mesh.folder.rglob("jetstream")
    shutil.rmtree(data)
    mesh.start("nats", "extractor-0")
    wait_until(lambda: remote.jobs()[0].state == "done")
    assert str(remote.jobs()[0].report) == "20 added"


def test_a_file_that_kills_its_extractor_fails_alone(mesh, remote, fresh):
    deaths = []

    def revive(_):
        if "extractor-0" not in mesh.pids:
            deaths.append(time.monotonic())
            mesh.processes["extractor-0"].launch()

    report = remote.index(fresh, "lethal", progress=revive)
    assert str(report) == "19 added, 1 failed"
    assert [(p.path, p.reason) for p in report.problems] == [
        (str(fresh / "10.png"), "it ended its extractor 3 times")
    ]
    assert len(deaths) == 4  # Once in its bundle.
    assert str(remote.index(fresh, "lethal")) == "19 unchanged, 1 failed"


def test_indexing_moves_on_when_its_peer_dies(mesh, remote, held_up, monkeypatch):
    monkeypatch.setattr(client, "OUTAGE_SECONDS", 20)
    doomed, jobs = mesh.add("query"), len(remote.jobs())
    with vizir.open(f"{mesh.address_of(doomed)},{mesh.address}") as both:
        with held_up(through=both) as report:
            mesh.kill(doomed)
        assert str(report.result()) == "20 added"
    assert len(remote.jobs()) == jobs + 1
    del mesh.processes[doomed]


def test_a_new_extractor_loads_the_models_of_the_library(mesh, remote, fresh, plugins):
    remote.index(fresh / "00.png", "modelled")
    mesh.stop("extractor-0")
    mesh.kill("persistence")
    (loaded := plugins / "loaded").unlink()
    mesh.start("extractor-0")
    mesh.start("persistence")
    wait_until(lambda: "Warmed up" in mesh.processes["extractor-0"].output())
    assert int(loaded.read_text()) in children_of(mesh.pids["extractor-0"])


def test_what_is_removed_while_a_job_waits_stays_removed(mesh, remote, fresh, monkeypatch):
    monkeypatch.setattr(client, "EXTRACTOR_SECONDS", 0.5)
    before = set(remote.items())
    mesh.stop("extractor-0")
    with pytest.raises(UnavailableError, match="No extractor is running"):
        remote.index(fresh, "test-mean")
    remote.remove(fresh / "00.png")
    mesh.start("extractor-0")
    wait_until(lambda: remote.jobs()[0].state == "done")
    added = sorted(item.path for item in remote.items() if item not in before)
    assert added == sorted(map(str, fresh.iterdir()))[1:]
