"""Filters: which items take part in a search."""

import calendar
import datetime as dt
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vizir.dates import seconds_from
from vizir.errors import InvalidArgumentError
from vizir.labels import label_name
from vizir.parameters import is_between
from vizir.paths import resolved
from vizir.registry import unknown_name
from vizir.store.records import KINDS, LEVELS, Integer, ItemId, Kind, Level

# Both ends are included, and None leaves one open.
type Range = tuple[Integer | None, Integer | None]

_PERIOD = re.compile(r"(\d{4})(?:[-/:.](\d\d?)(?:[-/:.](\d\d?))?)?")
_QUANTITY = re.compile(r"(\d{1,15}(?:\.\d{1,9})?)\s*(?:([kmg])(i)?)?b?", re.IGNORECASE)


class Where(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """An item must meet every field. It needs all the tags, and any one folder, kind and collection."""

    folder: tuple[str, ...] = ()
    kind: tuple[Kind, ...] = ()
    tag: tuple[str, ...] = ()
    collection: tuple[str, ...] = ()
    date: Range | None = None
    size: Range | None = None
    width: Range | None = None
    height: Range | None = None
    missing: bool | None = None
    video: ItemId | None = None  # Only this video.
    # What stands for a video. By default it is listed whole, and searched by its shots and key frames.
    level: tuple[Level, ...] = ()

    def or_at(self, *levels: Level) -> Where:
        """With these levels, unless it names its own."""
        return self if self.level else replace(self, level=levels)


type WhereLike = Where | Mapping[str, Any] | None


def where_from(given: WhereLike) -> Where:
    """Reads filters as people write them: `{"folder": "~/Pictures", "date": "2019..2021-06"}`."""
    if given is None or isinstance(given, Where):
        return given or Where()
    if not isinstance(given, Mapping):
        raise InvalidArgumentError('where takes a dictionary, such as {"tag": "favourite", "date": "2021"}.')
    readers: dict[str, Callable[[Any], Any]] = {
        "folder": lambda value: _each(resolved, value),
        "kind": lambda value: _each(_kind, value),
        "tag": lambda value: _each(label_name, value),
        "collection": lambda value: _each(label_name, value),
        "date": lambda value: _range(_period, value),
        "size": lambda value: _range(_quantity, value),
        "width": lambda value: _range(_quantity, value),
        "height": lambda value: _range(_quantity, value),
        "missing": bool,
        "video": _video,
        "level": lambda value: _each(_level, value),
    }
    for name in given.keys() - readers.keys():
        raise InvalidArgumentError(unknown_name("filter", str(name), list(readers)))
    return Where(**{name: readers[name](value) for name, value in given.items() if value is not None})


def _each(read: Callable[[Any], Any], given: Any) -> tuple[Any, ...]:
    is_single = isinstance(given, str | bytes | os.PathLike) or not isinstance(given, Iterable)
    return tuple(map(read, [given] if is_single else given))


def _kind(given: object) -> str:
    if (kind := str(given).lower()) not in KINDS:
        raise InvalidArgumentError(unknown_name("kind", kind, list(KINDS)))
    return kind


def _level(given: object) -> str:
    if (level := str(given).lower()) not in LEVELS:
        raise InvalidArgumentError(unknown_name("level", level, list(LEVELS)))
    return level


def _video(given: object) -> str:
    if not re.fullmatch("[0-9a-f]{32}", id := str(getattr(given, "video", given))):
        raise InvalidArgumentError(f"The filter video takes a video or its id, not {given!r:.80}.")
    return id


def _range(span: Callable[[Any], tuple[int, int]], given: Any) -> Range:
    ends = [end.strip() or None for end in given.split("..")] if isinstance(given, str) else given
    if not isinstance(ends, list | tuple):
        ends = [given]
    if len(ends) not in (1, 2):
        raise InvalidArgumentError(
            f"{given!r:.80} is not a range. Write FROM..TO, and leave out an open end."
        )
    low, high = None if ends[0] is None else span(ends[0])[0], None if ends[-1] is None else span(ends[-1])[1]
    if low is not None and high is not None and low > high:
        raise InvalidArgumentError(f"The range {given!r:.80} ends before it begins.")
    return low, high


def _period(given: object) -> tuple[int, int]:
    """The first and last second of a year, month, day or moment."""
    text = given.isoformat() if isinstance(given, dt.date) else str(given)
    try:
        if not (period := _PERIOD.fullmatch(text)):
            first = last = dt.datetime.fromisoformat(text)
            if ":" not in text:
                last += dt.timedelta(days=1, seconds=-1)
        else:
            year, month, day = (int(part) if part else None for part in period.groups())
            first = dt.datetime(year or 0, 1 if month is None else month, 1 if day is None else day)
            last_month = month or 12
            last = dt.datetime(
                first.year, last_month, day or calendar.monthrange(first.year, last_month)[1], 23, 59, 59
            )
    except ValueError, OverflowError:
        raise InvalidArgumentError(
            f"Cannot read the date {text!r:.80}. Write the year first: 2021, 2021-06 or 2021-06-30."
        ) from None
    return seconds_from(first), seconds_from(last)


def _quantity(given: object) -> tuple[int, int]:
    text = str(int(given)) if is_between(given, 0, 1e15) else str(given)  # type: ignore[call-overload]
    if not (quantity := _QUANTITY.fullmatch(text)):
        raise InvalidArgumentError(f"Cannot read the size {text!r:.80}. Write it like 800, 500kB or 2.5MB.")
    number, prefix, binary = quantity.groups()
    value = round(float(number) * (1024 if binary else 1000) ** " kmg".index((prefix or " ").lower()))
    return (min(value, 2**62),) * 2
