"""MRML's own transport: one connection, one request, one reply."""

import asyncio
import socket
from contextlib import suppress

from vizir_gateway.mrml.reading import RequestReader
from vizir_gateway.mrml.translator import Translator
from vizir_gateway.mrml.writing import document, error

MOST_CONNECTIONS = 128
PATIENCE_SECONDS = 10.0
_LINGER_SECONDS = 1.0
_PIECE = 2**16
_SEND_BUFFER = 2**20


async def serve_tcp(
    translator: Translator,
    listening_socket: socket.socket,
    *,
    most_connections: int = MOST_CONNECTIONS,
    patience: float = PATIENCE_SECONDS,
) -> None:
    """Serve until cancelled. A request has `patience` seconds to arrive, and a reply as long to leave."""
    connections = _Connections(translator, most_connections, patience)
    # One client reads a reply only once, so all of it has to be under way at once.
    listening_socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER)
    server = await asyncio.start_server(connections.accept, sock=listening_socket)
    try:
        await asyncio.Future()
    finally:
        server.close()
        await connections.close()


class _Connections:
    def __init__(self, translator: Translator, most: int, patience: float) -> None:
        self._translator = translator
        self._most = most
        self._patience = patience
        self._tasks: dict[asyncio.StreamWriter, asyncio.Task[None]] = {}  # The oldest comes first.
        self._being_answered: set[asyncio.StreamWriter] = set()

    def accept(self, incoming: asyncio.StreamReader, outgoing: asyncio.StreamWriter) -> None:
        if len(self._tasks) >= self._most:
            # The slowest client makes room, or idle connections could keep everyone out.
            slowest = next((other for other in self._tasks if other not in self._being_answered), None)
            if slowest is None:
                outgoing.write(document({"session-id": ""}, [error("The server is busy. Try again later.")]))
                outgoing.close()
                return
            self._tasks.pop(slowest).cancel()
        task = self._tasks[outgoing] = asyncio.create_task(self._serve(incoming, outgoing))
        task.add_done_callback(lambda _: self._forget(outgoing))

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    def _forget(self, outgoing: asyncio.StreamWriter) -> None:
        self._tasks.pop(outgoing, None)
        self._being_answered.discard(outgoing)
        outgoing.transport.abort()

    async def _serve(self, incoming: asyncio.StreamReader, outgoing: asyncio.StreamWriter) -> None:
        with suppress(OSError):  # Hanging up early is no fault, nor is running out of time.
            if not (request := await self._receive(incoming)):
                return
            self._being_answered.add(outgoing)
            reply = await asyncio.to_thread(self._translator.reply, request)
            self._being_answered.discard(outgoing)
            outgoing.transport.set_write_buffer_limits(0)
            outgoing.write(reply)
            outgoing.write_eof()
            async with asyncio.timeout(self._patience):
                await outgoing.drain()
            # Closing with unread input would reset the connection, and could lose the reply.
            async with asyncio.timeout(_LINGER_SECONDS):
                while await incoming.read(_PIECE):
                    pass

    async def _receive(self, incoming: asyncio.StreamReader) -> bytes:
        """An HTTP request ends at its first bytes, which are not XML. So no web page can use this port."""
        reader = RequestReader()
        with suppress(TimeoutError):
            async with asyncio.timeout(self._patience):
                while not reader.has_ended and (piece := await incoming.read(_PIECE)):
                    reader.feed(piece)
        return bytes(reader.received)
