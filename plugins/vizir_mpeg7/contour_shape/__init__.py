"""Contour Shape: the dents in a shape's outline."""

from vizir_mpeg7.contour_shape.descriptor import ContourShape, contour_shape

__all__ = ["ContourShape", "contour_shape"]
