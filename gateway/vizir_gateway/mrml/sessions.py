"""Sessions outlive connections, and clients do not close them."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from vizir_gateway.mrml.algorithms import DEFAULT_ALGORITHM, Settings
from vizir_gateway.mrml.catalogue import WHOLE_LIBRARY

MOST_SESSIONS = 10_000
IDLE_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Configuration:
    algorithm: str = DEFAULT_ALGORITHM
    collection: str = WHOLE_LIBRARY
    settings: Settings = field(default_factory=Settings)


@dataclass
class Session:
    id: str
    user: str
    name: str
    last_used: float
    # None after a configuration has failed.
    configuration: Configuration | None = field(default_factory=Configuration)
    has_queried: bool = False


class Sessions:
    """Threads may share it."""

    def __init__(self, most: int = MOST_SESSIONS, clock: Callable[[], float] = time.monotonic) -> None:
        self._most = most
        self._clock = clock
        self._lock = threading.Lock()
        self._by_id: dict[str, Session] = {}  # The longest idle comes first.

    def open(self, user: str, name: str) -> Session:
        with self._lock:
            self._expire()
            if len(self._by_id) >= self._most:
                # Some clients open one for every page, and never use it.
                unused = (id for id, session in self._by_id.items() if not session.has_queried)
                del self._by_id[next(unused, next(iter(self._by_id)))]
            while (id := str(1 + secrets.randbelow(2**31 - 1))) in self._by_id:
                pass
            session = self._by_id[id] = Session(id, user, name, self._clock())
            return session

    def get(self, id: str) -> Session | None:
        with self._lock:
            self._expire()
            if session := self._by_id.pop(id, None):
                session.last_used = self._clock()
                self._by_id[id] = session
            return session

    def of(self, user: str) -> list[Session]:
        with self._lock:
            self._expire()
            return [session for session in self._by_id.values() if session.user == user]

    def delete(self, id: str) -> None:
        with self._lock:
            self._by_id.pop(id, None)

    def _expire(self) -> None:
        oldest_kept = self._clock() - IDLE_SECONDS
        while (first := next(iter(self._by_id.values()), None)) and first.last_used < oldest_kept:
            del self._by_id[first.id]
