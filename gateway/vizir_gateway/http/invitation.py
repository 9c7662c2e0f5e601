"""Lets people take part in the user study without the token, which opens everything."""

import hashlib
import hmac
import re

_OPEN = {"GET": r"/study|/static/.*", "HEAD": r"/study|/static/.*", "POST": r"/api/study/trials(/[^/]+)?"}


def invitation_of(token: str) -> str:
    return hmac.new(token.encode(), b"vizir study", hashlib.sha256).hexdigest()[:32]


def is_open_to_participants(method: str, path: str) -> bool:
    return method in _OPEN and bool(re.fullmatch(_OPEN[method], path))
