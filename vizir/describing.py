"""Describing and comparing pictures without a library."""

from collections.abc import Sequence
from typing import Any

from vizir.descriptors.catalogue import DESCRIPTORS, identity
from vizir.descriptors.contract import Description
from vizir.descriptors.extraction import Subject, describe_shot
from vizir.errors import InvalidArgumentError
from vizir.measures.catalogue import bind_measure
from vizir.media.picture import Frame, Picture
from vizir.sources import Source, naming_errors


def describe(
    source: Source | Picture | Sequence[Frame], descriptor: str, /, **parameters: Any
) -> Description:
    """Describe a file, an RGB or grey array, or the frames of a shot, on the pixels given and at full size.

    >>> describe("photo.jpg", "color-structure", bins=64).values
    """
    from vizir.media.still import open_still

    plugin = DESCRIPTORS.create(descriptor, parameters)
    if isinstance(source, Picture):
        picture = source
    elif isinstance(source, list | tuple) and source and all(isinstance(frame, Frame) for frame in source):
        return describe_shot(plugin, source)
    else:
        with naming_errors(source):
            picture = open_still(source).at(None)
    return Subject(lambda _: picture).describe(plugin)


def distance(first: Description, second: Description, measure: str | None = None) -> float:
    """The unscaled distance between two descriptions. `None` takes the descriptor's own measure."""
    if not (isinstance(first, Description) and isinstance(second, Description)):
        raise InvalidArgumentError("distance compares two descriptions, as vizir.describe returns them.")
    if identity(first.descriptor) != identity(second.descriptor):
        raise InvalidArgumentError(f"Cannot compare {first.descriptor.label} with {second.descriptor.label}.")
    return float(bind_measure(first.descriptor, measure).distances(first.values, second.values)[0])
