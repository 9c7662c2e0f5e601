import numpy as np

from vizir.search.scanning import scanner
from vizir.store.records import name_id


def test_the_listing_follows_writes_while_large_blocks_stay_merged(library, monkeypatch):
    monkeypatch.setattr(scanner, "_LARGE_FROM", 50)
    held = set()

    def add(prefix, count, descriptor, length):
        names = [f"{prefix}-{number}" for number in range(count)]
        library.add_descriptions(names, {descriptor: np.zeros((count, length), np.uint8)})
        held.update(map(name_id, names))
        assert library.ids_where() == sorted(held)

    add("a", 200, "edge-histogram", 80)
    add("b", 100, "color-structure(bins=32)", 32)
    add("c", 2, "edge-histogram", 80)
    library.remove("a-7")
    held.remove(name_id("a-7"))
    add("d", 60, "color-structure(bins=64)", 64)
