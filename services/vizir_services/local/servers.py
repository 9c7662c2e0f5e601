"""NATS and MongoDB on loopback. Each is a `Process` whose `url` is its address."""

import shutil
from pathlib import Path

from vizir.errors import NotFoundError
from vizir_services.local.process import Process, free_port


def nats_server(folder: Path, *options: str) -> Process:
    port = str(free_port())
    command = [program("nats-server"), "--addr", "127.0.0.1", "--port", port, "--jetstream"]
    command += ["--store_dir", str(folder / "nats"), *options]
    return Process(command, folder / "logs" / "nats.log", "Server is ready", f"nats://127.0.0.1:{port}")


def mongod(folder: Path, *options: str) -> Process:
    port = str(free_port())
    command = [program("mongod"), "--bind_ip", "127.0.0.1", "--port", port, "--nounixsocket", "--quiet"]
    command += ["--dbpath", str(folder / "mongo"), "--wiredTigerCacheSizeGB", "0.5", *options]
    (folder / "mongo").mkdir(parents=True, exist_ok=True)
    log = folder / "logs" / "mongo.log"
    return Process(command, log, "Waiting for connections", f"mongodb://127.0.0.1:{port}")


def program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise NotFoundError(f"{name} is not on PATH. In a checkout, `make servers` gets it.")
