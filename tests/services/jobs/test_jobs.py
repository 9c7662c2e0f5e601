import gzip
import json
import shutil
import subprocess
import sys
import threading

import pytest
from vizir_test_plugins import CURSED

import vizir
from tests.support.pictures import draw
from tests.support.processes import wait_until
from vizir.errors import InvalidArgumentError, MediaError, NotFoundError, PluginError
from vizir.store.records import content_id
from vizir_services.jobs.coordinator import ENDED_JOBS_KEPT
from vizir_services.persistence.remote_store import RemoteStore
from vizir_services.rpc.channels import connect
from vizir_services.settings import Settings
from vizir_services.v1 import jobs_pb2 as wire
from vizir_services.v1.jobs_pb2_grpc import JobServiceStub


@pytest.fixture
def channel(mesh):
    with connect(mesh.address, Settings()) as channel:
        yield channel


def sent(file):
    content = file.read_bytes()
    named = wire.JobFile(path=b"/far/" + file.name.encode(), size=len(content), media=content_id(content))
    return {"files": [named], "uploads": [content]}


def test_reports_are_those_of_an_embedded_library(library, remote, fresh):
    def both(**options):
        report = remote.index(fresh, **options)
        assert report == library.index(fresh, **options)
        return str(report)

    shutil.copy(fresh / "00.png", fresh / "copy.png")
    (fresh / "notes.txt").write_text("words")
    (fresh / "cut.png").write_bytes((fresh / "01.png").read_bytes()[:20])
    with (fresh / "02.png").open("ab") as long:
        long.write(bytes(5 * 2**20))
    assert both(descriptors="test-mean", exclude="19.*") == "19 added, 1 copies, 1 failed, 1 ignored"
    (fresh / "03.png").rename(fresh / "caf\udce9.png")
    (fresh / "04.png").unlink()
    draw(fresh / "05.png", 5)
    assert both(descriptors="test-mean") == "1 added, 18 unchanged, 1 failed, 1 ignored, 1 missing"
    assert both(descriptors="test-crashes") == "17 updated, 2 unchanged, 2 failed, 1 ignored, 1 missing"


def test_another_machines_files_are_not_missing(remote, fresh, tmp_path, monkeypatch):
    remote.index(fresh, "test-mean")
    monkeypatch.setenv("VIZIR_MACHINE", "another")
    fresh.rename(tmp_path / "mine")
    with pytest.raises(NotFoundError):
        remote.index(fresh, "test-mean")
    assert str(remote.index(tmp_path / "mine", "test-mean")) == "20 unchanged"
    draw(fresh / "00.png", 6)
    assert str(remote.index(fresh, "test-mean")) == "1 added"
    assert remote.items({"folder": fresh, "missing": True}) == []
    assert len(remote.items({"folder": fresh})) == len(remote.items({"folder": tmp_path / "mine"})) == 20


def test_a_stranger_adds_files_while_the_job_runs(remote, channel, fresh):
    stub, options = JobServiceStub(channel), wire.JobOptions(descriptors=["test-mean"], collection="far")
    start = wire.StartJobRequest(id="mine", options=options, more_to_come=True, **sent(fresh / "00.png"))
    more = wire.AddFilesRequest(id="mine", offset=1, more_to_come=True, **sent(fresh / "01.png"))
    assert [stub.StartJob(start).report.total, stub.AddFiles(more).report.total] == [1, 2]
    assert [stub.StartJob(start).report.total, stub.AddFiles(more).report.total] == [2, 2]
    stub.AddFiles(wire.AddFilesRequest(id="mine", files=[wire.JobFile(path=b"/far/no.png", media="0" * 32)]))
    for _ in range(2):  # The second time it has ended.
        news = list(stub.WatchJob(wire.JobId(id="mine")))
        assert (news[-1].job.state, news[-1].job.report.added) == (wire.JOB_STATE_DONE, 2)
        assert [p.reason for progress in news for p in progress.problems] == [b"its content was not uploaded"]
    assert sorted(item.path for item in remote.items({"collection": "far"})) == ["/far/00.png", "/far/01.png"]


def test_a_strangers_new_content_takes_the_place_of_the_old(remote, channel, fresh):
    def index(content, *, upload=True):
        stub, id = JobServiceStub(channel), content_id(content)
        start = wire.StartJobRequest(
            options={"descriptors": ["test-mean"]},
            files=[{"path": b"/edited/a.png", "media": id}],
            uploads=[content] * upload,
        )
        list(stub.WatchJob(wire.JobId(id=stub.StartJob(start).id)))
        return id

    before = len(remote)
    old = index((fresh / "00.png").read_bytes())
    remote.tag(old, "kept")
    index(b"never sent", upload=False)
    assert remote.item(old).id == old
    new = index((fresh / "01.png").read_bytes())
    assert len(remote) == before + 1
    assert [item.id for item in remote.items({"tag": "kept"})] == [new]


