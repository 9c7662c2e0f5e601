"""Settings of the whole process that are changed only while some thread decodes."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from weakref import WeakSet


class _Use:
    """Held weakly, so that one which Ctrl-C has cut short still ends."""


class SharedChange:
    """A process-wide change that the first thread in makes and the last thread out undoes."""

    def __init__(self, change: Callable[[], Iterator[None]]) -> None:
        self._change: Callable[[], AbstractContextManager[None]] = contextmanager(change)
        self._lock = threading.RLock()
        self._uses = WeakSet[_Use]()
        self._undo = ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        use = _Use()
        try:
            with self._lock:
                if not self._uses:
                    self._undo.close()
                    self._undo.enter_context(self._change())
                self._uses.add(use)
            yield
        finally:
            with self._lock:
                self._uses.discard(use)
                if not self._uses:
                    self._undo.close()
