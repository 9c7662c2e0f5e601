"""Serves BundleService, through which extractors fetch media and hand in results."""

import os
from collections.abc import Iterator

import grpc
from msgspec.structs import replace

from vizir.indexing.extracting import Extraction
from vizir_services.extractor.bundles import Desk
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.rpc.paging import PAGE_BYTES, pieces
from vizir_services.v1 import extractor_pb2 as wire
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.extractor_pb2_grpc import BundleServiceServicer


class BundleServicer(BundleServiceServicer):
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
