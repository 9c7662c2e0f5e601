"""Between a library and folders of MPEG-7 XML. Only the public methods are used, so any library will do."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from msgspec import Struct

from vizir.arrays import Array
from vizir.descriptors.contract import Description
from vizir.descriptors.formats import DescriptionFile
from vizir.errors import InvalidArgumentError, NotFoundError, StoreError
from vizir.files import replacing
from vizir.indexing.report import Problem
from vizir.indexing.walk import walk
from vizir.items import Item
from vizir.library.arguments import names_from
from vizir.library.paging import pages_of
from vizir.paths import shown
from vizir.search.where import Where
from vizir.store.records import Trouble
from vizir.xml import parse_xml, read_xml, xml_format
lazy from vizir.library.interface import Library

_ROWS_AT_ONCE = 20_000
_LONGEST_STEM = 60


class XmlReport(Struct):
    items: int = 0
    files: int = 0  # Read or written.
    problems: list[Problem] = []
    notes: list[str] = []


def import_xml(library: Library, paths: list[str]) -> XmlReport:
    for path in paths:
        if not os.path.exists(path):
            raise NotFoundError(f"{shown(path)}: no such file or folder")
    importer = _Importer(library)
    for file in dict.fromkeys(found for path in paths for found in importer.files_in(path)):
        importer.add(file)
    importer.flush()
    if not (importer.report.files or importer.report.problems):
        raise NotFoundError(f"There is no .xml file in {shown(', '.join(paths)):.200}.")
    return importer.report


def import_document(library: Library, content: bytes, name: str | None) -> list[str]:
    """Returns the names of its items. `name` replaces the one that the document states."""
    file = parse_xml(content)
    if not (picture := name or file.picture):
        raise InvalidArgumentError("The document does not name its picture, so give a name.")
    importer = _Importer(library)
    names = importer.take(picture, replace(file, picture=picture))
    if importer.report.problems:
        raise InvalidArgumentError(f"{importer.report.problems[0].reason}. Give another name.")
    importer.flush()
    return names


class _Importer:
    def __init__(self, library: Library) -> None:
        self.report = XmlReport()
        self._library = library
        self._given: defaultdict[str, dict[str, int]] = defaultdict(dict)  # Name, label: hash of the row.
        self._pending: defaultdict[str, dict[str, Array]] = defaultdict(dict)  # Label, name: row.

    def files_in(self, path: str) -> Iterator[str]:
        if not os.path.isdir(path):
            yield path
            return
        for file in walk(path, path, lambda _, name: name.startswith(".")):
            is_xml = file.path.lower().endswith(".xml")
            if file.trouble and (is_xml or file.trouble.outcome == "failed"):
                self.report.problems.append(Problem.of(file.path.rstrip(os.sep), file.trouble))
            elif is_xml:
                yield file.path

    def add(self, path: str) -> None:
        try:
            file = read_xml(path)
        except InvalidArgumentError as error:
            self._refuse(path, Trouble("failed", "read", str(error)))
        else:
            self.take(path, file)

    def take(self, path: str, file: DescriptionFile) -> list[str]:
        """All of the file, or none of it. Returns the names that were taken."""
        try:
            rows = _named_rows(path, file)
            names = names_from(list(dict.fromkeys(name for name, _, _ in rows)))
            for name, label, row in rows:
                if self._given.get(name, {}).get(label) not in (None, hash(row.tobytes())):
                    raise InvalidArgumentError(f"an earlier file gave {shown(name)} other values of {label}")
        except InvalidArgumentError as error:
            self._refuse(path, Trouble("failed", "read", str(error)))
            return []
        for name in names:
            known = None if name in self._given else self._library.look_up(name)
            if known and known.kind != "description":
                reason = f"{shown(name)} is indexed here, and keeps its own values"
                self._refuse(path, Trouble("skipped", "read", reason))
                return []
        for name, label, row in rows:
            self._given[name][label] = hash(row.tobytes())
            self._pending[label][name] = row
        self.report.files += 1
        if sum(map(len, self._pending.values())) >= _ROWS_AT_ONCE:
            self.flush()
        return names

    def _refuse(self, path: str, trouble: Trouble) -> None:
        self.report.problems.append(Problem.of(path, trouble))

    def flush(self) -> None:
        for label, rows in self._pending.items():
            self._library.add_descriptions(list(rows), {label: list(rows.values())})
        self._pending.clear()
        self.report.items = len(self._given)


def _named_rows(path: str, file: DescriptionFile) -> list[tuple[str, str, Array]]:
    """A file that repeats a descriptor lists several pictures, which are numbered."""
    labels = [description.descriptor.label for description in file.descriptions]
    picture = file.picture or _picture_of(path, {d.descriptor.name for d in file.descriptions})
    is_list, seen = len(set(labels)) < len(labels), Counter[str]()
    rows = []
    for label, description in zip(labels, file.descriptions, strict=True):
        seen[label] += 1
        rows.append((f"{picture}#{seen[label]}" if is_list else picture, label, description.values))
    return rows


def _picture_of(path: str, descriptors: set[str]) -> str:
    """The path without `.xml`, and without the name of its descriptor as its end or as its folder."""
    named = "|".join(name.replace("-", "[-_]?") for name in sorted(descriptors))
    stem = re.sub(r"(?i)\.xml\Z", "", path)
    return re.sub(rf"(?i)[-_./](?:{named})\Z|/(?:{named})(?=/[^/]*\Z)", "", stem) or stem


def export_xml(library: Library, folder: Path, where: Where) -> XmlReport:
    report, left_out, pictures = XmlReport(), Counter[str](), set[str]()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for item in chain.from_iterable(pages_of(library, where)):
            stored = library.descriptions(item)
            held = _held(stored.values())
            left_out.update(label for label, each in stored.items() if not _held([each]))
            if not held:
                continue
            # Items with one path, such as the shots of a video, must not join when they are read again.
            picture = f"{item.path}#{item.id}" if item.path in pictures else item.path
            pictures.add(picture)
            with replacing(folder / _file_name(item)) as stream:
                stream.write(_document(item, held, picture))
            report.items = report.files = len(pictures)
    except OSError as error:
        raise StoreError(f"Cannot write in {shown(folder)}: {error.strerror}.") from error
    report.notes = [
        f"MPEG-7 XML has no form for {label}. Items that were exported without it: {count:,}."
        for label, count in left_out.items()
    ]
    return report


def export_document(library: Library, item: Item) -> bytes:
    if not (held := _held(library.descriptions(item).values())):
        raise NotFoundError(f"{shown(item.path)} has no description that MPEG-7 XML has a form for.")
    return _document(item, held, item.path)


def _held(descriptions: Iterable[Description]) -> list[Description]:
    return [each for each in descriptions if xml_format().holds(each.descriptor)]


def _document(item: Item, held: list[Description], picture: str) -> bytes:
    return xml_format().write(DescriptionFile(held, picture, item.kind == "description"))


def _file_name(item: Item) -> str:
    """The id keeps names apart, also where letter case does not count. The rest is for people."""
    stem = re.sub(r"[^\w.-]+", "_", os.path.basename(item.path), flags=re.ASCII).lstrip(".-")
    return f"{stem[:_LONGEST_STEM] or 'item'}.{item.id}.xml"
