"""The export format: gzipped lines of JSON. A header, the parts, and a line that marks the end."""

from collections.abc import Generator, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import cast

from isal import igzip, isal_zlib
from msgspec import Struct

from vizir.errors import InvalidArgumentError, NotFoundError, StoreError
from vizir.files import naming_failure, replacing
from vizir.indexing.job_status import without_jobs
from vizir.paths import shown
from vizir.serial import from_json, record_json, to_json
from vizir.store.interface import Store
from vizir.store.records import Change, ItemId
from vizir.thumbnails import Thumbnails

FORMAT, VERSION = "vizir-export", 1
LONGEST_LINE = 2**28
_GZIP = 16 + isal_zlib.MAX_WBITS
_READ_BYTES = 2**20
# The stubs of isal give its error as an instance.
_DAMAGE = OSError, EOFError, cast(type[Exception], isal_zlib.error), InvalidArgumentError


class Header(Struct):
    format: str
    version: int


class Part(Struct, omit_defaults=True):
    change: Change | None = None
    thumbnails: dict[ItemId, bytes] = {}
    end: bool = False


class ImportReport(Struct):
    items: int = 0
    notes: list[str] = []


def exported(store: Store, thumbnails: Thumbnails) -> Iterator[bytes]:
    def parts() -> Iterator[Part]:
        for change in store.dump():
            change.documents = without_jobs(change.documents)
            yield Part(change, thumbnails.get_many([item.id for item in change.items if item.facts.format]))

    return packed(parts())


def packed(parts: Iterable[Part]) -> Iterator[bytes]:
    """The content of an export."""
    compressor = isal_zlib.compressobj(wbits=_GZIP)
    for line in chain([Header(FORMAT, VERSION)], parts, [Part(end=True)]):
        has_documents = isinstance(line, Part) and line.change and line.change.documents
        yield compressor.compress((to_json(line).encode() if has_documents else record_json(line)) + b"\n")
    yield compressor.flush()


def write_export(file: Path, content: Iterable[bytes]) -> None:
    """Replaces an earlier export, and no other file."""
    with naming_failure(file):
        if file.exists() and not (file.is_file() and (not file.stat().st_size or _is_export(file))):
            raise InvalidArgumentError(f"{shown(file)} exists and is not an export. Choose another name.")
        with replacing(file, durable=True) as stream:
            stream.writelines(content)


def read_export(file: Path, name: str) -> Generator[Part]:
    try:
        if not file.is_file():
            raise NotFoundError(f"{shown(name)}: no such file")
        with igzip.IGzipFile(file) as stream:
            version = _version(stream)
            if version is None:
                raise InvalidArgumentError(f"{shown(name)} is not a VizIR export.")
            if version > VERSION:
                raise StoreError(f"{shown(name)} has export format {version}. Upgrade VizIR to import it.")
            yield from _parts(stream, name)
    except OSError as error:
        raise StoreError(f"Cannot read {shown(name)}: {error.strerror}.") from error


def _parts(stream: igzip.IGzipFile, name: str) -> Iterator[Part]:
    try:
        # Reading to the end checks the checksum, so nothing is taken from a damaged file.
        start = stream.tell()
        while stream.read(_READ_BYTES):
            pass
        stream.seek(start)
        while not (part := from_json(stream.readline(LONGEST_LINE), Part)).end:
            yield part
    except _DAMAGE as error:
        raise InvalidArgumentError(f"{shown(name)} is cut off or damaged: {error}") from error


def _is_export(file: Path) -> bool:
    with igzip.IGzipFile(file) as stream:
        return _version(stream) is not None


def _version(stream: igzip.IGzipFile) -> int | None:
    try:
        header = from_json(stream.readline(1000), Header)
    except _DAMAGE:
        return None
    return header.version if header.format == FORMAT else None
