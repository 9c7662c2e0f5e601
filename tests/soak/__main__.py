"""`make soak`: mixed load on a mesh whose processes are killed at random. docs/mesh.md has the method."""

import argparse
import logging
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

import vizir
from tests.soak.client import Client
from tests.soak.killer import Killer
from tests.soak.leaks import leaks, private_bytes
from tests.soak.state import differing, first_difference, state_of
from tests.support.mesh import Mesh
from vizir_services.rpc.retrying import retried

CLIENTS = 4
SPARED = ("query-2", "extractor-1")  # They live long enough to show a leak.


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description="Exits with 1 on any fault.")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--seed", type=int, default=0, help="of the calls and the kills")
    parser.add_argument("--pause", type=float, default=0.3, help="mean seconds between a client's calls")
    parser.add_argument("--calm", type=float, default=10, help="mean seconds from a restart to the next kill")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="vizir-soak-")).resolve()
    logging.basicConfig(filename=folder / "soak.log", level=logging.INFO, format="%(asctime)s %(message)s")
    print(f"The logs stay in {folder}, and so does the data if anything is wrong.", flush=True)
    mesh = Mesh(folder / "mesh", peers=3, extractors=2, environment={"VIZIR_WORKERS": "1"})
    with mesh, vizir.open(folder / "embedded") as reference:
        faults = load(mesh, reference, folder, options) + compare(mesh, reference)
        faults += leaks(mesh, options.seed) + tracebacks(mesh)
    print(f"Faults: {len(faults)}", *faults, sep="\n")
    if not faults:
        (mesh.folder / "logs").rename(folder / "logs")
        for data in ("mesh", "embedded", "files"):
            shutil.rmtree(folder / data)
    return bool(faults)


def load(mesh, reference, folder, options):
    peers = [mesh.address_of(name) for name in mesh.names("query")]
    # Each client starts at another peer, and the last knows only one.
    addresses = [",".join(peers[n:] + peers[:n]) for n in range(CLIENTS - 1)] + peers[:1]
    clients = [
        Client(address, folder / "files" / f"client{n}", options.seed, reference)
        for n, address in enumerate(addresses)
    ]
    killer, stopping, memory = Killer(mesh, options.seed, SPARED), threading.Event(), []
    with ThreadPoolExecutor(CLIENTS + 1) as pool:
        tasks = [pool.submit(client.run, stopping, options.pause) for client in clients]
        tasks.append(pool.submit(killer.run, stopping, options.calm))
        start = time.monotonic()
        try:
            for quarter in range(1, 5):
                wait(tasks, start + quarter * 15 * options.minutes - time.monotonic(), FIRST_EXCEPTION)
                memory.append({name: round(private_bytes(pid) / 1e6) for name, pid in mesh.pids.items()})
        finally:
            stopping.set()
    for task in tasks:
        task.result()
    print("Calls:", counted(sum((client.calls for client in clients), Counter())))
    print("Refusals:", counted(sum((client.refusals for client in clients), Counter())))
    print("Slowest call, with its retries: {:.0f} s ({})".format(*max(client.slowest for client in clients)))
    print("Kills:", counted(killer.kills))
    print("Private memory after each quarter, in MB:")
    for name in mesh.processes:
        print(f"  {name:12}", *(f"{sample.get(name, '-'):>5}" for sample in memory), flush=True)
    return [fault for client in clients for fault in client.faults]


def compare(mesh, reference):
    expected, faults = state_of(reference), []
    print("Compared:", ", ".join(f"{len(part):,} {name}" for name, part in expected.items()))
    for name in mesh.names("query"):
        with vizir.open(mesh.address_of(name)) as remote:
            # No peer keeps originals, so one reading of them will do.
            found = retried(partial(state_of, remote, with_originals=name == "query-0"), 60)
            unfinished = [job for job in remote.jobs() if job.state not in ("done", "cancelled")]
        faults += [f"{name}: job {job.id} is {job.state}" for job in unfinished]
        for part in differing(expected, found):
            faults.append(f"{name}, {part}: {first_difference(expected[part], found[part])}")
    reference.remove(reference.ids_where()[0])
    noticed = differing(state_of(reference, with_originals=False), found)
    print("With one item removed from the embedded library, these differ:", ", ".join(noticed))
    return faults if noticed else [*faults, "The comparison cannot fail."]


def tracebacks(mesh):
    counts = {name: mesh.logs(name).count("Traceback (most recent") for name in mesh.processes}
    return [f"{name} logged {count} tracebacks" for name, count in counts.items() if count]


def counted(counts):
    return f"{counts.total():,} ({', '.join(f'{count:,} {name}' for name, count in counts.most_common())})"


if __name__ == "__main__":
    sys.exit(main())
