"""Opens a library by its location."""

import os
import re
from pathlib import Path

lazy import platformdirs

from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.library.interface import Library
from vizir.paths import AnyPath, resolved, shown
from vizir.registry import installed_entry_points
lazy from vizir.library.embedded import DATABASE, EmbeddedLibrary

_ADDRESS = re.compile(r"([a-z][a-z0-9+]+)://", re.IGNORECASE)


def open(location: AnyPath | None = None, *, token: str | None = None, create: bool = True) -> Library:
    """Open the library in a folder, creating it if need be, or at `grpc://host:port`.

    The default is `VIZIR_LIBRARY`, or else a folder among the user's data.
    token: for a server that asks for one. The default is `VIZIR_TOKEN`.
    create: if false, a folder without a library is an error.
    """
    if location is None:
        location = os.environ.get("VIZIR_LIBRARY") or default_folder()
    if isinstance(location, str) and (address := _ADDRESS.match(location)):
        for entry in installed_entry_points().select(group="vizir.libraries", name=address[1].lower()):
            library: Library = entry.load()(location, token=token)
            return library
        raise InvalidArgumentError(f"No installed package opens libraries at {address[0]} addresses.")

    folder = Path(resolved(location))
    if not create and _is_absent(folder / DATABASE):
        raise NotFoundError(f"There is no library in {shown(folder)}. Indexing or importing starts one.")
    return EmbeddedLibrary(folder)


def _is_absent(file: Path) -> bool:
    """Opening explains every other obstacle."""
    try:
        file.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def default_folder() -> Path:
    return platformdirs.user_data_path("vizir")
