"""File names are bytes. Here they become absolute paths, and text that is safe to show."""

import os

from vizir.errors import InvalidArgumentError

type AnyPath = str | os.PathLike[str]
LONGEST_PATH = 4096  # As on Linux. Resolving a longer one takes quadratic time.


def resolved(path: AnyPath) -> str:
    """The one spelling under which a library knows a place. A link to a file keeps its own name."""
    try:
        text = os.fsdecode(os.fsencode(path))
    except TypeError, UnicodeError:
        text = ""
    if not text or "\0" in text:
        raise InvalidArgumentError(f"{path!r:.80} is not a path.")
    if len(text) > LONGEST_PATH:
        raise InvalidArgumentError(f"A path has at most {LONGEST_PATH:,} characters, unlike {text!r:.80}.")
    text = os.path.expanduser(text)
    if os.path.islink(text) and not os.path.isdir(text):
        folder, name = os.path.split(text)
        return os.path.join(os.path.realpath(folder), name)
    return os.path.realpath(text)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def shown(text: AnyPath) -> str:
    """Text with control characters and bytes that are not UTF-8 written as escapes."""
    readable = os.fsdecode(text)
    if readable.isprintable():
        return readable
    return "".join(character if character.isprintable() else _escaped(character) for character in readable)


def _escaped(character: str) -> str:
    return (
        f"\\x{ord(character) - 0xDC00:02x}" if "\udc80" <= character <= "\udcff" else ascii(character)[1:-1]
    )
