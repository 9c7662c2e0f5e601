"""Which paths each machine has indexed into a shared library, and so whose files it can vouch for."""

from collections.abc import Callable, Sequence

import msgspec

from vizir.paths import is_within
from vizir.store.documents import body_of
from vizir.store.interface import Store
from vizir.store.records import Change, Document, Record

_KIND = "machine"


class _Claim(Record, frozen=True):
    paths: list[str]


def paths_by_machine(store: Store) -> dict[str, list[str]]:
    return {document.name: body_of(document, _Claim).paths for document in store.documents(_KIND)}


def claim_paths(store: Store, machine: str, paths: Sequence[str]) -> Callable[[str], bool]:
    """Returns a test of whether a path is this machine's alone. A file elsewhere may be there, unseen."""
    claims = paths_by_machine(store)
    known = claims.pop(machine, [])
    own: list[str] = []
    for path in sorted({*known, *paths}, key=lambda path: path.split("/")):
        if not (own and is_within(path, own[-1])):
            own.append(path)
    if own != known:
        store.write(Change(documents=[Document(_KIND, machine, msgspec.to_builtins(_Claim(own)))]))
    others = [path for claimed in claims.values() for path in claimed]
    return lambda path: any(is_within(path, p) for p in own) and not any(is_within(path, p) for p in others)
