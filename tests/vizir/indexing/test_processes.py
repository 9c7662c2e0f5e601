import os
import random
import sys
import time

import pytest
from vizir_test_plugins import CURSED

import vizir
from tests.support.clips import write_cuts
from tests.support.pictures import draw, pixels
from tests.support.processes import children_of, is_running, output_of, started, wait_until

COUNT = 240
# Commits often, so that a short job has many moments to be cut off at.
INDEX = """
import vizir.indexing.job
vizir.indexing.job._COMMIT_SECONDS = 0
library = vizir.open(arguments[0])
library.index(arguments[1], arguments[2], workers=1, collection="all")
library.close()
"""


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    for seed in range(COUNT):
        draw(folder / f"{seed}.png", seed)
    return folder


def assert_complete(library, folder):
    items, status = library.items(), library.status()
    assert sorted(path for item in items for path in item.paths) == sorted(map(str, folder.iterdir()))
    assert (len(items), status.items, status.collections, status.failed) == (COUNT, COUNT, {"all": COUNT}, 0)
    for seed in range(COUNT):
        assert (
            library.descriptions(folder / f"{seed}.png")["test-payload"].payload == pixels(seed)[0].tobytes()
        )


def test_killed_jobs_resume_with_nothing_lost_or_doubled(library, many):
    moments, held = random.Random(1), 0
    for _ in range(4):
        goal = min(COUNT, held + moments.randrange(1, 30))
        with started(INDEX, library.folder, many, "test-payload") as job:
            wait_until(lambda goal=goal: len(library) >= goal)
            time.sleep(moments.random() / 50)
            job.kill()
        with vizir.open(library.folder) as reopened:
            held = len(reopened)
            assert held == len(reopened.items()) >= goal
    report = library.index(many, "test-payload", collection="all")
    assert (report.added, report.unchanged) == (COUNT - held, held)
    assert_complete(library, many)


@pytest.mark.parametrize("delay", [0, 1.5], ids=["while starting", "while hanging"])
def test_no_worker_outlives_a_killed_job(tmp_path, delay):
    cursed = draw(tmp_path / "in" / "a.png", 0, CURSED)
    with started(INDEX, tmp_path / "library", cursed, "test-hangs") as job:
        [worker] = wait_until(lambda: children_of(job.pid))
        time.sleep(delay)
    try:
        wait_until(lambda: not is_running(worker), 15)
    finally:
        if is_running(worker):
            os.kill(worker, 9)


def test_readers_work_while_two_processes_create_and_index_one_library(tmp_path, many):
    job = INDEX, tmp_path / "library", many, "test-payload"
    with started(*job) as first, started(*job) as second:
        wait_until((tmp_path / "library").exists)
        with vizir.open(tmp_path / "library") as reader:
            while first.poll() is None or second.poll() is None:
                before, items = len(reader), reader.items()
                assert before <= len(items) == len(set(items)) <= len(reader)
                if items:
                    assert reader.search(items[0], 1, descriptors="test-payload")[0].id == items[0].id
                    reader.tag(items[0], "seen")
                time.sleep(0.02)
            assert (first.returncode, second.returncode) == (0, 0)
            assert_complete(reader, many)


def test_indexing_and_search_open_no_network_socket(tmp_path, photos, monkeypatch):
    # Every Python process, workers too, imports this on start-up.
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\nsys.addaudithook(lambda event, _: "
        "event in ('socket.connect', 'socket.getaddrinfo', 'socket.sendto') and os._exit(9))"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    code = """
library = vizir.open()
print(library.index(arguments[0], "test-mean"), len(library.search(arguments[0] + "/00.png")))
"""
    assert output_of(code, photos) == "12 added 12"


# Every Python process, workers too, imports this on start-up.
STALL = """
import pathlib, time
from vizir.video.summarising import Summariser
take = Summariser._take
def stalling(self, frame):
    if frame.index == 220:
        pathlib.Path(__file__).with_name("stalled").touch()
        time.sleep(60)
    take(self, frame)
Summariser._take = stalling
"""


def test_a_job_killed_within_a_video_leaves_none_of_it_and_resumes(library, tmp_path):
    film, parts = write_cuts(tmp_path / "a.mp4", range(1, 11)), {"level": ["video", "shot", "key-frame"]}
    (tmp_path / "sitecustomize.py").write_text(STALL)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    with started(INDEX, library.folder, film, "test-mean", env=environment):
        wait_until((tmp_path / "stalled").exists)
    assert library.count(parts) == 0
    assert library.index(film, "test-mean").added == 1
    assert [shot.start for shot in library.shots(film)] == pytest.approx(range(10))
    assert library.count(parts) == 1 + 10 + len(library.key_frames(film).ids)
