"""MPEG-7 Grid Layout and Region Locator: another descriptor on parts of the picture."""

from vizir_mpeg7.regions.descriptors import GridLayout, RegionLocator

__all__ = ["GridLayout", "RegionLocator"]
