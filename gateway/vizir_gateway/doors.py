"""`vizir serve`: any doors to one library, in one process."""

import asyncio
import socket
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import vizir
from vizir.errors import InvalidArgumentError
from vizir.library.interface import Library
from vizir.library.opening import default_folder
from vizir.paths import resolved
from vizir_gateway.cli.output import warn
from vizir_gateway.listening import address_of, listen, listen_as_usual
from vizir_gateway.mrml import Locations, Translator, serve_tcp
from vizir_gateway.warming import warm
from vizir_services.settings import Settings, host_and_port, is_loopback
from vizir_services.stopping import STOP_SECONDS, until_stopped
lazy from vizir_gateway.http.app import application
lazy from vizir_gateway.http.gateway import Gateway
lazy from vizir_gateway.http.mrml import mrml_route
lazy from vizir_gateway.http.roots import Roots
lazy from vizir_gateway.http.server import http_server
lazy from vizir_services.embedded import ServedLibrary, offering
lazy from vizir_services.logs import log_as_json
lazy from vizir_services.metrics import serving_metrics
lazy from vizir_services.running import hosting, log


@dataclass(frozen=True, kw_only=True)
class Doors:
    """Addresses. With none, HTTP is served at the usual one."""

    http: str | None = None
    grpc: str | None = None
    mrml: str | None = None
    mrml_public: bool = False
    image_location: str | None = None  # Templates for MRML.
    thumbnail_location: str | None = None


def serve_until_stopped(location: str | None, doors: Doors, settings: Settings) -> None:
    with until_stopped(patience=STOP_SECONDS), ExitStack() as stack:
        # Sockets come first, so that a busy port is told at once.
        http = None
        if doors.mrml and not (doors.mrml_public or is_loopback(host_and_port(doors.mrml)[0])):
            raise InvalidArgumentError("MRML has no login, so listening beyond loopback needs --mrml-public.")
        if doors.http:
            settings.check_bind(doors.http)
        if doors.http or not (doors.grpc or doors.mrml):
            http = stack.enter_context(listen(doors.http) if doors.http else listen_as_usual())
        mrml = stack.enter_context(listen(doors.mrml)) if doors.mrml else None
        base_url = page_address(http, settings) if http else None
        locations = Locations(base_url, doors.image_location, doors.thumbnail_location)
        library = stack.enter_context(_opened(location, doors, settings))
        warm(library)
        translator = Translator(library, locations)
        if mrml:
            print(f"MRML is at {address_of(mrml)}", flush=True)
            stack.enter_context(mrml_door(translator, mrml))
        if http:
            stack.enter_context(_http_door(library, translator, http, settings))
            print(f"The page is at {page_address(http, settings)}", flush=True)
            if settings.token:
                warn("The first time, add ?token= and the value of VIZIR_TOKEN.")
        while True:
            time.sleep(1)


def page_address(listener: socket.socket, settings: Settings) -> str:
    return f"{'https' if settings.tls_cert else 'http'}://{address_of(listener)}/"


@contextmanager
def _opened(location: str | None, doors: Doors, settings: Settings) -> Iterator[Library]:
    if settings.metrics:
        settings.check_bind(settings.metrics)
    if not (grpc := doors.grpc):
        with vizir.open(location) as library, _metrics(settings):
            yield library
        return

    log_as_json("embedded")
    settings = replace(settings, listen=grpc, data=Path(resolved(location or default_folder())))
    settings.check_bind(grpc)
    with (
        ServedLibrary(settings.data, settings.roots) as served,
        hosting(partial(offering, served), settings) as server,
    ):
        if doors != Doors(grpc=grpc):  # Alone, it is a service, whose log gives the address.
            print(f"gRPC is at {'grpcs' if settings.tls_cert else 'grpc'}://{server.address}", flush=True)
        with suppress(KeyboardInterrupt):
            yield served
    log.info("Stopped")


@contextmanager
def _metrics(settings: Settings) -> Iterator[None]:
    with ExitStack() as stack:
        if settings.metrics:
            print(f"Metrics are at http://{stack.enter_context(serving_metrics(settings))}/", flush=True)
        yield


@contextmanager
def mrml_door(translator: Translator, listener: socket.socket) -> Iterator[None]:
    stopped: Future[None] = Future()

    async def serve() -> None:
        serving = asyncio.create_task(serve_tcp(translator, listener))
        await asyncio.wrap_future(stopped)
        serving.cancel()

    with _in_background(serve(), partial(stopped.set_result, None)):
        yield


@contextmanager
def _http_door(
    library: Library, translator: Translator, listener: socket.socket, settings: Settings
) -> Iterator[None]:
    if not settings.tls_cert and not is_loopback(listener.getsockname()[0]):
        warn("Without TLS, the token and the pictures cross the network unencrypted.")
    gateway = Gateway(library, Roots(library, settings.roots))
    server = http_server(application(gateway, [mrml_route(translator, gateway.bodies)]), settings)

    def stop() -> None:
        server.should_exit = True
        gateway.stopping.set()

    try:
        with _in_background(server.serve([listener]), stop):
            yield
    finally:
        gateway.jobs.close()
        gateway.assessment_jobs.close()


@contextmanager
def _in_background(work: Coroutine[Any, Any, None], stop: Callable[[], None]) -> Iterator[None]:
    """On an event loop of its own, which leaves signals to the main thread."""
    thread = threading.Thread(target=asyncio.run, args=[work], name="door", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop()
        thread.join()
