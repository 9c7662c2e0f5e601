"""The MPEG-7 Texture Browsing descriptor."""

from vizir_mpeg7.texture_browsing.descriptor import TextureBrowsing, texture_browsing

__all__ = ["TextureBrowsing", "texture_browsing"]
