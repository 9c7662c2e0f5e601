"""Reads an item's content back from its files."""

from contextlib import suppress
from pathlib import Path

from vizir.search.query import Example
from vizir.store.interface import Store
from vizir.store.records import content_id


def read_original(store: Store, id: str) -> Example | None:
    """From any file that still holds it."""
    for file in store.files_of([id]):
        with suppress(OSError):
            path = Path(file.path)
            if (
                path.is_file()
                and path.stat().st_size == file.size
                and content_id(content := path.read_bytes()) == id
            ):
                return Example(content=content, name=file.path)
    return None
