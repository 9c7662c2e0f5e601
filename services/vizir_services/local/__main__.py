"""Runs a whole mesh on this machine until Ctrl-C."""

import argparse
import fcntl
import sys
import time
from pathlib import Path

from vizir.errors import InvalidArgumentError, VizirError
from vizir_services.local.mesh import Mesh
from vizir_services.stopping import until_stopped


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m vizir_services.local", description=__doc__)
    parser.add_argument("folder", type=Path, help="for its data and logs")
    parser.add_argument("--port", type=int, default=50051, help="the first peer's; 0 for any")
    parser.add_argument("--peers", type=_count, default=2)
    parser.add_argument("--extractors", type=_count, default=1)
    parser.add_argument("--replicas", type=_count, default=2)
    parser.add_argument("--store", choices=["mongodb", "sqlite"], default="mongodb")
    try:
        with until_stopped():
            _run(Mesh(**vars(parser.parse_args())))
    except (VizirError, OSError) as error:
        sys.exit(f"Error: {error}")
    print("Stopped.")


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 64:
        raise argparse.ArgumentTypeError("must be from 1 to 64")
    return int(text)


def _run(mesh: Mesh) -> None:
    mesh.folder.mkdir(parents=True, exist_ok=True)
    with (mesh.folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InvalidArgumentError(f"A mesh is already running in {mesh.folder}.") from None
        print(f"Starting {', '.join(mesh.processes)}. Logs are in {mesh.folder / 'logs'}.", flush=True)
        with mesh:
            print(f"Ready. Ctrl-C stops it.\n\n  export VIZIR_LIBRARY={mesh.address}\n", flush=True)
            _watch(mesh)


def _watch(mesh: Mesh) -> None:
    running = set(mesh.processes)
    while True:
        time.sleep(1)
        for name in running - mesh.pids.keys():
            running.remove(name)
            print(f"{name} has stopped. See {mesh.processes[name].log}.", flush=True)


if __name__ == "__main__":
    main()
