"""Reads ground truth as users give it. This runs where the user's files are."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from msgspec.structs import replace

from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.evaluation.truth.records import MOST_LINES, TOO_LARGE, Judged, Labelled, Truth
from vizir.evaluation.truth.sheets import labels_in
from vizir.items import Item
from vizir.paths import AnyPath, resolved, shown

type TruthLike = Truth | AnyPath | Mapping[Any, Any] | None

_LARGEST_FILE = 2**25
_MOST_WITH_EMPTY = 2**21  # Lines. A spreadsheet may save all of its million rows.
_LONGEST_LINE = 100_000
_JUDGEMENT = re.compile(r"\s*(\S+)\s+Q?[\d.]+\s+(\S+)\s+([-+]?\d{1,9})(?:\.0*)?\s*")


def truth_from(given: TruthLike) -> Truth:
    """Takes "folders" (also None), "tags", a CSV or TREC qrels file, or `{item: label or labels}`."""
    if given is None or isinstance(given, Truth):
        return given or Truth()
    if isinstance(given, Mapping):
        pairs = [(_name_of(item), label) for item, labels in given.items() for label in _each(labels)]
        return _with_real_folders(_labelled(pairs, ""))
    if not isinstance(given, str | os.PathLike):
        raise InvalidArgumentError(
            f'Ground truth is "folders", "tags", a CSV or qrels file or a dictionary, not {given!r:.80}.'
        )
    if given in ("folders", "tags"):
        return Truth("tags" if given == "tags" else "folders")
    return _with_real_folders(truth_in(_content(given), os.path.basename(given)))


def truth_in(content: bytes, name: str) -> Truth:
    """The content of a CSV or qrels file, such as an upload. `name` is what messages call it."""
    name = shown(name)
    if len(content) > _LARGEST_FILE:
        raise InvalidArgumentError(f"{name} is too large. {TOO_LARGE}")
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InvalidArgumentError(f'{name} is not text in UTF-8 or UTF-16. Save it as "CSV UTF-8".')
    if not text.strip():
        raise InvalidArgumentError(f"{name} is empty.")
    if max(text.count("\n"), text.count("\r")) > _MOST_WITH_EMPTY:
        raise InvalidArgumentError(f"{name} is too large. {TOO_LARGE}")
    lines = text.splitlines()
    if max(map(len, lines)) > _LONGEST_LINE:
        raise InvalidArgumentError(f"{name} has a line of over {_LONGEST_LINE:,} characters.")
    if sum(bool(line.strip(" \t,;")) for line in lines) > 2 * MOST_LINES:  # Spares reading them all.
        raise InvalidArgumentError(f"{name} is too large. {TOO_LARGE}")
    if not name.lower().endswith(".csv") and ("qrel" in name.lower() or _is_mostly_qrels(lines)):
        if not (judgements := tuple(_judgements(lines, name))):
            raise InvalidArgumentError(f"{name} has no judgements.")
        return Truth("judgements", name, judgements=judgements)
    return _labelled(labels_in(text, name), name)


def _content(file: AnyPath) -> bytes:
    path = os.path.expanduser(file) if "\0" not in os.fsdecode(file) else resolved(file)
    try:
        with open(path, "rb") as stream:
            return stream.read(_LARGEST_FILE + 1)
    except FileNotFoundError, IsADirectoryError:
        raise NotFoundError(
            f'There is no file {shown(file):.200}. Ground truth is "folders", "tags", or a CSV or qrels file.'
        ) from None
    except OSError as error:
        raise InvalidArgumentError(f"Cannot read {shown(file):.200}: {error.strerror}.") from None


def _is_mostly_qrels(lines: list[str]) -> bool:
    first = [line for line in lines[:100] if line.strip()]
    return 2 * sum(bool(_JUDGEMENT.fullmatch(line)) for line in first) > len(first)


def _judgements(lines: list[str], name: str) -> Iterable[Judged]:
    for number, line in enumerate(lines, 1):
        if fields := _JUDGEMENT.fullmatch(line):
            yield Judged(fields[1], fields[2], int(fields[3]))
        elif line.strip() and not line.lstrip().startswith("#"):
            raise InvalidArgumentError(
                f'Line {number} of {name} is not "query 0 item grade": {line!r:.80}. '
                "Write a space in a name as %20."
            )


def _labelled(pairs: list[tuple[str, str]], name: str) -> Truth:
    if not any(label for _, label in pairs):
        raise InvalidArgumentError(f"{name or 'The ground truth'} has no labels.")
    return Truth("labels", name, tuple(Labelled(*pair) for pair in pairs))


def _with_real_folders(truth: Truth) -> Truth:
    """A library knows a file under its real folder. Never for uploads, which must not probe the server."""
    real: Callable[[str], str] = cache(resolved)

    def place(item: str) -> str:
        folder, file = os.path.split(item)
        is_here = item.startswith(("/", "~/")) and os.path.isdir(os.path.expanduser(folder))
        return os.path.join(real(folder), file) if is_here else item

    return replace(truth, labels=tuple(Labelled(place(line.item), line.label) for line in truth.labels))


def _name_of(item: object) -> str:
    if isinstance(item, Item):
        return item.id
    if not isinstance(item, str | os.PathLike):
        raise InvalidArgumentError(f"Labels go by item, id, name or path, not by {item!r:.80}.")
    return os.fsdecode(item)


def _each(labels: object) -> list[str]:
    several = (
        list(labels) if isinstance(labels, Iterable) and not isinstance(labels, str | bytes) else [labels]
    )
    # A table's empty cell arrives as NaN, which differs from itself.
    return sorted("" if label is None or label != label else shown(str(label).strip()) for label in several)
