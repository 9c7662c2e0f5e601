"""The folders that a request may list and index."""

import os
from collections.abc import Iterable

from vizir.errors import InvalidArgumentError, NotFoundError, PermissionDeniedError
from vizir.library.embedded import EmbeddedLibrary
from vizir.library.interface import Library
from vizir.paths import AnyPath, is_within, resolved, shown
lazy from vizir_services.library.roots import first_served_roots, own_roots

NO_ROOTS = "This server may read no folder. Start it with --root FOLDER to add pictures from there."


class Roots:
    """Without `given`, they are an embedded library's own folders. A remote library names none here."""

    def __init__(self, library: Library, given: Iterable[AnyPath] = ()) -> None:
        self._library = library
        self._given = [resolved(root) for root in given]

    def all(self) -> list[str]:
        if self._given or not isinstance(self._library, EmbeddedLibrary):
            return self._given
        return own_roots(self._library.store, self._library.folder)

    def pin(self) -> None:
        """Before a caller writes file records, which could name any folder."""
        if isinstance(self._library, EmbeddedLibrary):
            first_served_roots(self._library.store, self._library.folder)

    def folder(self, path: str) -> str:
        """The real path of a folder within the roots."""
        if not (roots := self.all()):
            raise PermissionDeniedError(NO_ROOTS)
        try:
            is_path = b"\0" not in os.fsencode(path) and os.path.isabs(path)
        except UnicodeError:
            is_path = False
        if not is_path:
            raise InvalidArgumentError(f"{path!r:.200} is not the full path of a folder.")
        # The name is judged first, so that a path outside the roots is not even looked up.
        if not (_inside(path := os.path.normpath(path), roots) and _inside(os.path.realpath(path), roots)):
            raise PermissionDeniedError(
                f"{shown(path):.200} is outside the folders that this server may read. See --root."
            )
        if not os.path.isdir(path):
            raise NotFoundError(f"{shown(path):.200}: no such folder")
        return os.path.realpath(path)

    def subfolders(self, folder: str) -> list[str]:
        """Hidden ones, and links that lead outside, are left out."""
        roots = self.all()
        try:
            with os.scandir(folder) as listing:
                paths = [entry.path for entry in listing if not entry.name.startswith(".")]
        except OSError as error:
            raise PermissionDeniedError(f"{shown(folder)} cannot be read: {error.strerror}.") from error
        found = (path for path in paths if os.path.isdir(path) and _inside(os.path.realpath(path), roots))
        return sorted(found, key=str.casefold)


def _inside(path: str, roots: list[str]) -> bool:
    return any(is_within(path, root) for root in roots)
