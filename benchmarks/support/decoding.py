"""The unit of extraction and indexing: one full decode by OpenCV, from memory."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from benchmarks.support.timing import Work


def decoding(files: Iterable[Path]) -> Work:
    cv2.setNumThreads(1)
    contents = [np.fromfile(file, np.uint8) for file in files]

    def decode() -> None:
        for content in contents:
            if cv2.imdecode(content, cv2.IMREAD_COLOR) is None:
                raise RuntimeError("OpenCV cannot decode one of the pictures.")

    return decode
