"""Runs a service in this process until it is told to stop."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from importlib import import_module

from vizir_services.logs import log_as_json
from vizir_services.metrics import serving_metrics
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings, host_and_port, is_loopback
from vizir_services.stopping import STOP_SECONDS, until_stopped

log = logging.getLogger(__name__)


def run(name: str, settings: Settings) -> None:
    log_as_json(name)
    with until_stopped(patience=STOP_SECONDS), serving(name, settings):
        while True:
            time.sleep(1)
    log.info("Stopped")


@contextmanager
def serving(name: str, settings: Settings) -> Iterator[Server]:
    """`name` is one of the four services, or "embedded"."""
    module = import_module("vizir_services." + (name if name == "embedded" else f"{name}.service"))
    with hosting(module.running, settings) as server:
        yield server


@contextmanager
def hosting(
    running: Callable[[Settings, Server], AbstractContextManager[None]], settings: Settings
) -> Iterator[Server]:
    with ExitStack() as stack:
        metrics = stack.enter_context(serving_metrics(settings))
        server = stack.enter_context(Server(settings))
        stack.enter_context(running(settings, server))
        server.start()
        stack.callback(server.stop)  # First, so that calls finish before what they use is closed.
        if not settings.tls_cert and not is_loopback(host_and_port(settings.listen)[0]):
            log.warning("Without TLS, the token and the pictures cross the network unencrypted")
        log.info("Serving", extra={"address": server.address, "metrics": metrics})
        yield server
