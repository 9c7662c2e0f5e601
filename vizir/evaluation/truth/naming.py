"""Matches the names in ground truth to items, which pass by once."""

import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from urllib.parse import unquote


class Matcher:
    """The closest fit wins: an id, a whole path, the end of one, then one without extension or case."""

    def __init__(self, names: Iterable[str], *, quoted: bool = False) -> None:
        """`quoted` names are first read as having %20 for a space."""
        self._forms = {name: _forms(name)[:: -1 if quoted else 1] for name in dict.fromkeys(names)}
        self._wanted = {form.casefold() for forms in self._forms.values() for form in forms}
        self._last_parts = {form.rpartition("/")[2] for form in self._wanted}
        self._found: dict[str, list[tuple[str, str]]] = {}  # By folded name: ids and paths.
        self._outermost: list[str] = []

    def see(self, ids: list[str], paths: list[str]) -> None:
        plain = list(map(_plain, paths))
        if known := self._outermost + plain:
            self._outermost = [min(known), max(known)]
        for id, path in zip(ids, plain, strict=True):
            for key in self._wanted.intersection((id, *self._ends(path.casefold()))):
                self._found.setdefault(key, []).append((id, path))

    @property
    def first_path(self) -> str:
        return min(self._outermost, default="")

    def matches(self) -> dict[str, set[str]]:
        """The ids that each name may mean."""
        root = common_folder(self._outermost)
        return {name: self._closest(forms, root) for name, forms in self._forms.items()}

    def _ends(self, path: str) -> Iterator[str]:
        for whole in (path, posixpath.splitext(path)[0]):
            if whole.rpartition("/")[2] in self._last_parts:
                parts = whole.split("/")
                yield from ("/".join(parts[first:]) for first in range(len(parts)))

    def _closest(self, forms: list[str], root: str) -> set[str]:
        for form in forms:
            if found := self._found.get(form.casefold()):
                fits = [_fit(form, id, path, root) for id, path in found] if found[1:] else [()]
                best = max(fits)
                return {id for (id, _), fit in zip(found, fits, strict=True) if fit == best}
        return set()


def common_folder(paths: Collection[str]) -> str:
    """With its closing slash, or empty."""
    first, last = min(paths, default=""), max(paths, default="")
    while not last.startswith(folder := first[: first.rfind("/") + 1]):
        first = folder[:-1]
    return folder


def _fit(name: str, id: str, path: str, root: str) -> tuple[bool, ...]:
    # "1.jpg" beside "old/1.jpg" is the one at the top.
    exact, stem = (name, root + name), posixpath.splitext(path)[0]
    return name == id, path in exact, path.endswith(f"/{name}"), stem in exact, stem.endswith(f"/{name}")


def _forms(name: str) -> list[str]:
    """As it is written, and with the %20 of qrels and links read."""
    spellings = dict.fromkeys((name, unquote(name.removeprefix("file://"), errors="surrogateescape")))
    return [re.sub(r"^(\.\./)+", "", _plain(spelling.strip())) for spelling in spellings]


def _plain(path: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/"))
