"""Takes in request bodies, within limits. No thread waits for a client."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from vizir.errors import StoreError, UnavailableError
from vizir.scratch import scratch_folder
from vizir_gateway.http import limits
from vizir_gateway.http.replies import TooLargeError

_ALWAYS_TAKEN = 2**16  # So that large uploads cannot keep searches out.


class Bodies:
    """Used on the event loop only."""

    def __init__(self) -> None:
        self._held = 0

    @asynccontextmanager
    async def in_memory(self, request: Request, limit: int = limits.LARGEST_BODY) -> AsyncIterator[bytes]:
        chunks, size = [], 0
        try:
            async for chunk in _chunks(request, limit):
                chunks.append(chunk)
                size += len(chunk)
                self._held += len(chunk)
                if size > _ALWAYS_TAKEN and self._held > limits.BODIES_IN_MEMORY:
                    raise UnavailableError("The server is taking in too much at once. Try again soon.")
            body = b"".join(chunks)
            chunks.clear()
            yield body
        finally:
            self._held -= size

    @asynccontextmanager
    async def in_file(self, request: Request) -> AsyncIterator[Path]:
        with ExitStack() as held:
            try:
                path = held.enter_context(scratch_folder()) / "import"
                with path.open("wb") as file:
                    async for chunk in _chunks(request, limits.LARGEST_IMPORT):
                        await run_in_threadpool(file.write, chunk)
            except OSError as error:
                raise StoreError(f"The server cannot hold this import: {error.strerror}.") from error
            yield path


async def _chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    _check(int(request.headers.get("content-length", 0)), limit)
    size = 0
    async for chunk in request.stream():
        _check(size := size + len(chunk), limit)
        yield chunk


def _check(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(f"This request may hold at most {limit:,} bytes.")
