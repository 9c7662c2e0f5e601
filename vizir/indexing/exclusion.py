"""Which files and folders a scan leaves out."""

import fnmatch
import glob
import os
import re
from collections.abc import Callable, Iterable

import msgspec

from vizir.paths import is_within
from vizir.serial import from_builtins
from vizir.store.documents import body_of
from vizir.store.interface import Store
from vizir.store.records import Change, Document, Record

# Unless a rule lets them in, as are all names that start with a dot.
_LEFT_OUT = {
    "@eadir",
    "@recycle",
    "#recycle",
    "#snapshot",
    "$recycle.bin",
    "recycler",
    "system volume information",
    "__macosx",
    "lost+found",
}
_KIND, _NAME = "setting", "exclusion"


class Rule(Record, frozen=True):
    """A shell pattern that holds below `folder`. With a slash it is a path from there, and else a name."""

    folder: str
    pattern: str
    excludes: bool


class _Setting(Record, frozen=True):
    rules: list[Rule]


def check_rules_document(document: Document) -> None:
    """For one that comes from outside. Documents on other subjects pass."""
    if (document.kind, document.name) == (_KIND, _NAME):
        from_builtins(document.body, _Setting)


def remembered_rules(store: Store, new: Iterable[Rule]) -> list[Rule]:
    """Rules stay with their folder, so that a later scan does not let in what an earlier one kept out."""
    # A client runs this too, and a server of the first release has no call for a single document.
    stored = [document for document in store.documents(_KIND) if document.name == _NAME]
    known = body_of(stored[0], _Setting).rules if stored else []
    rules = {(rule.folder, rule.pattern): rule for rule in known}
    for rule in new:
        rules.pop((rule.folder, rule.pattern), None)
        rules[rule.folder, rule.pattern] = rule
    if (updated := list(rules.values())) != known:
        store.write(Change(documents=[Document(_KIND, _NAME, msgspec.to_builtins(_Setting(updated)))]))
    return updated


def excluder(rules: list[Rule], never: tuple[str, ...] = ()) -> Callable[[str, str], bool]:
    """A test of (path, name). The latest rule that matches decides, and letter case does not matter.

    No rule lets in a path that starts with one of `never`.
    """
    tests = []
    for rule in reversed(rules):
        pattern = rule.pattern.rstrip("/").removeprefix("./")
        by_path = "/" in pattern
        if by_path and not is_within(pattern, rule.folder):
            pattern = os.path.join(glob.escape(rule.folder), pattern.lstrip("/"))
        tests.append((rule, by_path, re.compile(fnmatch.translate(pattern), re.IGNORECASE).match))

    def is_excluded(path: str, name: str) -> bool:
        if path.startswith(never):
            return True
        for rule, by_path, matches in tests:
            if matches(path if by_path else name) and is_within(path, rule.folder):
                return rule.excludes
        return name[:1] == "." or name.lower() in _LEFT_OUT

    return is_excluded
