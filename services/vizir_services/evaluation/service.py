"""`vizir service evaluation`. It scans through the peers, as any of them would."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from vizir_services.bus import Bus
from vizir_services.evaluation.queues import working_from_nats
from vizir_services.evaluation.runner import Runner
from vizir_services.evaluation.servicer import add_evaluation
from vizir_services.extractor.describer import RemoteDescriber
from vizir_services.persistence.remote_store import RemoteStore
from vizir_services.query.library import MeshLibrary
from vizir_services.query.node import observing
from vizir_services.rpc.channels import connect
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings


@contextmanager
def running(settings: Settings, server: Server) -> Iterator[None]:
    with (
        Bus(settings) as bus,
        connect(settings.persistence, settings) as persistence,
        closing(RemoteDescriber(bus, settings)) as describer,
        observing(settings, bus, store := RemoteStore(persistence)) as scanner,
    ):
        library = MeshLibrary(store, scanner, persistence, describer)
        with working_from_nats(Runner(store, library), bus) as enqueue:
            add_evaluation(server, store, enqueue)
            yield
