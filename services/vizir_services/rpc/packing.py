"""MessagePack in a field of a reply. Python converts it ten times faster than a message for each record.

Only callers that ask get it, and they must take the messages as well.
"""

from typing import Any

from msgspec import msgpack

TAKES_PACKED = "takes-packed"  # A word in the caller's user agent.


def takes_packed(context: Any) -> bool:
    return any(key == "user-agent" and TAKES_PACKED in value for key, value in context.invocation_metadata())


def packed(value: object, most_bytes: int) -> bytes | None:
    """None if it must go as messages."""
    try:
        content = msgpack.encode(value)
    except UnicodeEncodeError, OverflowError, TypeError:  # An odd file name, a huge number, or NumPy's.
        return None
    return content if len(content) <= most_bytes else None
