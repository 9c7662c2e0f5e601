"""The time that an export's compression takes by itself."""

import os
import time
from pathlib import Path

from isal import igzip

from benchmarks.support.timing import pinned

_CHUNK = 2**20


def gzip_seconds(export: Path) -> tuple[float, float]:
    """Of unpacking the file, and of packing its content into another, with ISA-L."""
    unpacking, start = 0.0, time.process_time()
    with pinned(), igzip.IGzipFile(export) as source, export.with_name("copy").open("wb") as copy:
        with igzip.IGzipFile(fileobj=copy, mode="wb") as packer:
            while True:
                before = time.process_time()
                chunk = source.read(_CHUNK)
                unpacking += time.process_time() - before
                if not packer.write(chunk):
                    break
        os.fsync(copy.fileno())
    return unpacking, time.process_time() - start - unpacking
