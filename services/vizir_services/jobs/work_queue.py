"""A JetStream work queue whose workers share one durable consumer.

Delivery is at least once, and NATS may lose messages. So the producer keeps its own record of what is
left to do, and puts it again when `backlog` falls short.
"""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from google.protobuf.message import DecodeError, Message
from nats.aio.msg import Msg
from nats.errors import Error as NatsError
from nats.js import api

from vizir.errors import UnavailableError
from vizir_services.bus import Bus

ACK_SECONDS = 4.0
_MAX_DELIVER = 20
_CONSUMER = "workers"
_WAIT_SECONDS = 1.0
_FAILURES = (NatsError, TimeoutError, OSError)

log = logging.getLogger(__name__)


class WorkQueue[Work: Message]:
    """The methods of the producer raise `UnavailableError` while NATS is away."""

    def __init__(self, bus: Bus, name: str, message_type: type[Work]) -> None:
        self._bus = bus
        self._stream = f"vizir-{name}"
        self._subject = f"vizir.work.{name}"
        self._message_type = message_type

    def put(self, work: Work) -> None:
        self._call(lambda: self._bus.jetstream.publish(self._subject, work.SerializeToString(), 2))

    def backlog(self) -> int:
        """The messages that are waiting or being worked on."""
        info = self._call(lambda: self._bus.jetstream.consumer_info(self._stream, _CONSUMER, 2))
        return (info.num_pending or 0) + (info.num_ack_pending or 0)

    @contextmanager
    def serving(self, handle: Callable[[Work], None], threads: int) -> Iterator[None]:
        """Calls `handle` on threads. If it raises, or the process dies, the message is delivered again.

        After many deliveries a message is dropped. Leaving the block waits for the calls in progress.
        """
        stopping = threading.Event()
        with ThreadPoolExecutor(threads, "vizir-work") as pool:
            runner = threading.Thread(
                target=lambda: self._bus.run(self._serve(handle, pool, threads, stopping)), daemon=True
            )
            runner.start()
            try:
                yield
            finally:
                stopping.set()
                runner.join()

    def _call[Result](self, request: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
        async def attempt() -> Result:
            try:
                try:
                    return await request()
                except NatsError as error:
                    if isinstance(error, TimeoutError):
                        raise
                    await self._declare()  # NATS is new, or came back without its data.
                    return await request()
            except _FAILURES as error:
                raise UnavailableError(f"The work queue on NATS does not answer: {error}") from error

        result: Result = self._bus.run(attempt())
        return result

    async def _declare(self) -> None:
        jetstream = self._bus.jetstream
        await jetstream.add_stream(
            name=self._stream, subjects=[self._subject], retention=api.RetentionPolicy.WORK_QUEUE
        )
        await jetstream.add_consumer(
            self._stream,
            durable_name=_CONSUMER,
            ack_policy=api.AckPolicy.EXPLICIT,
            ack_wait=ACK_SECONDS,
            max_deliver=_MAX_DELIVER,
            max_ack_pending=-1,
        )

    async def _serve(
        self,
        handle: Callable[[Work], None],
        pool: ThreadPoolExecutor,
        threads: int,
        stopping: threading.Event,
    ) -> None:
        busy: set[asyncio.Task[None]] = set()
        subscription, is_declared = None, False
        while not stopping.is_set():
            if len(busy) >= threads:
                await asyncio.wait(busy, timeout=_WAIT_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                continue
            try:
                if not is_declared:
                    await self._declare()
                    is_declared = True
                subscription = subscription or await self._bus.jetstream.pull_subscribe_bind(
                    _CONSUMER, self._stream
                )
                for message in await subscription.fetch(1, _WAIT_SECONDS):
                    busy.add(task := asyncio.create_task(self._work_on(message, handle, pool)))
                    task.add_done_callback(busy.discard)
            except TimeoutError:
                pass
            except (*_FAILURES, UnavailableError):
                is_declared = False
                await asyncio.sleep(_WAIT_SECONDS / 4)
        await asyncio.gather(*busy)
        if subscription:
            with suppress(*_FAILURES):
                await subscription.unsubscribe()

    async def _work_on(self, message: Msg, handle: Callable[[Work], None], pool: ThreadPoolExecutor) -> None:
        with suppress(*_FAILURES):  # An answer that is lost only means another delivery.
            work = None
            with suppress(DecodeError):
                work = self._message_type.FromString(message.data)
            # A message that used up its deliveries would stay for ever, so the last one ends it.
            if work is None or message.metadata.num_delivered >= _MAX_DELIVER:
                await message.term()
                return
            call = asyncio.get_running_loop().run_in_executor(pool, handle, work)
            while not (await asyncio.wait([call], timeout=ACK_SECONDS / 4))[0]:
                with suppress(*_FAILURES):
                    await message.in_progress()
            if error := call.exception():
                trace = None if isinstance(error, UnavailableError) else error
                log.warning("Work from %s is put off: %s", self._stream, error, exc_info=trace)
                await message.nak(_WAIT_SECONDS)
            else:
                await message.ack()
