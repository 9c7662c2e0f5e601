"""Descriptors with faults that a check must find."""

import ctypes
import itertools
import os
import signal
import time

import numpy as np

from vizir.plugin import Descriptor, Measure, NotApplicableError, kernel

CALLS = itertools.count()


class Fragile(Descriptor):
    name = "fragile"
    length = 1

    def extract(self, picture):
        print("chatter")
        if picture.grey.size == 1:
            os.kill(os.getpid(), signal.SIGKILL)
        if picture.grey.size > 2**20:
            time.sleep(600)
        if picture.mask is not None:
            raise RuntimeError("no masks")
        if len(picture.grey) == 1:
            raise NotApplicableError("too thin")
        return [picture.grey.mean() / 255 if picture.grey.any() else np.nan]


class Impure(Descriptor):
    name = "impure"
    length = 1

    def extract(self, picture):
        ctypes.memset(picture.rgb.ctypes.data, 7, 1)
        return [next(CALLS) / 1000]


class PerProcess(Descriptor):
    name = "per-process"
    length = 1

    def extract(self, picture):
        return [picture.grey.mean() / 255], str(os.getpid()).encode()


@kernel(inline=True)
def lopsided(query, row):
    gap = query[0] - row[0]
    return 100 * gap * gap + gap - 1e-5 + query[0] * (query[0] > 0.9)


class Lopsided(Measure):
    name = "lopsided"

    def kernel(self, descriptor):
        return lopsided

    def typical(self, descriptor):
        return 100


class Crooked(Descriptor):
    name = "crooked"
    length = 1
    measures = (Lopsided(), "no-such-measure")

    def extract(self, picture):
        return [picture.grey.mean() / 255]
