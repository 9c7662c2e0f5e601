"""Where each part lies in a row. Five-bit and three-bit fields fill the top of their byte."""

from vizir_mpeg7.dominant_color.clustering import MOST_COLORS

# Eight bytes each, one for each colour.
SHARES, REDS, GREENS, BLUES, VARIANCES, COHERENCY = range(0, 6 * MOST_COLORS, MOST_COLORS)
LENGTH = COHERENCY + 1

STEP = 8  # What one level of a five-bit field adds to its byte.
VARIANCE_BITS = (128, 64, 32)  # For L, u and v.
