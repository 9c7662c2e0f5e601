import itertools
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from vizir_test_plugins import CURSED

import vizir
from tests.support.mesh import Mesh
from tests.support.pictures import draw
from tests.support.processes import wait_until

SEEDS = itertools.count(1000)


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    shutil.copy(Path(__file__).with_name("server_plugins.py"), folder)
    (info := folder / "server_plugins-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: server-plugins\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[vizir.descriptors]\ngated = server_plugins:Gated\nlethal = server_plugins:Lethal\n"
        "modelled = server_plugins:Modelled\n"
    )
    return folder


@pytest.fixture(scope="module")
def shared_mesh(tmp_path_factory, plugins):
    variables = {"PYTHONPATH": f"{os.environ['PYTHONPATH']}{os.pathsep}{plugins}", "VIZIR_WORKERS": "2"}
    with Mesh(tmp_path_factory.mktemp("mesh"), peers=1, evaluation=False, environment=variables) as mesh:
        yield mesh


@pytest.fixture
def mesh(shared_mesh):
    if stopped := shared_mesh.processes.keys() - shared_mesh.pids.keys():
        shared_mesh.start(*stopped)
    return shared_mesh


@pytest.fixture
def remote(mesh):
    with vizir.open(mesh.address) as library:
        yield library


@pytest.fixture
def fresh(tmp_path):
    """20 pictures that the mesh has never seen. 10.png is cursed."""
    for number in range(20):
        draw(tmp_path / "fresh" / f"{number:02}.png", next(SEEDS), CURSED if number == 10 else (96, 64))
    return tmp_path / "fresh"


@pytest.fixture
def held_up(remote, fresh, plugins):
    """Indexes `fresh` on a thread. Within the block the cursed picture is in an extractor's hands."""

    @contextmanager
    def holding(through=remote, **options):
        (plugins / "reached").unlink(missing_ok=True)
        (plugins / "gate").touch()
        try:
            report = thread.submit(through.index, fresh, "gated", **options)
            wait_until(lambda: report.done() or (plugins / "reached").exists())
            wait_until(lambda: report.done() or remote.jobs()[0].report.done >= 10)
            yield report
        finally:
            (plugins / "gate").unlink()

    with ThreadPoolExecutor(1) as thread:
        yield holding
