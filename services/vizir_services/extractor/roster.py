"""Extractors announce themselves over NATS."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from vizir.errors import UnavailableError
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.extractor_pb2 import ExtractorPresence
lazy from vizir_services.bus import Bus

NO_EXTRACTOR = "No extractor is running, or NATS is down. Start an extractor with: vizir service extractor"
_PRESENCE, _ROLL_CALL = "vizir.extractors", "vizir.extractors.call"
_EVERY_SECONDS = 1.0
_SILENT_SECONDS = 4.0


class Roster:
    def __init__(self, bus: Bus) -> None:
        self._heard: dict[str, tuple[float, int]] = {}
        self._lock = threading.Lock()
        bus.subscribe(_PRESENCE, ExtractorPresence, self._hear)
        with suppress(UnavailableError):
            bus.publish(_ROLL_CALL, Empty())

    def workers(self) -> dict[str, int]:
        """By address, for the extractors that were heard of lately."""
        since = time.monotonic() - _SILENT_SECONDS
        with self._lock:
            return {address: count for address, (when, count) in self._heard.items() if when > since}

    def addresses(self) -> list[str]:
        """Those heard of last. While NATS is away they are silent, and may well be running."""
        with self._lock:
            return list(self._heard)

    def _hear(self, presence: ExtractorPresence) -> None:
        now = time.monotonic()
        with self._lock:
            heard = self._heard | {presence.address: (now, presence.workers)}
            self._heard = {
                a: (when, n) for a, (when, n) in heard.items() if n and now - when < _SILENT_SECONDS
            }


@contextmanager
def announcing(bus: Bus, address: str, workers: int) -> Iterator[None]:
    due, leaving = threading.Event(), threading.Event()

    def announce(count: int) -> None:
        with suppress(UnavailableError):
            bus.publish(_PRESENCE, ExtractorPresence(address=address, workers=count))

    def repeat() -> None:
        while not leaving.is_set():
            announce(workers)
            due.wait(_EVERY_SECONDS)
            due.clear()
        announce(0)

    bus.subscribe(_ROLL_CALL, Empty, lambda _: due.set())
    thread = threading.Thread(target=repeat, name="vizir-announcer", daemon=True)
    thread.start()
    try:
        yield
    finally:
        leaving.set()
        due.set()
        thread.join(2 * _EVERY_SECONDS)
