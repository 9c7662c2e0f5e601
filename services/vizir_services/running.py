"""Runs a service in this process until it is told to stop."""

import logging
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module

from vizir_services.logs import log_as_json
from vizir_services.metrics import serving_metrics
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings, host_and_port, is_loopback

STOP_SECONDS = 15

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
    with ExitStack() as stack:
        metrics = stack.enter_context(serving_metrics(settings))
        server = stack.enter_context(Server(settings))
        stack.enter_context(module.running(settings, server))
        server.start()
        stack.callback(server.stop)  # First, so that calls finish before what they use is closed.
        if not settings.tls_cert and not is_loopback(host_and_port(settings.listen)[0]):
            log.warning("Without TLS, the token and the pictures cross the network unencrypted")
        log.info("Serving", extra={"address": server.address, "metrics": metrics})
        yield server


@contextmanager
def until_stopped(patience: float | None = None) -> Iterator[None]:
    """Ctrl-C, SIGTERM or SIGHUP ends the block. The process exits `patience` seconds later at the latest."""
    stopping = False

    def stop(*_: object) -> None:
        nonlocal stopping
        if stopping:  # A second signal must not cut the tidying short.
            return
        stopping = True
        if patience:
            timer = threading.Timer(patience, os._exit, [1])
            timer.daemon = True
            timer.start()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        signal.signal(signal.SIGHUP, stop)
    with suppress(KeyboardInterrupt):
        yield
