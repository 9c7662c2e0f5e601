"""MPEG-7 XML (ISO/IEC 15938-3), laid out as the reference software writes it."""

from vizir_mpeg7.xml.document import Mpeg7Xml

__all__ = ["Mpeg7Xml"]
