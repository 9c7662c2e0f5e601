"""Peers as real processes, held against one embedded library."""

import os
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

import vizir
from tests.support.mesh import Mesh
from tests.support.rows import example, fill, random_columns
from vizir.errors import UnavailableError

NAMES = ["edge-histogram", "color-layout"]
ITEMS = 1500


class Twins:
    def __init__(self, mesh, remote, embedded):
        self.mesh, self.remote, self.embedded = mesh, remote, embedded
        for library in (remote, embedded):
            columns = fill(library, NAMES, ITEMS)
            library.add_descriptions(["a", "b", "c"], random_columns(NAMES[:1], 3))
        self.like = [example(columns, row) for row in range(3)]

    def check(self, like=None, k=None, **options):
        ours, theirs = (
            each.search(like or self.like[0], k, **options) for each in (self.remote, self.embedded)
        )
        assert [(hit.id, hit.distance) for hit in ours] == [(hit.id, hit.distance) for hit in theirs]
        assert ours.notes == theirs.notes

    @contextmanager
    def querying(self):
        ended = Event()

        def query():
            while not ended.wait(0.02):
                self.check()

        with ThreadPoolExecutor(1) as pool:
            queries = pool.submit(query)
            try:
                yield
            finally:
                ended.set()
        queries.result()
        self.check()

    def wait_for_copies(self, copies):
        def held(name):
            return int([0, *re.findall(r"Holding (\d+)", self.mesh.processes[name].output())][-1])

        deadline = time.monotonic() + 60
        while sum(held(name) for name in self.mesh.names("query") if name in self.mesh.pids) != 256 * copies:
            assert time.monotonic() < deadline
            time.sleep(0.05)


@contextmanager
def twins_of(folder, peers, replicas):
    options = {"extractors": 0, "store": "sqlite", "evaluation": False}
    with (
        Mesh(folder, peers=peers, replicas=replicas, **options) as mesh,
        vizir.open(mesh.address) as remote,
        vizir.open(folder / "embedded") as embedded,
    ):
        twins = Twins(mesh, remote, embedded)
        twins.wait_for_copies(replicas)
        yield twins


@pytest.fixture(scope="module")
def replicated(tmp_path_factory):
    with twins_of(tmp_path_factory.mktemp("mesh"), peers=3, replicas=2) as twins:
        yield twins


def test_answers_are_one_nodes(replicated):
    like = replicated.like
    replicated.check()
    replicated.check(k=10, offset=5, rerank=True)
    replicated.check(like[:2], 30, unlike=like[2])
    replicated.check(like[:2], 30, unlike=like[2], model="cubes")
    assert replicated.remote.items(offset=700, limit=40) == replicated.embedded.items(offset=700, limit=40)


def test_a_batch_too_large_for_one_message(replicated):
    queries = [replicated.embedded.query(replicated.like * 30, 3, model="merge")] * 3
    queries += [replicated.embedded.query(replicated.like[0], 3)] * 6000
    ours, theirs = (each.rank_batch(queries) for each in (replicated.remote, replicated.embedded))
    assert [ids for ids, _ in ours] == [ids for ids, _ in theirs]


def test_a_search_sees_the_write_before_it(replicated):
    for number in range(10):
        columns = random_columns(NAMES, 1, 100 + number)
        for library in (replicated.embedded, replicated.remote):
            library.add_descriptions([f"new-{number}"], columns)
        assert replicated.remote.search(example(columns, 0), 1)[0].path == f"new-{number}"


def test_a_killed_peer_fails_no_query_and_is_replaced(replicated):
    with replicated.querying():
        replicated.mesh.kill("query-1")
        replicated.wait_for_copies(2)
        replicated.mesh.start("query-1")
        time.sleep(1)
        replicated.wait_for_copies(2)


def test_a_hung_peer_fails_no_query(replicated):
    os.kill(pid := replicated.mesh.pids["query-2"], signal.SIGSTOP)
    try:
        replicated.check()
    finally:
        os.kill(pid, signal.SIGCONT)
    replicated.check()


def test_with_one_replica(tmp_path):
    with twins_of(tmp_path, peers=2, replicas=1) as twins:
        mesh = twins.mesh
        with twins.querying():
            mesh.kill("nats")
            time.sleep(4)
        assert "has gone" not in mesh.logs("query-0")
        mesh.start("nats")

        with twins.querying():
            mesh.stop("query-1")
            mesh.start("query-1")
            time.sleep(1)
            twins.wait_for_copies(1)

        mesh.kill("query-1")
        with pytest.raises(UnavailableError, match=r"of 256 shards have no live replica: the peer at"):
            twins.check()
        twins.wait_for_copies(1)
        twins.check()

        mesh.start("query-1")
        time.sleep(1)
        twins.wait_for_copies(1)
        mesh.kill("query-1")
        hits = twins.remote.search(twins.like[0], None, partial=True)
        assert 0 < len(hits) < ITEMS
        assert "partial" in hits.notes[0]

        twins.wait_for_copies(1)
        mesh.start("query-1")
        time.sleep(1)
        twins.wait_for_copies(1)
        mesh.kill("query-1")
        status = twins.remote.status()
        assert (status.items, status.computed_elsewhere) == (len(twins.remote), None)
