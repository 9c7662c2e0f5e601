"""NATS for threaded code. nats-py runs on an event loop of its own and reconnects for ever.

Events name addresses to which the token is then sent. So with a token, only signed ones are heard.
"""

import asyncio
import hmac
import logging
import threading
from collections import deque
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Self

import nats.errors
from google.protobuf.message import Message
from nats.aio.client import Client
from nats.aio.msg import Msg

from vizir.errors import PermissionDeniedError, UnavailableError
from vizir_services.metrics import NATS_CONNECTED
from vizir_services.settings import Settings

CONNECT_SECONDS = 30
_SIGNATURE = "Vizir-Signature"

log = logging.getLogger(__name__)


class Bus:
    """`client` and `jetstream` are nats-py's own: use them only in coroutines given to `run`."""

    def __init__(self, settings: Settings, *, patience: float = CONNECT_SECONDS) -> None:
        self.client = Client()
        self.jetstream = self.client.jetstream()
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, name="bus", daemon=True)
        self._listeners: list[ThreadPoolExecutor] = []
        self._token = settings.token
        self._problems: deque[str] = deque(maxlen=4)
        self._closing = False
        self._thread.start()
        try:
            self.run(asyncio.wait_for(self._connect(settings.nats), patience))
        except BaseException as error:
            self.close()
            if not isinstance(error, Exception):
                raise
            address = settings.nats.rpartition("@")[2]  # What comes before is secret.
            # A server that refuses a password may reset the connection before its reason arrives.
            reasons = "; ".join(self._problems) or error
            raise UnavailableError(f"Cannot reach NATS at {address}: {reasons}") from None

    @property
    def connected(self) -> bool:
        return self.client.is_connected

    def run[Result](self, coroutine: Coroutine[Any, Any, Result], timeout: float | None = None) -> Result:
        """Waits for it on the bus's loop. Raises what it raises, nats-py's errors included."""
        if self._closing:
            coroutine.close()
            raise UnavailableError("The connection to NATS is closed.")
        future = asyncio.run_coroutine_threadsafe(coroutine, self.loop)
        try:
            return future.result(timeout)
        except CancelledError:
            raise UnavailableError("The connection to NATS is closed.") from None
        finally:
            future.cancel()

    def publish(self, subject: str, message: Message) -> None:
        """Never waits or fails. Events can be lost while NATS is away, so subscribers must catch up."""
        if not self._closing:
            asyncio.run_coroutine_threadsafe(self._publish(subject, message.SerializeToString()), self.loop)

    def subscribe[Event: Message](
        self, subject: str, message_type: type[Event], callback: Callable[[Event], object]
    ) -> Callable[[], None]:
        """Calls back in order, on a thread of this subscription's own. Returns a function that ends it."""
        listener = ThreadPoolExecutor(1, thread_name_prefix=subject)
        self._listeners.append(listener)

        def deliver(data: bytes) -> None:
            try:
                callback(message_type.FromString(data))
            except Exception:
                log.exception("An event was not handled", extra={"subject": subject})

        async def receive(message: Msg) -> None:
            if self._is_trusted(message):
                await self.loop.run_in_executor(listener, deliver, message.data)
            else:
                await self._note_problem(
                    PermissionDeniedError("Events without this token's signature are ignored.")
                )

        async def start() -> Any:
            subscription = await self.client.subscribe(subject, cb=receive)
            with suppress(nats.errors.Error):  # It is renewed on reconnecting.
                await self.client.flush(2)
            return subscription

        def end() -> None:
            with suppress(nats.errors.Error, UnavailableError):
                self.run(subscription.unsubscribe())

        subscription = self.run(start())
        return end

    def close(self) -> None:
        if self._closing:
            return
        self._closing = True
        asyncio.run_coroutine_threadsafe(self._disconnect(), self.loop).result()
        for listener in self._listeners:
            listener.shutdown(cancel_futures=True)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def _connect(self, url: str) -> None:
        await self.client.connect(
            url,
            max_reconnect_attempts=-1,
            reconnect_time_wait=0.25,  # type: ignore[arg-type]  # It only sleeps for that long.
            ping_interval=5,
            error_cb=self._note_problem,
            disconnected_cb=self._note_state,
            reconnected_cb=self._note_state,
        )
        await self._note_state()

    async def _publish(self, subject: str, data: bytes) -> None:
        headers = {_SIGNATURE: _signature(self._token, subject, data)} if self._token else None
        try:
            await self.client.publish(subject, data, headers=headers)
        except nats.errors.Error as error:
            await self._note_problem(error)

    def _is_trusted(self, message: Msg) -> bool:
        if not self._token:
            return True
        given = (message.headers or {}).get(_SIGNATURE, "")
        expected = _signature(self._token, message.subject, message.data)
        return given.isascii() and hmac.compare_digest(given, expected)

    async def _note_problem(self, error: Exception) -> None:
        problem = str(error) or type(error).__name__
        if problem not in self._problems:
            log.warning("NATS has a problem", extra={"problem": problem})
            self._problems.append(problem)

    async def _note_state(self) -> None:
        NATS_CONNECTED.set(self.connected)
        if self.connected:
            self._problems.clear()
            log.info("Connected to NATS")

    async def _disconnect(self) -> None:
        # It may be halfway through reconnecting, and then waits on a future that it has cancelled itself.
        with suppress(Exception, asyncio.CancelledError):
            await asyncio.wait_for(self.client.close(), 2)
        while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=0.1)


def _signature(token: str, subject: str, data: bytes) -> str:
    return hmac.digest(token.encode(), f"{subject} ".encode() + data, "sha256").hex()
