"""A useless temporary folder gets a clear message, and what a killed service left there is deleted."""

import shutil
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import vizir
from tests.support.clips import write_cuts
from tests.support.mesh import Mesh
from tests.support.pictures import draw
from tests.support.processes import wait_until
from tests.support.rows import fill
from vizir.scratch import scratch_folder
from vizir_services.rpc.channels import connect
from vizir_services.v1.library_pb2 import ExportChunk
from vizir_services.v1.library_pb2_grpc import LibraryServiceStub

DESCRIPTOR = "color-layout"


@pytest.fixture(scope="module")
def mesh(tmp_path_factory):
    mesh = Mesh(tmp_path_factory.mktemp("mesh"), peers=1, evaluation=False)
    for name in mesh.names("persistence", "query"):
        temporary(mesh, name).mkdir()
        mesh.processes[name]._environment["TMPDIR"] = str(temporary(mesh, name))
    with mesh:
        yield mesh


@pytest.fixture
def remote(mesh, tmp_path):
    with vizir.open(mesh.address) as library:
        fill(library, [DESCRIPTOR], 5)
        library.export(tmp_path / "export")
        yield library


def temporary(mesh, name):
    return mesh.folder / f"temporary-{name}"


def test_a_worker_without_one(library, tmp_path, monkeypatch):
    photo = draw(tmp_path / "a.png", 1)
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
        with pytest.raises(vizir.StoreError, match=r"temporary folder.*TMPDIR"):
            library.index(photo, DESCRIPTOR)
    assert library.index(photo, DESCRIPTOR).added == 1


def test_a_folder_in_use_is_not_taken_for_abandoned(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with scratch_folder() as first:
        (first / "file").touch()
        with scratch_folder():
            assert (first / "file").exists()
    assert not list(tmp_path.iterdir())


def test_persistence_without_one(mesh, remote, tmp_path):
    film, export = write_cuts(tmp_path / "a.mp4", range(90), 10), (tmp_path / "export").read_bytes()
    shutil.rmtree(folder := temporary(mesh, "persistence"))
    try:
        for call in (
            lambda: remote.export(tmp_path / "export"),
            lambda: remote.import_from(tmp_path / "export"),
            lambda: remote.index(film, DESCRIPTOR),
        ):
            with pytest.raises(vizir.VizirError, match="cannot hold"):
                call()
    finally:
        folder.mkdir()
    assert (tmp_path / "export").read_bytes() == export
    assert remote.index(film, DESCRIPTOR).added == 1


def test_what_a_killed_import_left_goes_with_the_next(mesh, remote, tmp_path):
    folder, killed = temporary(mesh, "query-0"), threading.Event()

    def unending():
        yield ExportChunk(data=bytes(2**20))
        killed.wait(60)

    with connect(mesh.address) as channel:
        call = LibraryServiceStub(channel).Import.future(unending())
        wait_until(lambda: any(file.is_file() for file in folder.rglob("*")))
        mesh.kill("query-0")
        killed.set()
        assert call.exception()
    mesh.start("query-0")
    with vizir.open(mesh.address) as again:
        assert again.import_from(tmp_path / "export").items >= 5
    assert not list(folder.iterdir())


def test_an_export_waits_for_a_restart(mesh, remote, tmp_path, library):
    mesh.kill("persistence")
    with ThreadPoolExecutor(1) as thread:
        export = thread.submit(remote.export, tmp_path / "later")
        mesh.start("persistence")
        export.result()
    assert library.import_from(tmp_path / "later").items == len(remote)
