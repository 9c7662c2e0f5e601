"""Arrays in an immutable file that processes map: a line of JSON, then each array at a cache line."""

import json
import math
import mmap
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from isal.isal_zlib import crc32  # The same sums as zlib's, five times sooner.

from vizir.arrays import Array
from vizir.files import replacing
from vizir.kernels.vectors import PADDING

_ALIGNMENT = 64
_WEEK = 7 * 24 * 3600


def write_mapped(file: Path, contents: dict[str, Any], arrays: Sequence[Array]) -> None:
    """The file appears whole or not at all. `contents` must tell a reader the shapes of the arrays."""
    header = json.dumps({"checksum": _checksum(arrays), **contents}).encode() + b"\n"
    with replacing(file, durable=True) as stream:
        stream.write(crc32(header).to_bytes(4) + header)
        for array in arrays:
            stream.write(bytes(-stream.tell() % _ALIGNMENT))
            stream.write(_bytes_of(array))
        stream.write(bytes(PADDING))
    _mark_as_checked(file)


class MappedFile:
    """Take every array, then `check`. Each step raises `OSError` or `ValueError` if it is gone or damaged."""

    def __init__(self, file: Path) -> None:
        self._file = file
        with file.open("rb") as stream:
            # The header holds the arrays' checksum, so its own stands for the whole file.
            self.signature = int.from_bytes(stream.read(4))
            if self.signature != crc32(header := stream.readline()):
                raise ValueError(f"{file} has a damaged header")
            self.contents, self._position = json.loads(header), stream.tell()
            status = os.fstat(stream.fileno())
            # A large library has more files than a process may keep open.
            self._mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False)
        self._is_checked = status.st_mtime == _start_of_week()
        self._arrays: list[Array] = []

    def next_array(self, dtype: Any, *shape: int) -> Array:
        self._position += -self._position % _ALIGNMENT
        array = np.frombuffer(self._mapped, dtype, math.prod(shape), self._position).reshape(shape)
        self._position += array.nbytes
        self._arrays.append(array)
        return array

    def check(self) -> None:
        if self._position + PADDING != len(self._mapped):
            raise ValueError(f"{self._file} has the wrong length")
        if "checksum" in self.contents and not self._is_checked:  # The first release wrote none.
            if _checksum(self._arrays) != self.contents["checksum"]:
                raise ValueError(f"{self._file} has damaged rows")
            _mark_as_checked(self._file)


def _checksum(arrays: Iterable[Array]) -> int:
    checksum = 0
    for array in arrays:
        checksum = crc32(_bytes_of(array), checksum)
    return checksum


def _bytes_of(array: Array) -> memoryview:
    return array.ravel().view(np.uint8).data


def _mark_as_checked(file: Path) -> None:
    """Checking the rows would slow every opening. The mark lapses with the week, or with any write."""
    with suppress(OSError):
        os.utime(file, (time.time(), _start_of_week()))


def _start_of_week() -> float:
    return time.time() // _WEEK * _WEEK
