"""Indexing through a running mesh, against the embedded library. Every process is counted."""

import os
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import vizir
from benchmarks.support.datasets import dataset, index_all
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_clock
from vizir_services.local.mesh import Mesh

_ROUNDS = 3


def measure(_: Options) -> Iterator[Row]:
    corel = dataset("corel1k")
    rounds = [(_embedded(corel), _through_mesh(corel)) for _ in range(_ROUNDS)]
    embedded = statistics.median(seconds for seconds, _ in rounds)
    shares = sorted((shares for _, shares in rounds), key=lambda shares: sum(shares.values()))[_ROUNDS // 2]
    parts = ", ".join(f"{name} {seconds:.2f}" for name, seconds in shares.items())
    total = sum(shares.values())
    detail = f"{total:.2f} s ({parts}); embedded {embedded:.2f} s"
    yield Row("Index corel1k through the mesh, CPU", total / embedded, "× embedded", ("≤", 2), detail)


def _embedded(photos: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = cpu_clock()
        with vizir.open(folder) as library:
            index_all(library, photos)
        return cpu_clock() - start


def _through_mesh(photos: Path) -> dict[str, float]:
    """The services are up before the clock starts. Their workers are not, as in the embedded run."""
    with tempfile.TemporaryDirectory() as folder, Mesh(Path(folder), peers=1) as mesh:
        before, start = {name: _cpu_of(pid) for name, pid in mesh.pids.items()}, cpu_clock()
        with vizir.open(mesh.address) as library:
            index_all(library, photos)
        shares = {"client": cpu_clock() - start}
        return shares | {name: _cpu_of(pid) - before[name] for name, pid in mesh.pids.items()}


def _cpu_of(pid: int) -> float:
    """Seconds used by a process and all its descendants, living or waited for."""
    parents, ticks = {}, {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = file.read_text().rpartition(")")[2].split()
        except OSError:
            continue  # It has ended.
        parents[int(file.parent.name)] = int(fields[1])
        ticks[int(file.parent.name)] = sum(map(int, fields[11:15]))
    family = [pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    return sum(ticks[member] for member in family) / os.sysconf("SC_CLK_TCK")
