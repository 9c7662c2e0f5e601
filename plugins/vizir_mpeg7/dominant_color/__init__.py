"""The MPEG-7 Dominant Color descriptor."""

from vizir_mpeg7.dominant_color.descriptor import DominantColor

__all__ = ["DominantColor"]
