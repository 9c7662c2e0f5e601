"""Serves ExtractorService."""

import os
import threading
from collections.abc import Iterator
from functools import partial

import grpc

from vizir.errors import InvalidArgumentError, MediaError, VizirError
from vizir.indexing.options import DEFAULT_TIMEOUT
from vizir.indexing.supervisor import Supervisor, WorkerPool
from vizir.indexing.worker_process import WorkerLostError
from vizir.library.originals import check_upload_size
from vizir.search.examples import example_name
from vizir.search.query import Example
from vizir.serial import from_builtins
from vizir_services.extractor.describing import describe
from vizir_services.v1.extractor_pb2 import DescribeRequest, ExampleDescription
from vizir_services.v1.extractor_pb2_grpc import ExtractorServiceServicer


class ExtractorServicer(ExtractorServiceServicer):
    def __init__(self, pool: WorkerPool, workers: int) -> None:
        self._supervisor = Supervisor(pool, DEFAULT_TIMEOUT)
        self._turns = threading.Semaphore(workers)

    def Describe(
        self, request_iterator: Iterator[DescribeRequest], context: grpc.ServicerContext
    ) -> Iterator[ExampleDescription]:
        example, spellings = _request_from(request_iterator)
        try:
            with self._turns:
                answers = self._supervisor.run(partial(describe, example, spellings), spellings)
        except WorkerLostError as loss:
            raise MediaError(f"{example_name(example)} could not be described: {loss}") from None
        for answer in answers:
            if isinstance(answer, VizirError):
                raise answer
            identity, found = answer
            if isinstance(found, str):
                yield ExampleDescription(identity=identity, not_applicable=os.fsencode(found))
            else:
                yield ExampleDescription(identity=identity, row=found[0], payload=found[1])


def _request_from(requests: Iterator[DescribeRequest]) -> tuple[Example, list[str]]:
    if (first := next(requests, None)) is None:
        raise InvalidArgumentError("The request holds no example.")
    content = bytearray(first.content)
    for request in requests:
        content += request.content
        check_upload_size(len(content))
    source = {"text": first.text} if first.HasField("text") else {"content": bytes(content)}
    fields = {**source, "crop": list(first.crop) or None, "name": os.fsdecode(first.name)}
    return from_builtins(fields, Example), list(first.descriptors)
