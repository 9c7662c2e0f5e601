"""Search images and video by what they look like."""

from vizir.describing import describe, distance

__all__ = ["describe", "distance"]
