"""`vizir service query`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from vizir_services.bus import Bus
from vizir_services.evaluation.queues import evaluation_queue
from vizir_services.evaluation.servicer import add_evaluation
from vizir_services.extractor.describer import RemoteDescriber
from vizir_services.library.servicer import add_library
from vizir_services.persistence.remote_store import RemoteStore
from vizir_services.query.library import MeshLibrary
from vizir_services.query.node import joined
from vizir_services.rpc.channels import connect
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings
from vizir_services.study.servicer import add_study
from vizir_services.v1 import jobs_pb2, media_pb2, store_pb2

_FORWARDED = [
    service.full_name
    for module in (store_pb2, media_pb2, jobs_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
]


@contextmanager
def running(settings: Settings, server: Server) -> Iterator[None]:
    with (
        Bus(settings) as bus,
        connect(settings.persistence, settings) as persistence,
        closing(RemoteDescriber(bus, settings)) as describer,
        joined(settings, server, bus, store := RemoteStore(persistence)) as scanner,
    ):
        library = MeshLibrary(store, scanner, persistence, describer, settings.data)
        add_library(server, library)
        add_study(server, library)
        add_evaluation(server, store, evaluation_queue(bus).put)
        server.forward(_FORWARDED, persistence)
        yield
