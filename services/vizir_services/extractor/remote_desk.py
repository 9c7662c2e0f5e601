"""The persistence service, as an extractor sees it."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import batched

import grpc
from msgspec.structs import replace

from vizir.indexing.extracting import Extraction, Task
from vizir_services.persistence.remote_media import RemoteMedia
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.rpc.paging import pages
from vizir_services.rpc.retrying import PATIENCE, retried
from vizir_services.v1 import extractor_pb2 as wire
from vizir_services.v1.extractor_pb2_grpc import BundleServiceStub

_DEADLINE = 1800  # Seconds, for calls that move whole files.
_PARTS_AT_ONCE = 256


class RemoteDesk:
    def __init__(self, channel: grpc.Channel) -> None:
        self._stub = BundleServiceStub(channel)
        self.read_range = RemoteMedia(channel).read_range

    def claim(self, bundle: wire.Bundle) -> tuple[list[Task], float]:
        first, *rest = retried(lambda: list(self._stub.Claim(bundle, timeout=_DEADLINE)), PATIENCE)
        content = defaultdict(list)
        for part in rest:
            for piece in part.pieces:
                content[piece.id].append(piece.data)
        tasks = [
            replace(from_message(task, Task), content=b"".join(content[task.id]) or None)
            for task in first.tasks
        ]
        return tasks, first.timeout

    def deliver(self, bundle: str, extractions: Sequence[Extraction], error: str = "") -> None:
        # A long video's parts outgrow a message, so they go ahead of it.
        for extraction in extractions:
            for parts in batched(extraction.parts, _PARTS_AT_ONCE):
                ahead = to_message(Extraction(extraction.id, parts=parts), wire.Extraction)
                self._send(bundle, list(pages(ahead)))
        wholes = [to_message(replace(extraction, parts=()), wire.Extraction) for extraction in extractions]
        self._send(bundle, wholes, error)

    def _send(self, bundle: str, messages: list[wire.Extraction], error: str = "") -> None:
        for results in pages(
            wire.BundleResults(bundle=bundle, extractions=messages, error=os.fsencode(error))
        ):
            retried(partial(self._stub.Deliver, results), PATIENCE)
