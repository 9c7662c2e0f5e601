"""Opens every door to one library."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection

import vizir
from benchmarks.doors import clients
from benchmarks.doors.stage import Stage
from benchmarks.support.peers import wait_for_shards
from benchmarks.support.stopwatch import children
from benchmarks.support.timing import run
from vizir_services.local.mesh import Mesh
from vizir_services.local.process import Process, free_port

bare_process = partial(run, "python", "-c", "import numba, cv2")


@contextmanager
def opened_doors(stage: Stage) -> Iterator[list[clients.Door]]:
    """Python comes first."""
    grpc, http, mrml = free_port(), free_port(), free_port()
    command = [sys.executable, "-m", "vizir_gateway", "serve", f"--library={stage.location}"]
    command += [f"--root={stage.folder}", f"--image-location={clients.LOCATION}"]
    command += [f"--grpc=127.0.0.1:{grpc}", f"--http=127.0.0.1:{http}", f"--mrml=127.0.0.1:{mrml}"]
    with ExitStack() as stack:
        server = stack.enter_context(Process(command, stage.folder / "serve.log", "The page is at"))
        mesh = stack.enter_context(Mesh(stage.folder, store="sqlite", replicas=1))
        wait_for_shards(mesh, *mesh.names("query"))
        of_server, of_mesh = [server.pid or 0], list(mesh.pids.values())
        served = stack.enter_context(vizir.open(f"grpc://127.0.0.1:{grpc}"))
        meshed = stack.enter_context(vizir.open(mesh.address))
        connection = stack.enter_context(closing(HTTPConnection("127.0.0.1", http)))

        def workers() -> set[int]:
            return children(os.getpid()) - {*of_server, *of_mesh}

        yield [
            clients.LibraryDoor("Python", workers, lambda: None, stage.library),
            clients.CommandDoor("Command line", tuple, bare_process, stage.location),
            clients.LibraryDoor("gRPC", of_server.copy, served.revision, served),
            clients.LibraryDoor("Mesh", of_mesh.copy, meshed.revision, meshed),
            clients.HttpDoor(
                "HTTP", of_server.copy, partial(clients.fetch, connection, "models"), connection
            ),
            clients.MrmlDoor(
                "MRML", of_server.copy, partial(clients.exchange, mrml, "<mrml><get-sessions/></mrml>"), mrml
            ),
        ]
