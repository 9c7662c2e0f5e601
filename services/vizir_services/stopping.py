"""Stopping on a signal."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

STOP_SECONDS = 15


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
