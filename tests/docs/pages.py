"""Reads the README and the manual."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]
_FENCE = re.compile(r"^ *```(\w*) ?(.*)\n((?s:.*?))^ *```$", re.MULTILINE)


class Block(NamedTuple):
    """`mark` follows the language, where readers do not see it: "norun", "file=PATH" or nothing."""

    language: str
    mark: str
    code: str

    @property
    def lines(self):
        return [line for line in self.code.replace("\\\n", "").splitlines() if line.strip()]


def text_of(page):
    return (ROOT / page).read_text()


def blocks_in(text):
    return [Block(*found) for found in _FENCE.findall(text)]


def prose_in(text):
    return _FENCE.sub("", text)


def spans_in(text):
    """What stands between backticks."""
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose_in(text))]
