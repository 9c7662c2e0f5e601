"""Has extractors describe the examples of queries."""

import os
import random
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import grpc
import numpy as np

from vizir.descriptors.contract import Description, Descriptor
from vizir.descriptors.stored import stored_form
from vizir.errors import PluginError, UnavailableError
from vizir.search.examples import Described
from vizir.search.query import Example
from vizir_services.bus import Bus
from vizir_services.extractor.roster import NO_EXTRACTOR, Roster
from vizir_services.rpc.channels import connect
from vizir_services.rpc.paging import pieces
from vizir_services.rpc.retrying import retried
from vizir_services.settings import Settings
from vizir_services.v1.extractor_pb2 import DescribeRequest, ExampleDescription
from vizir_services.v1.extractor_pb2_grpc import ExtractorServiceStub

_PATIENCE = 3.0  # Seconds, in which a new extractor is heard of.
_DEADLINE = 400  # A worker's first use may include compiling.


class RemoteDescriber:
    """Call it like `describe_afresh`. If an extractor does not answer, the next one is asked."""

    def __init__(self, bus: Bus, settings: Settings) -> None:
        self._roster = Roster(bus)
        self._settings = settings
        self._channels: dict[str, grpc.Channel] = {}
        self._lock = threading.Lock()

    def __call__(self, example: Example, descriptors: Sequence[Descriptor]) -> Described:
        answers = retried(partial(self._ask_any, example, descriptors), _PATIENCE)
        return {d: _description(d, answer) for d, answer in zip(descriptors, answers, strict=True)}

    def close(self) -> None:
        self._channels_to([])

    def _ask_any(self, example: Example, descriptors: Sequence[Descriptor]) -> list[ExampleDescription]:
        channels = self._channels_to(self._roster.addresses())
        for channel in random.sample(channels, len(channels)):
            with suppress(UnavailableError):
                stub = ExtractorServiceStub(channel)
                return list(stub.Describe(_requests(example, descriptors), timeout=_DEADLINE))
        raise UnavailableError(NO_EXTRACTOR)

    def _channels_to(self, addresses: list[str]) -> list[grpc.Channel]:
        """A channel that is dropped closes when its last call has ended."""
        with self._lock:
            self._channels = {a: self._channels.get(a) or connect(a, self._settings) for a in addresses}
            return list(self._channels.values())


def _requests(example: Example, descriptors: Sequence[Descriptor]) -> Iterator[DescribeRequest]:
    chunks = pieces(example.content or b"")
    first = DescribeRequest(
        content=next(chunks, b""),
        text=example.text,
        crop=example.crop,
        name=os.fsencode(example.name),
        descriptors=[stored_form(descriptor).spelling for descriptor in descriptors],
    )
    return iter([first, *(DescribeRequest(content=data) for data in chunks)])


def _description(descriptor: Descriptor, answer: ExampleDescription) -> Description | str:
    if answer.identity != stored_form(descriptor).identity:
        raise PluginError(f"An extractor has another version of a descriptor: {answer.identity}.")
    if answer.HasField("not_applicable"):
        return os.fsdecode(answer.not_applicable)
    return Description(descriptor, np.frombuffer(answer.row, descriptor.dtype), answer.payload)
