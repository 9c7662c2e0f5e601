"""The servers behind an address such as grpc://a:50051,b:50051. Any of them takes any call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, cast

import grpc

from vizir.errors import StoreError, UnavailableError
from vizir_services.rpc.channels import connect
from vizir_services.settings import Settings
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.library_pb2_grpc import LibraryServiceStub


class Peer(NamedTuple):
    channel: grpc.Channel
    stub: LibraryServiceStub


class Peers:
    def __init__(self, location: str, token: str | None) -> None:
        scheme, _, rest = location.partition("://")
        addresses = [
            each if "://" in each else f"{scheme.lower()}://{each}"
            for each in map(str.strip, rest.split(","))
        ]
        settings = Settings.from_environment(token=token)
        channels = [connect(address, settings) for address in addresses]
        self._peers = [Peer(channel, LibraryServiceStub(channel)) for channel in channels]
        self._current = 0

    def read[Result](self, call: Callable[[LibraryServiceStub], Result]) -> Result:
        """For a call that may be repeated. It goes to the peer that last answered, and then to the others."""
        return self._first(lambda peer: call(peer.stub))

    def live(self) -> Peer:
        """For a call that must be made only once."""

        def answering(peer: Peer) -> Peer:
            if len(self._peers) > 1:
                peer.stub.CountItems(Empty())
            return peer

        return self._first(answering)

    def roaming(self) -> grpc.Channel:
        """For long work whose calls are repeated. After a call fails, the next goes to another peer."""
        self.live()
        return cast(grpc.Channel, _Roaming([peer.channel for peer in self._peers], self._current))

    def close(self) -> None:
        peers, self._peers = self._peers, []
        for peer in peers:
            peer.channel.close()

    def _first[Result](self, call: Callable[[Peer], Result]) -> Result:
        peers, start, reasons = self._peers, self._current, []
        if not peers:
            raise StoreError("The library is closed.")
        for step in range(len(peers)):
            position = (start + step) % len(peers)
            try:
                result = call(peers[position])
            except UnavailableError as error:
                reasons.append(str(error))
            else:
                self._current = position
                return result
        raise UnavailableError("\n".join(dict.fromkeys(reasons)))


class _Roaming:
    """As much of a channel as stubs use."""

    def __init__(self, channels: list[grpc.Channel], current: int) -> None:
        self._channels, self._current = channels, current

    def __getattr__(self, kind: str) -> Any:
        """`kind` is unary_unary, unary_stream and so on."""

        def method(*args: Any, **options: Any) -> Any:
            on_each = [getattr(channel, kind)(*args, **options) for channel in self._channels]
            return partial(self._stream if kind.endswith("_stream") else self._call, on_each)

        return method

    def _call(self, on_each: list[Any], *args: Any, **options: Any) -> Any:
        with self._attempt() as position:
            return on_each[position](*args, **options)

    def _stream(self, on_each: list[Any], *args: Any, **options: Any) -> Iterator[Any]:
        with self._attempt() as position:
            yield from on_each[position](*args, **options)

    @contextmanager
    def _attempt(self) -> Iterator[int]:
        position = self._current
        try:
            yield position
        except UnavailableError:
            self._current = (position + 1) % len(self._channels)
            raise
