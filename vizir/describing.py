"""Describing and comparing pictures without a library."""

import os
from collections.abc import Sequence
from math import prod
from typing import Any, cast

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.catalogue import DESCRIPTORS, find_descriptor, identity
from vizir.descriptors.contract import Description, Descriptor
from vizir.descriptors.extraction import Subject, describe_picture, describe_shot, pinned
from vizir.descriptors.regions import masked
from vizir.errors import InvalidArgumentError
from vizir.measures.calibration import Calibration
from vizir.measures.catalogue import bind_measure
from vizir.media.picture import Frame, Picture
from vizir.media.video_formats import is_video_file
from vizir.search.schemes import Scheme, Weights, flatten, weights_from
from vizir.sources import Source, naming_errors
lazy from vizir.media.reading import DEFAULT_MAX_PIXELS
lazy from vizir.media.still import open_still
lazy from vizir.video.reading import open_video
lazy from vizir.video.sampling import sample_frames

type Group = Sequence[Source | Picture | Frame]


def describe(
    source: Source | Picture | Group, descriptor: str, /, *, mask: Array | None = None, **parameters: Any
) -> Description:
    """Describe a file, an RGB or grey array, or a list of them or of frames, at full size.

    `mask` is a boolean array of the picture's shape. Pixels where it is false have no effect.
    A video is described by a sample of its frames, at most 384 pixels long.

    >>> describe("photo.jpg", "color-structure", bins=64).values
    """
    is_plain = isinstance(descriptor, str) and not parameters
    plugin = find_descriptor(descriptor) if is_plain else DESCRIPTORS.create(descriptor, parameters)
    plugin = pinned(plugin, is_trusted=True)
    source = _video_frames(source) or source
    if isinstance(source, list | tuple):
        return describe_shot(plugin, _frames(source, mask))
    return describe_picture(plugin, _picture(cast(Source | Picture, source), mask))


def describe_with_scheme(
    source: Source | Group, descriptors: Weights, is_trusted: bool = False
) -> list[Description]:
    """Several descriptions for the price of one decoding. `Descriptor.pinned` explains `is_trusted`."""
    members = flatten(Scheme(weights_from(descriptors)), {})
    plugins = [pinned(member.descriptor, is_trusted) for member in members]
    source = _video_frames(source) or source
    if isinstance(source, list | tuple):
        frames = _frames(source, None)
        return [describe_shot(plugin, frames) for plugin in plugins]
    picture = _picture(cast(Source, source), None)
    subject = Subject(lambda _: picture)
    return [subject.describe(plugin) for plugin in plugins]


def distance(
    first: Description,
    second: Description,
    measure: str | None = None,
    *,
    among: Calibration | Sequence[Description] | None = None,
) -> float:
    """The unscaled distance between two descriptions. `None` takes the descriptor's own measure.

    A measure that needs statistics takes them from `among`: a collection's descriptions, or its calibration.
    """
    if not (isinstance(first, Description) and isinstance(second, Description)):
        raise InvalidArgumentError("distance compares two descriptions, as vizir.describe returns them.")
    if identity(first.descriptor) != identity(second.descriptor):
        raise InvalidArgumentError(f"Cannot compare {first.descriptor.label} with {second.descriptor.label}.")
    calibration = None if among is None else lambda descriptor: _calibration(descriptor, among)
    return float(
        bind_measure(first.descriptor, measure, calibration).distances(first.values, second.values)[0]
    )


def _calibration(descriptor: Descriptor, among: Calibration | Sequence[Description]) -> Calibration:
    if isinstance(among, Calibration) and among.mean.size == descriptor.length:
        return among
    if isinstance(among, Sequence) and all(
        isinstance(other, Description) and identity(other.descriptor) == identity(descriptor)
        for other in among
    ):
        return Calibration.of(descriptor, np.array([other.values for other in among]))
    raise InvalidArgumentError(f"among must be descriptions or a calibration of {descriptor.label}.")


def _video_frames(source: object) -> list[Frame] | None:
    if not (isinstance(source, str | os.PathLike) and is_video_file(os.fsdecode(source))):
        return None
    with naming_errors(source), open_video(source) as video:
        return sample_frames(video)


def _frames(group: Group, mask: Array | None) -> list[Frame]:
    """Plain pictures are taken to be a second apart."""
    if not group:
        raise InvalidArgumentError("There are no pictures to describe.")
    return [
        Frame(_picture(member.picture, mask), member.time)
        if isinstance(member, Frame)
        else Frame(_picture(member, mask), float(position))
        for position, member in enumerate(group)
    ]


def _picture(source: Source | Picture, mask: Array | None) -> Picture:
    # The decoder would only copy these, which takes longer than some descriptors.
    if type(source) is np.ndarray and 0 < prod(source.shape[:2]) <= DEFAULT_MAX_PIXELS:
        if source.dtype == np.uint8 and source.shape[2:] == (3,):
            source = Picture(source)
        elif source.dtype == bool and source.ndim == 2:
            source = Picture.of_mask(source)
    with naming_errors(source):
        picture = source if isinstance(source, Picture) else open_still(source).at(None)
    return picture if mask is None else masked(picture, mask)
