"""Examples and labels that were sent. They stay in memory, and the least recently used go first."""

import threading
from collections import OrderedDict

from vizir.errors import NotFoundError
from vizir.store.records import content_id
from vizir_gateway.http import limits


class Uploads:
    def __init__(self, size: int = limits.UPLOADS_KEPT, count: int = limits.MOST_UPLOADS) -> None:
        self._room = size
        self._count = count
        self._contents: OrderedDict[str, bytes] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, content: bytes) -> str:
        id = content_id(content)
        with self._lock:
            self._room += len(self._contents.pop(id, b"")) - len(content)
            self._contents[id] = content
            while self._room < 0 or len(self._contents) > self._count:
                self._room += len(self._contents.popitem(last=False)[1])
        return id

    def get(self, id: str, what: str = "picture") -> bytes:
        with self._lock:
            if id not in self._contents:
                raise NotFoundError(f"The server no longer holds that {what}. Upload it again.")
            self._contents.move_to_end(id)
            return self._contents[id]
