"""How histograms become rows."""

import numpy as np

from vizir.plugin import Array


def rooted(counts: Array) -> Array:
    """255 × √share for each bin, as flat `uint8`; all 0 if nothing was counted.

    The root keeps a few full bins from deciding a city-block distance alone.
    """
    row: Array = np.rint(255 * np.sqrt(counts / (counts.sum() or 1))).astype(np.uint8)
    return row.reshape(-1)