@pytest.mark.parametrize(
    "fields",
    [
        {"files": [{"path": b"/a/../b.png", "media": "0" * 32}]},
        {"files": [{"path": b"b.png", "media": "0" * 32}]},
        {"files": [{"path": b"/b.png", "media": "nonsense"}]},
        {"files": [{"path": b"/b.png", "media": "0" * 32}] * 1001},
        {"options": {"timeout": 0}},
        {"id": "a/b"},
    ],
)
def test_a_bad_request_starts_no_job(remote, channel, fields):
    before = remote.jobs()
    with pytest.raises(InvalidArgumentError):
        JobServiceStub(channel).StartJob(wire.StartJobRequest(**fields))
    assert remote.jobs() == before


def test_a_cancelled_job_is_resumed_and_stays_out_of_exports(mesh, remote, held_up, tmp_path):
    cancel = threading.Event()
    with held_up(cancel=cancel) as report:
        cancel.set()
        assert report.result().cancelled
        assert 10 <= report.result().added < 20
    job = remote.jobs()[0]
    assert job.state == "cancelled"
    remote.export(tmp_path / "export")
    assert job.id.encode() not in gzip.decompress((tmp_path / "export").read_bytes())
    command = [sys.executable, "-m", "vizir_gateway", "jobs", "--library", mesh.address, "--resume", job.id]
    assert json.loads(subprocess.check_output([*command, "--json"]))[0]["id"] == job.id
    wait_until(lambda: remote.jobs()[0].state == "done")
    assert str(remote.jobs()[0].report) == "20 added"
    with pytest.raises(NotFoundError):
        remote.cancel_job("nonsense")


def test_a_small_job_passes_one_that_is_held_up(remote, held_up, tmp_path):
    with held_up() as report:
        assert remote.index(draw(tmp_path / "small" / "one.png", 7), "test-mean").added == 1
        assert not report.done()


def test_a_bad_example_does_not_end_the_extractor(mesh, remote, library, fresh, tmp_path):
    cursed, pid = draw(tmp_path / "cursed.png", 8, CURSED), mesh.pids["extractor-0"]
    errors = []
    for each in (remote, library):
        each.index([fresh / "00.png"], ["test-raises", "test-crashes"])
        with pytest.raises(PluginError) as error:
            each.search(cursed, descriptors="test-raises")
        errors.append(str(error.value))
    assert errors[0] == errors[1]
    with pytest.raises(MediaError, match="crashed"):
        remote.search(cursed, descriptors="test-crashes")
    assert remote.search(fresh / "01.png", descriptors="test-crashes")
    assert mesh.pids["extractor-0"] == pid


def test_examples_go_to_the_extractor_that_is_left(mesh, remote, fresh):
    remote.index([fresh / "00.png"], "test-mean")
    mesh.add("extractor")
    expected = remote.search(fresh / "01.png", descriptors="test-mean")
    mesh.kill("extractor-1")
    del mesh.processes["extractor-1"]
    for _ in range(8):
        assert remote.search(fresh / "01.png", descriptors="test-mean")[0].id == expected[0].id


def test_old_jobs_are_pruned(mesh, channel):
    for number in range(ENDED_JOBS_KEPT + 1):
        start = wire.StartJobRequest(id=f"empty-{number}", options={"descriptors": ["test-mean"]})
        JobServiceStub(channel).StartJob(start)
    store = RemoteStore(channel)
    kept = {f"empty-{number + 1}" for number in range(ENDED_JOBS_KEPT)}
    wait_until(lambda: {d.name for d in store.documents() if d.kind.startswith("job")} == kept)
    with vizir.open(mesh.address) as remote:
        assert {job.id for job in remote.jobs()} == kept


def test_a_file_too_large_to_upload_is_skipped(remote, tmp_path, monkeypatch):
    photo = draw(tmp_path / "large.png", 987_654)
    with monkeypatch.context() as patch:
        patch.setattr("vizir.library.originals.LARGEST_UPLOAD", 15)
        report = remote.index(photo, "color-layout")
    assert (report.skipped, report.failed) == (1, 0) and "at most 15 bytes" in report.problems[0].reason
    assert remote.index(photo, "color-layout").added == 1
