"""Export and Import, which LibraryService and TransferService both have."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from vizir.errors import StoreError
from vizir.library.transfer import ImportReport
from vizir.scratch import scratch_folder
from vizir_services.library import limits
from vizir_services.rpc.messages import to_message
from vizir_services.rpc.paging import pieces
from vizir_services.v1 import library_pb2 as pb
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.transfer_pb2_grpc import TransferServiceServicer


class TransferServicer(TransferServiceServicer):
    """`restore` takes a file, and what messages call it."""

    def __init__(
        self, export: Callable[[], Iterator[bytes]], restore: Callable[[Path, str], ImportReport]
    ) -> None:
        self._export, self._restore = export, restore

    def Export(self, request: Empty, context: object) -> Iterator[pb.ExportChunk]:
        for content in self._export():
            for piece in pieces(content):
                yield pb.ExportChunk(data=piece)

    def Import(self, requests: Iterable[pb.ExportChunk], context: object) -> pb.ImportReport:
        name = b""
        try:
            # Nothing is taken from a damaged export, and only its end tells.
            with scratch_folder() as folder, (folder / "import").open("wb") as file:
                for chunk in limits.bounded(requests, limits.LARGEST_IMPORT):
                    limits.check_size(chunk.size, limits.LARGEST_IMPORT)
                    name = name or chunk.name
                    file.write(chunk.data)
                file.flush()
                report = self._restore(Path(file.name), os.fsdecode(name) or "The upload")
        except OSError as error:
            raise StoreError(f"The server cannot hold this import: {error.strerror}.") from error
        return to_message(report, pb.ImportReport)
