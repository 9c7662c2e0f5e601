"""Everything that a plugin may import. `docs/plugins.md` explains it."""

from vizir.arrays import Array
from vizir.descriptors.catalogue import LONGEST_ROW, find_descriptor
from vizir.descriptors.contract import Description, Descriptor, Extracted, Match
from vizir.descriptors.extraction import describe_picture, describe_shot
from vizir.descriptors.formats import DescriptionFile, DescriptionFormat
from vizir.descriptors.regions import counted_pixels, cropped, located
from vizir.descriptors.waiting import waiting_for
from vizir.errors import (
    InvalidArgumentError,
    NotApplicableError,
    NotFoundError,
    NotReadyError,
    PermissionDeniedError,
    PluginError,
)
from vizir.kernels.jit import Kernel, intrinsic, kernel
from vizir.kernels.memory import stack_array
from vizir.kernels.vectors import Vector, register_bytes, row_at, shuffler, vector, vector_at
from vizir.measures.calibration import Calibration
from vizir.measures.catalogue import find_measure
from vizir.measures.contract import Measure
from vizir.measures.quantisation import PredicateMeasure
from vizir.measures.sketch import Sketch
from vizir.media.picture import Frame, Picture, foreground

__all__ = [
    "LONGEST_ROW",
    "Array",
    "Calibration",
    "Description",
    "DescriptionFile",
    "DescriptionFormat",
    "Descriptor",
    "Extracted",
    "Frame",
    "InvalidArgumentError",
    "Kernel",
    "Match",
    "Measure",
    "NotApplicableError",
    "NotFoundError",
    "NotReadyError",
    "PermissionDeniedError",
    "Picture",
    "PluginError",
    "PredicateMeasure",
    "Sketch",
    "Vector",
    "counted_pixels",
    "cropped",
    "describe_picture",
    "describe_shot",
    "find_descriptor",
    "find_measure",
    "foreground",
    "intrinsic",
    "kernel",
    "located",
    "register_bytes",
    "row_at",
    "shuffler",
    "stack_array",
    "vector",
    "vector_at",
    "waiting_for",
]
