"""Everything that a plugin may import. `docs/plugins.md` explains it."""

from vizir.arrays import Array
from vizir.descriptors.catalogue import find_descriptor
from vizir.descriptors.contract import Description, Descriptor
from vizir.descriptors.formats import DescriptionFile, DescriptionFormat
from vizir.errors import InvalidArgumentError, NotApplicableError
from vizir.kernels.jit import Kernel, intrinsic, kernel
from vizir.kernels.memory import stack_array
from vizir.kernels.vectors import Vector, register_bytes, shuffler, vector, vector_at
from vizir.measures.calibration import Calibration
from vizir.measures.contract import Measure
from vizir.measures.quantisation import PredicateMeasure
from vizir.measures.sketch import Sketch
from vizir.media.picture import Frame, Picture, foreground

__all__ = [
    "Array",
    "Calibration",
    "Description",
    "DescriptionFile",
    "DescriptionFormat",
    "Descriptor",
    "Frame",
    "InvalidArgumentError",
    "Kernel",
    "Measure",
    "NotApplicableError",
    "Picture",
    "PredicateMeasure",
    "Sketch",
    "Vector",
    "find_descriptor",
    "foreground",
    "intrinsic",
    "kernel",
    "register_bytes",
    "shuffler",
    "stack_array",
    "vector",
    "vector_at",
]
