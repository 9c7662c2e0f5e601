"""Fetches an export from a server, or sends it one."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from vizir.library.transfer import ImportReport
from vizir_services.library import limits
from vizir_services.rpc.messages import from_message
from vizir_services.rpc.paging import PAGE_BYTES
from vizir_services.v1 import library_pb2 as pb
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.library_pb2_grpc import LibraryServiceStub
from vizir_services.v1.transfer_pb2_grpc import TransferServiceStub

_DEADLINE = 24 * 3600  # Seconds.


def download_export(stub: LibraryServiceStub | TransferServiceStub) -> Iterator[bytes]:
    for chunk in stub.Export(Empty(), timeout=_DEADLINE):
        yield chunk.data


def upload_export(stub: LibraryServiceStub | TransferServiceStub, file: Path, name: str) -> ImportReport:
    limits.check_size(size := file.stat().st_size, limits.LARGEST_IMPORT)
    with file.open("rb") as stream:
        data = (pb.ExportChunk(data=piece) for piece in iter(partial(stream.read, PAGE_BYTES), b""))
        chunks = chain([pb.ExportChunk(name=os.fsencode(name), size=size)], data)
        return from_message(stub.Import(chunks, timeout=_DEADLINE), ImportReport)
