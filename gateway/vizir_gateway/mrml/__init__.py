"""MRML, the XML protocol of the GNU Image Finding Tool, with VizIR's logical queries."""

from vizir_gateway.mrml.locations import Locations
from vizir_gateway.mrml.reading import LARGEST_REQUEST
from vizir_gateway.mrml.tcp import serve_tcp
from vizir_gateway.mrml.translator import Translator

__all__ = ["LARGEST_REQUEST", "Locations", "Translator", "serve_tcp"]
