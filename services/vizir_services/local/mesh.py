"""Starts and stops every process of a mesh."""

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, Self

from vizir_services.local.process import Process, free_port
from vizir_services.local.servers import mongod, nats_server

# Each stage needs those before it.
_STAGES = (("nats", "mongo"), ("persistence",), ("extractor", "query"), ("evaluation",))


class Mesh:
    """Its processes are nats, mongo, persistence, evaluation, extractor-0... and query-0...

    One that is started again has the same port and data. `environment` adds variables for the services.
    """

    def __init__(
        self,
        folder: Path,
        *,
        peers: int = 2,
        extractors: int = 1,
        store: Literal["mongodb", "sqlite"] = "mongodb",
        replicas: int = 2,
        evaluation: bool = True,
        port: int | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.folder = folder.absolute()
        self.processes = {"nats": nats_server(self.folder)}
        if store == "mongodb":
            self.processes["mongo"] = mongod(self.folder)
        persistence_port = free_port()
        self.variables = {
            "VIZIR_NATS": self.processes["nats"].url,
            "VIZIR_STORE": self.processes["mongo"].url if store == "mongodb" else "",
            "VIZIR_PERSISTENCE": f"127.0.0.1:{persistence_port}",
            "VIZIR_REPLICAS": str(replicas),
            "VIZIR_ADVERTISE": "",
            "VIZIR_METRICS": "127.0.0.1:0",
            **(environment or {}),
        }
        self._declare("persistence", persistence_port)
        for number in range(extractors):
            self._declare(f"extractor-{number}")
        for number in range(peers):
            self._declare(f"query-{number}", None if number else port)
        if evaluation:
            self._declare("evaluation")

    def _declare(self, name: str, port: int | None = None) -> None:
        listen = f"127.0.0.1:{port or free_port()}"
        own = {"VIZIR_LISTEN": listen, "VIZIR_DATA": str(self.folder / name)}
        environment = {**os.environ, **self.variables, **own}
        self.processes[name] = Process(
            [sys.executable, "-m", "vizir_gateway", "service", _kind(name)],
            self.folder / "logs" / f"{name}.log",
            '"message": "Serving"',
            f"{'grpcs' if environment.get('VIZIR_TLS_CERT') else 'grpc'}://{listen}",
            environment,
        )

    @property
    def address(self) -> str:
        """The first live peer's, for `vizir.open`."""
        live = [name for name in self.names("query") if self.processes[name].pid]
        return self.address_of(live[0] if live else "query-0")

    def address_of(self, name: str) -> str:
        return self.processes[name].url

    def names(self, *kinds: str) -> list[str]:
        return [name for name in self.processes if _kind(name) in kinds]

    @property
    def pids(self) -> dict[str, int]:
        """Of those that are running."""
        return {name: pid for name, process in self.processes.items() if (pid := process.pid)}

    def logs(self, name: str) -> str:
        return self.processes[name].log.read_text(errors="replace")

    def add(self, kind: Literal["query", "extractor"]) -> str:
        """Starts one more, and returns its name."""
        self._declare(name := f"{kind}-{len(self.names(kind))}")
        self.start(name)
        return name

    def start(self, *names: str) -> None:
        """Those named, or all. It returns once they serve."""
        for stage in self._stages(names or self.processes):
            for process in stage:
                process.launch()
            for process in stage:
                process.wait_until_ready()

    def stop(self, *names: str) -> None:
        """Those named, or all, in good order."""
        for stage in reversed(self._stages(names or self.processes)):
            for process in stage:
                process.terminate()
            for process in stage:
                process.wait()

    def kill(self, name: str) -> None:
        self.processes[name].kill()

    def _stages(self, names: Iterable[str]) -> list[list[Process]]:
        chosen = {name: self.processes[name] for name in names}
        return [[chosen[name] for name in chosen if _kind(name) in kinds] for kinds in _STAGES]

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def _kind(name: str) -> str:
    return name.partition("-")[0]
