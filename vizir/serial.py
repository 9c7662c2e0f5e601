"""Typed values to and from JSON."""

import json
from functools import cache
from typing import Any, cast

import msgspec

from vizir.errors import InvalidArgumentError

_decoder = cache(msgspec.json.Decoder)


def to_json(value: object) -> str:
    # msgspec's own JSON refuses the surrogate escapes that stand for the bytes of odd file names.
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def record_json(record: object) -> bytes:
    """Many times quicker than `to_json`, but it is UTF-8, and a number that is not finite becomes null."""
    try:
        return msgspec.json.encode(record)
    except UnicodeEncodeError:
        return to_json(record).encode()


def from_json[Value](text: str | bytes, kind: type[Value]) -> Value:
    try:
        return cast(Value, _decoder(kind).decode(text))  # type: ignore[arg-type]
    except msgspec.MsgspecError, ValueError, TypeError, RecursionError:
        pass  # The slower way takes surrogate escapes and infinities, and words the errors.
    try:
        return from_builtins(json.loads(text), kind)
    except InvalidArgumentError:
        raise
    except (ValueError, TypeError, RecursionError) as error:
        raise InvalidArgumentError(f"Not valid JSON: {error}") from None


def from_builtins[Value](data: Any, kind: type[Value]) -> Value:
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise InvalidArgumentError(str(error)) from None
