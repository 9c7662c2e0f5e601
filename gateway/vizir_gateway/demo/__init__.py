"""A small labelled collection to try searching on: coats of arms, drawn on the spot."""

from vizir_gateway.demo.collection import draw_collection

__all__ = ["draw_collection"]
