"""File formats for descriptions. They are plugins, since they know the descriptors that they hold."""

from collections.abc import Sequence
from dataclasses import dataclass

from vizir.descriptors.contract import Description, Descriptor
from vizir.parameters import Parameterised
from vizir.registry import Registry


@dataclass(frozen=True)
class DescriptionFile:
    """What one file holds."""

    descriptions: Sequence[Description]
    picture: str | None = None  # The path or name of what is described.
    computed_elsewhere: bool = False


class DescriptionFormat(Parameterised):
    """Its methods raise `InvalidArgumentError` for what the format cannot hold or read."""

    def holds(self, descriptor: Descriptor) -> bool:
        raise NotImplementedError

    def write(self, file: DescriptionFile) -> bytes:
        raise NotImplementedError

    def read(self, content: bytes) -> DescriptionFile:
        raise NotImplementedError


FORMATS = Registry("format", DescriptionFormat)
