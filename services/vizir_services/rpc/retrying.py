"""Repeats a call that is safe to repeat, so that it outlasts the restart of a service."""

import time
from collections.abc import Callable

from vizir.errors import UnavailableError

PATIENCE = 10.0  # Seconds.
OUTAGE_SECONDS = 60.0  # How long a client waits in the middle of a job.


def retried[Result](call: Callable[[], Result], patience: float) -> Result:
    """Tries again for `patience` seconds from the first failure."""
    end = None
    while True:
        try:
            return call()
        except UnavailableError:
            end = end or time.monotonic() + patience
            if time.monotonic() >= end:
                raise
            time.sleep(0.1)
