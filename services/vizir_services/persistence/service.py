"""`vizir service persistence`: the store, originals and thumbnails, and the coordinator of jobs."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from vizir.library.embedded import DATABASE, prepare_folder
from vizir.library.restoring import restore
from vizir.library.transfer import exported, read_export
from vizir.store.interface import Store
from vizir.store.sqlite import SqliteStore
from vizir_services.bus import Bus
from vizir_services.jobs.queues import NatsQueue
from vizir_services.jobs.servicer import add_jobs
from vizir_services.library.transfer_servicer import TransferServicer
from vizir_services.persistence.events import announce_changes
from vizir_services.persistence.media import Media
from vizir_services.persistence.media_servicer import add_media
from vizir_services.persistence.store_servicer import add_store
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings
from vizir_services.v1.transfer_pb2_grpc import add_TransferServiceServicer_to_server
lazy from vizir_services.persistence.mongo import MongoStore


@contextmanager
def running(settings: Settings, server: Server) -> Iterator[None]:
    prepare_folder(settings.data)
    with closing(_open_store(settings)) as store, Bus(settings) as bus:
        media = Media(store, settings.data, settings.roots)
        announce_changes(store, bus)
        add_store(server, store)
        add_media(server, media)
        _add_transfers(server, store, media)
        with media.sweeping(), add_jobs(server, store, media, NatsQueue(bus)):
            yield


def _add_transfers(server: Server, store: Store, media: Media) -> None:
    servicer = TransferServicer(
        lambda: exported(store, media), lambda file, name: restore(store, media, read_export(file, name))
    )
    add_TransferServiceServicer_to_server(servicer, server.grpc)


def _open_store(settings: Settings) -> Store:
    if not settings.store:
        return SqliteStore(settings.data / DATABASE)
    return MongoStore(settings.store)
