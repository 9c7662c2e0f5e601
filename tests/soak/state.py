"""Everything that a library holds, as values that can be compared exactly."""

from msgspec.structs import replace

from tests.contract.comparing import plain
from vizir.store.records import LEVELS

_EXAMPLES = 20
_AT_ONCE = 10_000


def state_of(library, with_originals=True):
    items = library.items({"level": LEVELS})
    ids, wholes, status = [item.id for item in items], library.ids_where(), library.status()
    held = [descriptor.name for descriptor in status.descriptors]
    examples = wholes[:: len(wholes) // _EXAMPLES + 1]
    rows = [library.rows(ids[at : at + _AT_ONCE], held) for at in range(0, len(ids), _AT_ONCE)]
    parts = {
        "items": [replace(item, paths=(), tags=(), collections=()) for item in items],
        "files": [(item.id, item.paths) for item in items],
        "rows": [(each.present, each.values[each.present]) for some in rows for each in some.values()],
        "labels": [(item.id, item.tags, item.collections) for item in items],
        "schemes": sorted(library.schemes().items()),
        "problems": library.problems(),
        "status": [status],
        "searches": [library.rank(library.query(id, k=None)) for id in examples],
        "duplicates": library.duplicates(),
    }
    if with_originals:
        parts["originals"] = [b"".join(library.read_original(item)) for item in library.items()]
    return {name: plain(list(part)) for name, part in parts.items()}


def differing(expected, found):
    """The names of the parts."""
    return [name for name in found if expected[name] != found[name]]


def first_difference(expected, found):
    while isinstance(expected, list | tuple) and isinstance(found, list | tuple):
        pairs = [pair for pair in zip(expected, found, strict=False) if pair[0] != pair[1]]
        if not pairs:
            return f"{len(found)} entries, not {len(expected)}"
        expected, found = pairs[0]
    return f"{found!r:.600} is not {expected!r:.600}"
