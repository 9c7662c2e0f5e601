"""The document around the descriptors.

What the schema has no place for goes in `<?vizir ...?>` instructions, which other readers pass over.
"""

import os
from urllib.parse import quote, unquote_to_bytes

import numpy as np
from lxml import etree

from vizir.plugin import (
    Description,
    DescriptionFile,
    DescriptionFormat,
    Descriptor,
    InvalidArgumentError,
    find_descriptor,
)
from vizir_mpeg7.xml.elements import NAMESPACE, Children, Element, add, fault, name_of
from vizir_mpeg7.xml.types import TYPES, XmlType

_XSI = "http://www.w3.org/2001/XMLSchema-instance"
_TYPE = f"{{{_XSI}}}type"
_NAMESPACES = (NAMESPACE, "urn:mpeg:mpeg7:schema:2004")
_HOLDERS = [f"{{{space}}}{name}" for space in _NAMESPACES for name in ("Descriptor", "VisualDescriptor")]
_BY_NAME = {kind.name: kind for kind in TYPES}


class Mpeg7Xml(DescriptionFormat):
    name = "mpeg7-xml"

    def holds(self, descriptor: Descriptor) -> bool:
        return any(kind.holds(descriptor) for kind in TYPES)

    def write(self, file: DescriptionFile) -> bytes:
        root = etree.Element(f"{{{NAMESPACE}}}Mpeg7", nsmap={None: NAMESPACE, "xsi": _XSI})
        if file.picture is not None:
            _remark(root, "picture", file.picture)
        if file.computed_elsewhere:
            _remark(root, "computed", "elsewhere")
        unit = add(root, "DescriptionUnit", **{_TYPE: "DescriptorCollectionType"})
        for description in file.descriptions:
            _write_descriptor(unit, description)
        return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)

    def read(self, content: bytes) -> DescriptionFile:
        root = _parse(content)
        descriptions = [_read_descriptor(element) for element in root.iter(*_HOLDERS)]
        if not descriptions:
            raise fault(root, "the document holds no Descriptor")
        return DescriptionFile(
            descriptions, _remarked(root, "picture"), _remarked(root, "computed") == "elsewhere"
        )


def _parse(content: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        reason = " ".join(error.msg.partition(", line ")[0].split())
        raise InvalidArgumentError(f"line {error.lineno or 1}: not well-formed XML: {reason:.200}") from None
    # MPEG-7 has no DTD, and only a DOCTYPE can bring entities.
    if root.getroottree().docinfo.internalDTD is not None:
        raise fault(root, "a DOCTYPE comes before this line; it is refused, as it can declare entities")
    if name_of(root) != "Mpeg7" or etree.QName(root).namespace not in _NAMESPACES:
        raise fault(root, f"the root must be Mpeg7 in the namespace {NAMESPACE}, not {root.tag!r:.80}")
    return root


def _write_descriptor(unit: Element, description: Description) -> None:
    descriptor = description.descriptor
    kind = next((kind for kind in TYPES if kind.holds(descriptor)), None)
    if kind is None:
        raise InvalidArgumentError(f"MPEG-7 XML has no form for {descriptor.label}.")
    element = add(unit, "Descriptor", **{_TYPE: kind.name})
    kind.write(element, description)
    if _inferred(kind, element).descriptor != descriptor:
        _remark(element, "descriptor", descriptor.label)


def _read_descriptor(element: Element) -> Description:
    name = element.get(_TYPE, "").strip().rpartition(":")[2]
    if name not in _BY_NAME:
        raise fault(element, f"the xsi:type {name!r:.60} is not one of {', '.join(_BY_NAME)}")
    kind = _BY_NAME[name]
    inferred = _inferred(kind, element)
    if (spelling := _remarked(element, "descriptor")) is None:
        return inferred
    try:
        stated = Description(find_descriptor(spelling), inferred.values)
    except InvalidArgumentError as error:
        raise fault(element, str(error)) from None
    if not (kind.holds(stated.descriptor) and _agree(kind, stated, inferred)):
        raise fault(element, f"these are not values of {stated.descriptor.label}")
    return stated


def _agree(kind: XmlType, stated: Description, inferred: Description) -> bool:
    """Whether the stated parameters differ only in what the elements do not show."""
    if stated.descriptor.length != inferred.descriptor.length:
        return False
    first, second = etree.Element("Descriptor"), etree.Element("Descriptor")
    kind.write(first, stated)
    kind.write(second, inferred)
    return etree.tostring(first) == etree.tostring(second)


def _inferred(kind: XmlType, element: Element) -> Description:
    spelling, row = kind.read(children := Children(element))
    children.finish()
    descriptor = find_descriptor(spelling)
    return Description(descriptor, np.array(row, descriptor.dtype))


def _remark(parent: Element, name: str, text: str) -> None:
    parent.insert(0, etree.PI("vizir", f'{name}="{quote(os.fsencode(text), "/ (),=")}"'))


def _remarked(parent: Element, name: str) -> str | None:
    for child in parent:
        is_ours = isinstance(child, etree._ProcessingInstruction) and child.target == "vizir"
        if is_ours and (text := child.get(name)) is not None:
            return os.fsdecode(unquote_to_bytes(text))
    return None
