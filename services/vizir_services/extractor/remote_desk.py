"""Both ends of BundleService, through which extractors fetch media and hand in results."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import grpc
from msgspec.structs import replace

from vizir.indexing.extracting import Extraction, Task
from vizir_services.extractor.bundles import Desk
from vizir_services.library.paging import PAGE_BYTES, pages, pieces
from vizir_services.persistence.retrying import PATIENCE, retried
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.v1 import extractor_pb2 as wire
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.extractor_pb2_grpc import BundleServiceServicer, BundleServiceStub

_DEADLINE = 1800  # Seconds, for calls that move whole files.


class RemoteDesk:
    def __init__(self, channel: grpc.Channel) -> None:
        self._stub = BundleServiceStub(channel)

    def claim(self, bundle: wire.Bundle) -> tuple[list[Task], float]:
        first, *rest = retried(lambda: list(self._stub.Claim(bundle, timeout=_DEADLINE)), PATIENCE)
        content = defaultdict(list)
        for part in rest:
            for piece in part.pieces:
                content[piece.id].append(piece.data)
        tasks = [
            replace(from_message(task, Task), content=b"".join(content[task.id])) for task in first.tasks
        ]
        return tasks, first.timeout

    def deliver(self, bundle: str, extractions: Sequence[Extraction], error: str = "") -> None:
        messages = [to_message(extraction, wire.Extraction) for extraction in extractions]
        for results in pages(
            wire.BundleResults(bundle=bundle, extractions=messages, error=os.fsencode(error))
        ):
            retried(partial(self._stub.Deliver, results), PATIENCE)


class DeskServicer(BundleServiceServicer):
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def Claim(self, request: wire.Bundle, context: grpc.ServicerContext) -> Iterator[wire.BundlePart]:
        tasks, timeout = self._desk.claim(request)
        bare = [to_message(replace(task, content=None), wire.BundleTask) for task in tasks]
        yield wire.BundlePart(tasks=bare, timeout=timeout)
        part, size = wire.BundlePart(), 0
        for task in tasks:
            for data in pieces(task.content or b""):
                if (size := size + len(data)) > PAGE_BYTES:
                    yield part
                    part, size = wire.BundlePart(), len(data)
                part.pieces.add(id=task.id, data=data)
        yield part

    def Deliver(self, request: wire.BundleResults, context: grpc.ServicerContext) -> Empty:
        extractions = [from_message(extraction, Extraction) for extraction in request.extractions]
        self._desk.deliver(request.bundle, extractions, os.fsdecode(request.error))
        return Empty()
