"""Settings of the whole process that are changed only while some thread decodes."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager


class SharedChange:
    """A process-wide change that the first thread in makes and the last thread out undoes."""

    def __init__(self, change: Callable[[], Iterator[None]]) -> None:
        self._change: Callable[[], AbstractContextManager[None]] = contextmanager(change)
        self._lock = threading.Lock()
        self._users = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._change())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()
