"""A list that lies in a temporary file, for what grows with the length of a video."""

import pickle
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import IO

from vizir.scratch import needing_room

_IN_MEMORY = 2**18  # Bytes, so that a short clip needs no file.


class Spool[Value](Sequence[Value]):
    """The file has no name, so no other process can change it, and none is left after a crash."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._offsets = array("Q", [0])
        weakref.finalize(self, _discard, self._file)

    def extend(self, values: Iterable[Value]) -> None:
        for content in map(pickle.dumps, values):
            with needing_room("a video"):
                self._file.seek(self._offsets[-1])
                self._file.write(content)
                self._file.flush()
            self._offsets.append(self._offsets[-1] + len(content))

    def __getitem__(self, position: int) -> Value:  # type: ignore[override]  # It has no slices.
        position = range(len(self))[position]
        self._file.seek(start := self._offsets[position])
        value: Value = pickle.loads(self._file.read(self._offsets[position + 1] - start))
        return value

    def __len__(self) -> int:
        return len(self._offsets) - 1


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # Closing tries a failed write again.
        file.close()
