"""Cuts what can grow into messages that gRPC accepts."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from google.protobuf.message import Message

Wire = TypeVar("Wire", bound=Message)
Value = TypeVar("Value")

PAGE_BYTES = 2**21
_AT_ONCE = 4096


def batches(values: Sequence[Value], size: int = _AT_ONCE) -> Iterator[Sequence[Value]]:
    """At least one, even of nothing."""
    return (values[start : start + size] for start in range(0, len(values) or 1, size))


def pieces(content: bytes) -> Iterator[bytes]:
    return (content[start : start + PAGE_BYTES] for start in range(0, len(content), PAGE_BYTES))


def pages(message: Wire) -> Iterator[Wire]:
    """Messages that merge into this one. Each has its single fields, and a share of the repeated ones."""
    lists = [field.name for field, _ in message.ListFields() if field.is_repeated]
    half = sum(len(getattr(message, name)) for name in lists) // 2
    if not half or message.ByteSize() <= PAGE_BYTES:
        yield message
        return
    first, second = type(message)(), type(message)()
    first.CopyFrom(message)
    second.CopyFrom(message)
    for name in lists:
        del getattr(first, name)[half:]
        del getattr(second, name)[:half]
        half -= len(getattr(first, name))
    yield from pages(first)
    yield from pages(second)
