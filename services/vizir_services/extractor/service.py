"""`vizir service extractor`."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from vizir.indexing.supervisor import WorkerPool
from vizir.threads import usable_cores
from vizir_services.bus import Bus
from vizir_services.extractor.bundles import BundleWorker
from vizir_services.extractor.remote_desk import RemoteDesk
from vizir_services.extractor.roster import announcing
from vizir_services.extractor.servicer import ExtractorServicer
from vizir_services.extractor.warming import warming
from vizir_services.jobs.queues import BUNDLES
from vizir_services.jobs.work_queue import WorkQueue
from vizir_services.persistence.remote_store import RemoteStore
from vizir_services.rpc.channels import connect
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings
from vizir_services.v1.extractor_pb2 import Bundle
from vizir_services.v1.extractor_pb2_grpc import add_ExtractorServiceServicer_to_server


@contextmanager
def running(settings: Settings, server: Server) -> Iterator[None]:
    workers = settings.workers or usable_cores()
    with ExitStack() as stack:
        pool = WorkerPool(idle_seconds=0)  # A query should not wait for a worker to start.
        stack.callback(pool.close)
        bus = stack.enter_context(closing(Bus(settings)))
        channel = stack.enter_context(closing(connect(settings.persistence, settings)))
        add_ExtractorServiceServicer_to_server(ExtractorServicer(pool, workers), server.grpc)
        stack.enter_context(warming(RemoteStore(channel, patience=0), pool))
        worker = BundleWorker(RemoteDesk(channel), pool)
        stack.enter_context(WorkQueue(bus, BUNDLES, Bundle).serving(worker.work_on, workers))
        stack.callback(worker.stop)
        stack.enter_context(announcing(bus, server.address, workers))
        yield
