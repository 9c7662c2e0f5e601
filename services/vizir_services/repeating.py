"""Work that a service does from time to time."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vizir.errors import VizirError

_log = logging.getLogger(__name__)


@contextmanager
def repeating(
    work: Callable[[], None], pause: float, *, first_after: float | None = None, patience: float = 1.0
) -> Iterator[None]:
    """On a thread, whatever it raises. The block's end waits `patience` seconds for work under way."""
    stopping = threading.Event()

    def repeat() -> None:
        wait = pause if first_after is None else first_after
        while not stopping.wait(wait):
            wait = pause
            try:
                work()
            except Exception as error:
                if not stopping.is_set():
                    trace = not isinstance(error, VizirError | OSError)
                    _log.warning("%s will try again: %s", work.__name__, error, exc_info=trace)

    thread = threading.Thread(target=repeat, name=work.__name__, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(patience)
