"""Limits on connections, which Uvicorn leaves to a proxy: their number, and how slow they may be."""

import asyncio
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from vizir_gateway.http import limits


class LimitedConnection(H11Protocol):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._waiting_since = self.loop.time()
        self._received = 0
        self._reading: asyncio.TimerHandle | None = None
        self._writing: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_period()
        if len(self.connections) > limits.MOST_CONNECTIONS:
            # The one that has kept us waiting longest goes, so idle connections cannot lock others out.
            others = [each for each in self.connections if isinstance(each, LimitedConnection)]
            oldest = min(
                (each for each in others if each._awaits_client()), key=lambda each: each._waiting_since
            )
            self.connections.discard(oldest)
            oldest.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        for timer in filter(None, (self._reading, self._writing)):
            timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._waiting_since = self.loop.time()
        self._start_period()
        super().on_response_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._writing = self.loop.call_later(limits.LONGEST_STALL, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._writing:
            self._writing.cancel()
            self._writing = None

    def shutdown(self) -> None:
        super().shutdown()
        self.loop.call_later(limits.GRACE, self.transport.abort)

    def _awaits_client(self) -> bool:
        return self.conn.their_state in (h11.IDLE, h11.SEND_BODY) or self._writing is not None

    def _start_period(self) -> None:
        if self._reading:
            self._reading.cancel()
        self._received = 0
        if not self.transport.is_closing():
            self._reading = self.loop.call_later(limits.PATIENCE, self._end_period)

    def _end_period(self) -> None:
        if self.conn.their_state is h11.IDLE:
            is_slow = self._writing is None  # Else it is still reading the last answer.
        elif self.conn.their_state is h11.SEND_BODY:
            is_behind = self._received < limits.SLOWEST_RATE * limits.PATIENCE and not self.flow.read_paused
            # A body that was already refused is not worth waiting for.
            is_slow = is_behind or self.cycle.response_complete
        else:
            is_slow = False
        if is_slow:
            self.transport.close()
        else:
            self._start_period()
