"""`vizir serve --grpc`: the whole API over the embedded library in `settings.data`, in one process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vizir.library.embedded import EmbeddedLibrary
from vizir.search.query import Example
from vizir_services.evaluation.servicer import local_evaluation
from vizir_services.jobs.queues import LocalQueue
from vizir_services.jobs.servicer import add_jobs
from vizir_services.library.roots import first_served_roots
from vizir_services.library.servicer import add_library
from vizir_services.persistence.media import Media
from vizir_services.persistence.media_servicer import add_media
from vizir_services.persistence.store_servicer import add_store
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings
from vizir_services.study.servicer import add_study


class ServedLibrary(EmbeddedLibrary):
    """Callers can plant file records, so it reads originals only through `media`."""

    def __init__(self, folder: Path, roots: tuple[Path, ...]) -> None:
        super().__init__(folder)
        # Noted even if roots are given, since a later run may be given none.
        default_roots = first_served_roots(self.store, folder)
        self.media = Media(self.store, folder, roots or default_roots)

    def _original(self, id: str) -> Example | None:
        return self.media.original(id)

    def _read_original(self, id: str, offset: int, size: int) -> bytes:
        return self.media.read_range(id, offset, size)


@contextmanager
def running(settings: Settings, server: Server) -> Iterator[None]:
    with ServedLibrary(settings.data, settings.roots) as library, offering(library, settings, server):
        yield


@contextmanager
def offering(library: ServedLibrary, settings: Settings, server: Server) -> Iterator[None]:
    store, media = library.store, library.media
    add_library(server, library)
    add_study(server, library)
    add_store(server, store)
    add_media(server, media)
    with (
        media.sweeping(),
        add_jobs(server, store, media, LocalQueue(settings.workers)),
        local_evaluation(server, store, library),
    ):
        yield
