"""Each kind of process is killed in turn, while one client indexes and others search."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import vizir
from tests.contract.comparing import Pair
from tests.support.mesh import Mesh
from tests.support.pictures import draw
from tests.support.processes import wait_until
from vizir.columns.block import ALL_SHARDS
from vizir.errors import UnavailableError
from vizir.store.records import content_id
from vizir_services.rpc.channels import connect
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.peer_pb2_grpc import PeerServiceStub

DESCRIPTORS = ["color-layout", "edge-histogram"]
BATCH = 16


class Traffic:
    def __init__(self, mesh, folder, pool):
        self.folder = folder
        self.acknowledged = frozenset()
        self.answers = Counter()
        self.refusals = []
        self.stopping = threading.Event()
        self._pool = pool
        self._tasks = []
        self._peers = [mesh.address_of(name) for name in mesh.names("query")]
        self._extracting = threading.Event()

    def start(self):
        self._tasks.append(self._pool.submit(self._index))
        self.wait_for(lambda: self.acknowledged)
        examples = [min(self.acknowledged), max(self.acknowledged), self.folder / "0" / "0.png"]
        self._tasks += [self._pool.submit(self._search, *each) for each in enumerate(examples)]

    def finish(self):
        self.stopping.set()
        for task in self._tasks:
            task.result()

    def wait_for(self, condition):
        def holds():
            for task in self._tasks:
                if task.done():
                    task.result()
            return condition()

        wait_until(holds, 120)

    def wait_for_extraction(self):
        self._extracting.clear()
        self.wait_for(self._extracting.is_set)

    def wait_for_answers(self, count):
        before = self.answers.copy()
        self.wait_for(lambda: all(self.answers[n] >= before[n] + count for n in range(len(self._peers))))

    def wait_for_items(self):
        before = self.acknowledged
        self.wait_for(lambda: self.acknowledged > before)

    def open(self, first):
        return vizir.open(",".join(self._peers[first:] + self._peers[:first]))

    def _index(self):
        with self.open(0) as library:
            while not self.stopping.is_set():
                seeds = range(len(self.acknowledged), len(self.acknowledged) + BATCH)
                batch = self.folder / str(seeds[0])
                for seed in seeds:
                    draw(batch / f"{seed}.png", seed)
                self._index_until_acknowledged(library, batch)
                self.acknowledged |= {content_id(file.read_bytes()) for file in batch.iterdir()}

    def _index_until_acknowledged(self, library, batch):
        def attempt():
            with suppress(UnavailableError):
                return [library.index(batch, DESCRIPTORS, progress=self._note)]

        [report] = wait_until(attempt, 120)
        assert (report.done, report.problems, report.cancelled) == (BATCH, [], False)

    def _note(self, report):
        if report.done < report.total:
            self._extracting.set()

    def _search(self, number, example):
        with self.open(number) as library:
            while not self.stopping.wait(0.05):
                expected = self.acknowledged
                try:
                    hits = library.search(example, k=None, descriptors=DESCRIPTORS)
                except UnavailableError as error:
                    self.refusals.append(str(error))
                    continue
                found = [hit.id for hit in hits]
                assert len(found) == len(set(found))
                assert expected <= set(found)
                self.answers[number] += 1


def is_replicated(mesh):
    holders = Counter()
    for name in mesh.names("query"):
        with connect(mesh.address_of(name)) as channel:
            holders.update(PeerServiceStub(channel).Probe(Empty()).shards)
    return all(holders[shard] >= 2 for shard in ALL_SHARDS)


def test_nothing_is_lost_doubled_or_silently_left_out(tmp_path, library):
    with Mesh(tmp_path / "mesh", peers=3, replicas=2) as mesh, ThreadPoolExecutor(5) as pool:
        traffic = Traffic(mesh, tmp_path / "photos", pool)

        def kill(name):
            traffic.wait_for_extraction()
            mesh.kill(name)

        def revive(name):
            mesh.start(name)
            traffic.wait_for_items()
            traffic.wait_for_answers(2)

        try:
            traffic.start()
            traffic.wait_for_answers(1)
            traffic.wait_for(lambda: is_replicated(mesh))

            # Each client tries another peer first, and the one that indexes loses its own.
            kill("query-0")
            traffic.wait_for_answers(5)
            revive("query-0")

            with traffic.open(1) as remote:
                evaluation = pool.submit(remote.evaluate, DESCRIPTORS, sample=BATCH)
                traffic.wait_for(lambda: evaluation.done() or remote.evaluations())
                mesh.kill("evaluation")
                revive("evaluation")
                assert evaluation.result(120).answered == BATCH
            assert traffic.refusals == []

            for name in ("extractor-0", "nats", "persistence", "mongo"):
                kill(name)
                time.sleep(1)
                revive(name)
        finally:
            traffic.finish()

        library.index(traffic.folder, DESCRIPTORS)
        assert {item.id for item in library.items()} == traffic.acknowledged
        for name in mesh.names("query"):
            with vizir.open(mesh.address_of(name)) as remote:
                both = Pair(library, remote)
                both.same(len)
                both.items()
                both.problems()
                both.search(min(traffic.acknowledged), k=None, descriptors=DESCRIPTORS)
