"""Cuts what can grow into messages that gRPC accepts."""

from collections.abc import Iterator, Sequence

from google.protobuf.message import Message

from vizir.errors import InvalidArgumentError

PAGE_BYTES = 2**21
_LARGEST_RECORD = 2**22 - 2**10
_AT_ONCE = 4096


def batches[Value](values: Sequence[Value], size: int = _AT_ONCE) -> Iterator[Sequence[Value]]:
    """At least one, even of nothing."""
    return (values[start : start + size] for start in range(0, len(values) or 1, size))


def pieces(content: bytes, size: int = PAGE_BYTES) -> Iterator[bytes]:
    return (content[start : start + size] for start in range(0, len(content), size))


def pages[Wire: Message](message: Wire) -> Iterator[Wire]:
    """Messages that merge into this one. Each has its single fields, and a share of the repeated ones."""
    if (size := message.ByteSize()) <= PAGE_BYTES:
        yield message
        return
    fields = message.ListFields()
    singles = {field.name: value for field, value in fields if not field.is_repeated}
    lists = {field.name: value for field, value in fields if field.is_repeated}
    if sum(map(len, lists.values())) > 1:
        for name, records in lists.items():
            for some in batches(records, max(1, len(records) * PAGE_BYTES // (2 * size))):
                yield from pages(type(message)(**singles, **{name: some}))
    elif size <= _LARGEST_RECORD:
        yield message
    else:
        raise InvalidArgumentError(f"A record of {size:,} bytes is too large to send: the limit is 4 MiB.")
