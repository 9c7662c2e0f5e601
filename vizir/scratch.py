"""Room in the system's temporary folder, which may be full, and which a killed process must not litter."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from vizir.errors import StoreError
from vizir.files import PARTIAL

_PREFIX = "vizir-scratch-"


@contextmanager
def needing_room(what: str) -> Iterator[None]:
    """Turns the system's errors into a message that says what to do."""
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"The temporary folder cannot hold {what}: {error.strerror}. TMPDIR can name another."
        ) from error


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """For files that need a name. It is locked while in use, so the next call knows an abandoned one."""
    _delete_abandoned()
    with tempfile.TemporaryDirectory(PARTIAL, _PREFIX) as folder, ExitStack() as held:
        with suppress(OSError):  # Where nobody can lock, nobody deletes.
            held.enter_context(_locked(folder, fcntl.LOCK_EX))
        yield Path(folder)


def _delete_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*{PARTIAL}"):
        with suppress(OSError), _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
            # An empty one may be so new that its maker has yet to lock it.
            if folder.lstat().st_uid == os.getuid() and any(folder.iterdir()):
                shutil.rmtree(folder)


@contextmanager
def _locked(folder: str | Path, how: int) -> Iterator[None]:
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(handle, how)
        yield
    finally:
        os.close(handle)
