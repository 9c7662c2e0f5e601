"""The content tree over items of a library."""

import numpy as np

from vizir.columns.block import id_array, id_list
from vizir.items import Item
from vizir.library.interface import Library
from vizir.library.interface.browsing import MOST_ROWS
from vizir.library.references import Reference
from vizir.maps.content_tree import ContentTree
from vizir.maps.space import Space

_SAMPLE = 2000


class ItemTree(ContentTree):
    def __init__(self, library: Library, ids: list[str]) -> None:
        self._library = library
        self._ids = id_array(ids)
        sample = ids[:: max(len(ids) // _SAMPLE, 1)]
        rows = library.rows(sample)
        space = Space(rows)
        if len(sample) == len(ids) or not space.labels:
            vectors = space.vectors(rows, len(ids))
        else:
            batches = (ids[start : start + MOST_ROWS] for start in range(0, len(ids), MOST_ROWS))
            vectors = np.concatenate(
                [space.vectors(library.rows(batch, space.labels), len(batch)) for batch in batches]
            )
        super().__init__(vectors)

    def item(self, member: int) -> Item:
        return self._library.item(Reference(id_list(self._ids[member : member + 1])[0]))
