"""What a second peer gains, and whether the mesh bears many clients. It uses twice `--items`."""

import multiprocessing
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import vizir
from benchmarks.support.datasets import DEFAULT, UnavailableError
from benchmarks.support.peers import wait_for_shards
from benchmarks.support.synthetic import blends, large_library, real_descriptions
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import milliseconds
from vizir.columns.block import ALL_SHARDS, Shards
from vizir_services.local.mesh import Mesh
from vizir_services.query.sharding import share_out

_ROUNDS = 7
_CLIENTS = 32
_LOAD_SECONDS = 60
_PEERS = ("query-0", "query-1")


def measure(options: Options) -> Iterator[Row]:
    cores = sorted(os.sched_getaffinity(0))[-2:]
    if len(cores) < 2:
        raise UnavailableError("2 cores are needed, and there is 1.")
    queries, real = real_descriptions()
    location = large_library(blends, real, size := 2 * options.items)
    examples = [vizir.Example(values={name: q[name].values.tolist() for name in DEFAULT}) for q in queries]
    bare = _bare_gain(location, examples, cores)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        (Path(folder) / "persistence").symlink_to(location)
        mesh = Mesh(Path(folder), extractors=0, store="sqlite", evaluation=False)
        stack.callback(mesh.stop)
        mesh.start("nats", "persistence")
        seconds = []
        for name, core in zip(_PEERS, cores, strict=True):
            _start_loaded(mesh, name, core)
            seconds.append(_query_seconds(mesh.address, examples, location))
        one, two = seconds
        yield Row(
            f"Top 20 of {size:,} blends on two peers of one core each",
            one / two,
            "× faster than on one",
            ("≥", round(min(1.6, 0.9 * bare), 2)),
            f"{milliseconds(two)}; one peer {milliseconds(one)}; two bare processes gain {bare:.2f}×",
        )
        yield from _under_load(mesh, examples)


def _bare_gain(location: Path, examples: list[vizir.Example], cores: list[int]) -> float:
    """Two processes that each scan half of the items for every query, against one that scans them all."""
    context = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        pools = [
            stack.enter_context(ProcessPoolExecutor(1, context, _start_bare, (location, examples, core)))
            for core in cores
        ]

        def seconds(some: list[ProcessPoolExecutor]) -> float:
            shares = share_out(ALL_SHARDS, (ALL_SHARDS,) * len(some))
            start = time.perf_counter()
            for work in [pool.submit(_scan, share) for pool, share in zip(some, shares, strict=True)]:
                work.result()
            return time.perf_counter() - start

        seconds(pools)
        return statistics.median(seconds(pools[:1]) / seconds(pools) for _ in range(_ROUNDS))


_bare_scans: list[Callable[[Shards], object]] = []


def _start_bare(location: Path, examples: list[vizir.Example], core: int) -> None:
    """Prepares the queries beforehand, so that a bare process does nothing but scan."""
    os.sched_setaffinity(0, [core])
    library: Any = vizir.open(location)
    scanner = library._scanner._current()
    for prepared, _ in library._engine._pages([library.query(example) for example in examples]):
        _bare_scans.append(partial(scanner.scan, [prepared.scan]))


def _scan(shards: Shards) -> None:
    for scan in _bare_scans:
        scan(shards)


def _start_loaded(mesh: Mesh, name: str, core: int) -> None:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [core])
    try:
        mesh.start(name)
    finally:
        os.sched_setaffinity(0, allowed)
    wait_for_shards(mesh, name)


def _query_seconds(address: str, examples: list[vizir.Example], location: Path) -> float:
    with vizir.open(address) as library, vizir.open(location) as embedded:
        if any(library.search(example) != embedded.search(example) for example in examples):
            raise RuntimeError("The mesh and the embedded library give different hits.")
        times = []
        for _ in range(_ROUNDS):
            start = time.perf_counter()
            for example in examples:
                library.search(example)
            times.append((time.perf_counter() - start) / len(examples))
    return statistics.median(times)


def _under_load(mesh: Mesh, examples: list[vizir.Example]) -> Iterator[Row]:
    end = time.monotonic() + _LOAD_SECONDS
    errors: list[str] = []

    def client(number: int) -> int:
        answered, turns = 0, cycle(examples)
        with vizir.open(mesh.address_of(_PEERS[number % len(_PEERS)])) as library:
            while time.monotonic() < end:
                try:
                    library.search(next(turns))
                    answered += 1
                except vizir.VizirError as error:
                    errors.append(str(error))
        return answered

    with ThreadPoolExecutor(_CLIENTS) as pool:
        counts = pool.map(client, range(_CLIENTS))
        time.sleep(_LOAD_SECONDS / 3)  # Threads and their memory pools come into being first.
        early = _resident_bytes(mesh)
        time.sleep(max(end - time.monotonic(), 0))
        late = _resident_bytes(mesh)
        rate = sum(counts) / _LOAD_SECONDS
    load = f"{_CLIENTS} clients for {_LOAD_SECONDS} s"
    yield Row(f"Errors, {load}", len(errors), "", ("≤", 0), "; ".join([f"{rate:.0f} queries/s", *errors[:1]]))
    detail = f"{early / 1e6:.0f} MB after a third of the time, {late / 1e6:.0f} MB at the end"
    yield Row(f"Growth of memory, {load}", late / early, "×", ("≤", 1.1), detail)


def _resident_bytes(mesh: Mesh) -> int:
    """Of all processes, without mapped files, whose size would hide a leak."""
    pages = [Path(f"/proc/{pid}/statm").read_text().split() for pid in mesh.pids.values()]
    return sum(int(resident) - int(shared) for _, resident, shared, *_ in pages) * os.sysconf("SC_PAGE_SIZE")
