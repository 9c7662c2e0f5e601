"""What every library can do, wherever it runs."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from vizir.library.arguments import (
    listed,
)
from vizir.library.interface.assessing import Assessing
from vizir.library.interface.indexing import Indexing
from vizir.library.interface.organising import Organising
from vizir.library.interface.searching import Searching
from vizir.library.interface.studying import Studying
from vizir.library.interface.videos import Videos
from vizir.library.status import Status
from vizir.library.transfer import ImportReport, write_export
from vizir.library.xml_files import XmlReport, export_xml, import_xml
from vizir.listing import PluginInfo
from vizir.paths import AnyPath, resolved
from vizir.search.where import WhereLike, where_from


class Library(Indexing, Searching, Videos, Organising, Assessing, Studying):
    """A searchable set of pictures. Get one from `vizir.open`. Threads may share it.

    The public methods read what users pass, and hand typed values to the abstract ones.
    """

    location: str  # Its folder or address.

    def export(self, file: AnyPath) -> None:
        """Write everything but the original files to one file, for `import_from`."""
        write_export(Path(resolved(file)), self.export_stream())

    def import_from(self, file: AnyPath, *, name: str | None = None) -> ImportReport:
        """Add an export to this library. Where both know a path or a scheme, this library's stays.

        name: what messages call the file.
        """
        path = resolved(file)
        return self._restore(Path(path), name or path)

    def export_xml(self, folder: AnyPath, where: WhereLike = None) -> XmlReport:
        """Write the MPEG-7 descriptions of each item that passes a filter to an XML file of its own."""
        return export_xml(self, Path(resolved(folder)), where_from(where))

    def import_xml(self, paths: AnyPath | Iterable[AnyPath]) -> XmlReport:
        """Add MPEG-7 XML files, or folders of them, as items of the kind "description".

        Files on one picture make one item. A bad file is reported, and the rest go on.
        """
        return import_xml(self, [resolved(path) for path in listed(paths)])

    @abstractmethod
    def export_stream(self) -> Iterator[bytes]:
        """The file that `export` writes, piece by piece."""

    @abstractmethod
    def plugins(self) -> list[PluginInfo]:
        """The descriptors and measures that are installed where the library runs."""

    @abstractmethod
    def revision(self) -> str:
        """Text that changes with every write."""

    @abstractmethod
    def status(self) -> Status: ...

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def close(self) -> None: ...

    def __bool__(self) -> bool:
        return True  # Also when it is empty.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _restore(self, file: Path, name: str) -> ImportReport: ...
