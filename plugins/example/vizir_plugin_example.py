"""A descriptor for VizIR. After a change, install it again and run `vizir plugins check example`."""

import numpy as np

from vizir.plugin import Array, Descriptor, Picture


class ExampleDescriptor(Descriptor):
    """The mean colour of each band of the picture, from top to bottom."""

    name = "example"
    version = 1  # Raise it when the values change. Libraries then recompute them.
    bands: int = 4  # An annotated attribute is a parameter: example(bands=8).

    value_range = (0, 255)
    typical_difference = 0.2  # Between unrelated pictures, as a fraction of that range.
    measures = ("euclidean",)  # Naming a measure is enough for the fast scan.

    @property
    def length(self) -> int:
        return 3 * self.bands

    def extract(self, picture: Picture, *_: object) -> Array:
        # Repeating the lines gives every band the same number, however low the picture is.
        lines = picture.rgb.mean(axis=1).repeat(self.bands, axis=0)
        return np.ravel(lines.reshape(self.bands, -1, 3).mean(axis=1))
