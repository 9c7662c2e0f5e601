"""Long waits that no file is to blame for."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_REMINDER_SECONDS = 60

# A worker forwards this log, and each message earns it several minutes.
_log = logging.getLogger("vizir.waiting")


@contextmanager
def waiting_for(what: str) -> Iterator[None]:
    """Tells the user of a wait, such as a download, and keeps it from counting against a timeout."""
    is_over = threading.Event()

    def remind() -> None:
        while not is_over.wait(_REMINDER_SECONDS):
            _log.warning("%s: not done yet.", what)

    _log.warning("%s.", what)
    reminder = threading.Thread(target=remind, daemon=True)
    reminder.start()
    try:
        yield
    finally:
        is_over.set()
        reminder.join()
