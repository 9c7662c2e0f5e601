"""Run as a process of its own: opens a library, searches it, and prints what that cost.

Further pictures are searched for too, so that the peak memory is that of a process in use.
"""

import json
import sys
import time
from pathlib import Path

import vizir


def main(location: str, picture: str, *others: str) -> None:
    start = time.process_time()
    with vizir.open(location) as library:
        len(library)
        opened = time.process_time()
        library.search(picture)
        searched = time.process_time()
        for other in others:
            library.search(other)
    # getrusage would report the parent's peak, which survives fork and exec.
    kibibytes = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    print(json.dumps({"open": opened - start, "search": searched - opened, "bytes": kibibytes * 1024}))


if __name__ == "__main__":
    main(*sys.argv[1:])
