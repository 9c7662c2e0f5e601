"""Descriptions as MPEG-7 XML. The format itself is a plugin."""

import os
from collections.abc import Iterable
from functools import cache

from vizir.descriptors.contract import Description
from vizir.descriptors.formats import FORMATS, DescriptionFile, DescriptionFormat
from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.paths import AnyPath, resolved, shown

LARGEST_XML = 2**24


@cache
def xml_format() -> DescriptionFormat:
    return FORMATS.create("mpeg7-xml")


def to_xml(descriptions: Description | Iterable[Description]) -> bytes:
    """One MPEG-7 document, in UTF-8."""
    listed = list(descriptions) if isinstance(descriptions, Iterable) else [descriptions]
    if not (listed and all(isinstance(description, Description) for description in listed)):
        raise InvalidArgumentError("to_xml takes one or more descriptions, as vizir.describe returns them.")
    return xml_format().write(DescriptionFile(listed))


def from_xml(source: AnyPath | bytes) -> list[Description]:
    """The descriptions in an MPEG-7 document, given as a path or as bytes, in their order."""
    if isinstance(source, bytes | bytearray | memoryview):
        return list(parse_xml(bytes(source)).descriptions)
    if isinstance(source, str) and source.lstrip().startswith("<"):
        raise InvalidArgumentError("from_xml takes a path or bytes. Encode the text first.")
    if not os.path.exists(path := resolved(source)):
        raise NotFoundError(f"{shown(source)}: no such file")
    try:
        return list(read_xml(path).descriptions)
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f"{shown(source)}: {error}") from None


def read_xml(path: str) -> DescriptionFile:
    """Its errors do not name the file."""
    if not os.path.isfile(path):
        raise InvalidArgumentError("not a regular file")
    try:
        with open(path, "rb") as stream:
            return parse_xml(stream.read(LARGEST_XML + 1))
    except OSError as error:
        raise InvalidArgumentError(f"cannot be read: {error.strerror}") from None


def parse_xml(content: bytes) -> DescriptionFile:
    if len(content) > LARGEST_XML:
        raise InvalidArgumentError(f"an XML document holds at most {LARGEST_XML // 2**20} MiB")
    return xml_format().read(content)
