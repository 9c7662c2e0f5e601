"""The names of tags and collections."""

import unicodedata

from vizir.errors import InvalidArgumentError

LONGEST_LABEL = 200


def label_name(given: object) -> str:
    """Any printable text. Spaces at its ends and the way that accents were typed do not matter."""
    name = unicodedata.normalize("NFC", given).strip() if isinstance(given, str) else ""
    if not 0 < len(name) <= LONGEST_LABEL or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise InvalidArgumentError(
            f"A tag or collection takes 1 to {LONGEST_LABEL} printable characters, not {given!r:.80}."
        )
    return name
