"""Descriptors found through real entry points. The bad ones act on pictures of `CURSED` size."""

import os
import signal
import time

import numpy as np

from vizir.plugin import Descriptor, NotApplicableError

CURSED = (71, 40)  # Width and height.


def is_cursed(picture):
    return picture.rgb.shape[1::-1] == CURSED


def mean_color(picture):
    return picture.rgb.mean(axis=(0, 1)) / 255


class Mean(Descriptor):
    """The mean colour, which needs no compiling."""

    name = "test-mean"
    length = 3
    gain: float = 1.0

    def extract(self, picture):
        return mean_color(picture) * self.gain


class Misbehaving(Descriptor):
    length = 3

    def extract(self, picture):
        return self.misbehave() if is_cursed(picture) else mean_color(picture)


class Raises(Misbehaving):
    name = "test-raises"

    def misbehave(self):
        raise RuntimeError("a cursed picture")


class Hangs(Misbehaving):
    name = "test-hangs"

    def misbehave(self):
        time.sleep(600)


class Crashes(Misbehaving):
    name = "test-crashes"

    def misbehave(self):
        os.kill(os.getpid(), signal.SIGKILL)


class Declines(Misbehaving):
    name = "test-declines"

    def misbehave(self):
        raise NotApplicableError("nothing to say")


class BadRow(Descriptor):
    name = "test-bad-row"
    length = 3

    def extract(self, picture):
        return np.array([0, np.nan, 0])


class WrongClass:
    name = "test-wrong-class"


class Layered(Descriptor):
    """The brightness of `test-mean`."""

    name = "test-layered"
    length = 1
    requires = ("test-mean",)

    def extract(self, picture, mean):
        return mean.values.mean(keepdims=True)


class Cycle(Layered):
    name = "test-cycle"
    requires = ("test-cycle-back",)


class CycleBack(Layered):
    name = "test-cycle-back"
    requires = ("test-cycle",)


class Batch(Descriptor):
    """The mean colour. Its payload is one byte: the size of the batch. A cursed picture crashes it."""

    name = "test-batch"
    length = 3
    batch_size = 4

    def extract_batch(self, pictures):
        return [(Crashes().extract(picture), bytes([len(pictures)])) for picture in pictures]


class Text(Mean):
    """Knows the words red, green and blue."""

    name = "test-text"

    def extract_text(self, text):
        return np.array([word in text for word in ("red", "green", "blue")], np.float32)


class Motion(Descriptor):
    """The change of the mean colour over a shot."""

    name = "test-motion"
    length = 3

    def extract_shot(self, frames):
        return abs(mean_color(frames[-1].picture) - mean_color(frames[0].picture))


class Payload(Descriptor):
    """The mean colour. Its payload is the top row of pixels."""

    name = "test-payload"
    length = 3

    def extract(self, picture):
        return mean_color(picture), picture.rgb[0].tobytes()


class Versioned(Descriptor):
    """The mean colour over its version, which a process reads once, from `VIZIR_TEST_VERSION`."""

    name = "test-versioned"
    length = 3
    version = int(os.environ.get("VIZIR_TEST_VERSION", "1"))

    def extract(self, picture):
        return mean_color(picture) / self.version


class Columns(Descriptor):
    """Rows of any length for `add_descriptions`. `role` tells several apart."""

    name = "test-columns"
    role: str = ""
    size: int = 4

    @property
    def length(self):
        return self.size

    def extract(self, picture):
        return np.zeros(self.size)


class Negative(Descriptor):
    """`test-mean` in disguise."""

    name = "test-negative"
    length = 3

    def extract(self, picture):
        return 1 - mean_color(picture)[::-1]


class Apart(Descriptor):
    """The hue, in a space where words and pictures lie far apart. Knows the words red, green and blue."""

    name = "test-apart"
    length = 64
    value_range = (-1.0, 1.0)
    text_lies_apart = True
    measures = ("cohen",)

    def extract(self, picture):
        return self._row(mean_color(picture), [1, 0], 0.9)

    def extract_text(self, text):
        return self._row(np.array([word in text for word in ("red", "green", "blue")]), [0, 1], 0.3)

    def _row(self, color, kind, spread):
        return np.concatenate([spread * (color - color.mean()), kind, np.zeros(self.length - 5)])
