"""Results go to stdout and everything else to stderr. File names are shown escaped."""

import logging
import os
import sys
from collections.abc import Iterable, Sequence

from vizir.paths import is_within, shown
lazy from vizir.serial import to_json


def print_json(value: object) -> None:
    print(to_json(value))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The last column is never padded or cut, so paths can be copied whole."""
    cells = [[shown(str(cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(headings) - 1)]
    lines = ["  ".join([*map(str.ljust, row, widths, strict=False), row[-1]]).rstrip() for row in cells]
    print(f"\033[1m{lines[0]}\033[0m" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else lines[0])
    for line in lines[1:]:
        print(line)


def warn(message: str) -> None:
    print("\n".join(map(shown, message.split("\n"))), file=sys.stderr)


def short_path(path: str) -> str:
    here = os.getcwd()
    return os.path.relpath(path) if here != os.sep and is_within(path, here) else path


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def announce_compilation() -> None:
    log = logging.getLogger("vizir.compile")
    log.setLevel(logging.INFO)
    log.handlers = [_CompilationNotice()]


class _CompilationNotice(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if self.level == logging.NOTSET:
            warn("Compiling for this machine. It takes a few seconds, once for each new kind of work.")
            self.setLevel(logging.CRITICAL)
