"""Typed values to and from JSON."""

import json
from typing import Any, TypeVar

import msgspec

from vizir.errors import InvalidArgumentError

Value = TypeVar("Value")


def to_json(value: object) -> str:
    # msgspec's own JSON refuses the surrogate escapes that stand for the bytes of odd file names.
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def from_json(text: str | bytes, kind: type[Value]) -> Value:
    try:
        return from_builtins(json.loads(text), kind)
    except InvalidArgumentError:
        raise
    except (ValueError, TypeError, RecursionError) as error:
        raise InvalidArgumentError(f"Not valid JSON: {error}") from None


def from_builtins(data: Any, kind: type[Value]) -> Value:
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise InvalidArgumentError(str(error)) from None
