"""A peer's name and folder. It keeps both over a restart, and so finds its shards on disk."""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path


@contextmanager
def claimed_identity(data: Path) -> Iterator[tuple[str, Path]]:
    """Peers may share a data folder: each takes the first place in it that no other has locked."""
    for number in count(1):
        folder = data / f"peer-{number}"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (folder / "name").open("a+") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            file.seek(0)
            if not (name := file.read().strip()):
                print(name := secrets.token_hex(8), file=file, flush=True)
            yield name, folder
            return
