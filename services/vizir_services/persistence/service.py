"""`vizir service persistence`: the store, originals and thumbnails, and the coordinator of jobs."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from vizir.library.embedded import DATABASE, prepare_folder
from vizir.store.interface import Store
from vizir.store.sqlite import SqliteStore
from vizir_services.bus import Bus
from vizir_services.jobs.queues import NatsQueue
from vizir_services.jobs.servicer import add_jobs
from vizir_services.persistence.events import announce_changes
from vizir_services.persistence.media import Media
from vizir_services.persistence.media_servicer import add_media
from vizir_services.persistence.store_servicer import add_store
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings


@contextmanager
def running(settings: Settings, server: Server) -> Iterator[None]:
    prepare_folder(settings.data)
    with closing(_open_store(settings)) as store, Bus(settings) as bus:
        media = Media(store, settings.data, settings.roots)
        announce_changes(store, bus)
        add_store(server, store)
        add_media(server, media)
        with media.sweeping(), add_jobs(server, store, media, NatsQueue(bus)):
            yield


def _open_store(settings: Settings) -> Store:
    if not settings.store:
        return SqliteStore(settings.data / DATABASE)
    from vizir_services.persistence.mongo import MongoStore

    return MongoStore(settings.store)
