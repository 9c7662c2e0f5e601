"""Channels whose calls carry the token and a deadline, and fail with VizIR's errors.

They wrap the call objects directly, which costs less than gRPC's interceptors.
"""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self, cast

import grpc

from vizir.errors import InvalidArgumentError
from vizir_services.rpc.errors import MAX_MESSAGE_BYTES, USER_AGENT, from_status
from vizir_services.rpc.packing import TAKES_PACKED
from vizir_services.settings import Settings, host_and_port

MESSAGE_LIMIT = 4 << 20
COMMON_OPTIONS = (
    ("grpc.max_receive_message_length", MESSAGE_LIMIT),
    ("grpc.max_send_message_length", MESSAGE_LIMIT),
    # Streams have no deadline, so pings find out that the other end has vanished.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),  # Else gRPC waits its own minute, whatever the line above says.
    ("grpc.http2.max_pings_without_data", 0),
)
_OPTIONS = (
    *COMMON_OPTIONS,
    ("grpc.primary_user_agent", f"{USER_AGENT} {TAKES_PACKED}"),
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    # The caller's own thread reads a stream of answers. Starting another costs as much as a small call.
    ("SingleThreadedUnaryStream", 1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    # A new channel must not inherit another's wait before reconnecting.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.max_metadata_size", 2 * MAX_MESSAGE_BYTES),
    ("grpc.absolute_max_metadata_size", 2 * MAX_MESSAGE_BYTES),
)


def connect(address: str, settings: Settings | None = None) -> grpc.Channel:
    """Takes `grpc://H:P`, `grpcs://H:P`, or `H:P`, which uses TLS if the settings name a certificate.

    Calls with one answer get `settings.deadline` unless given a `timeout`; `math.inf` means none.
    """
    settings = settings or Settings.from_environment()
    scheme, _, target = address.removesuffix("/").rpartition("://")
    if scheme not in ("", "grpc", "grpcs"):
        raise InvalidArgumentError(f"An address starts with grpc:// or grpcs://, not {scheme}://.")
    host_and_port(target)
    trusted = settings.tls_ca or settings.tls_cert
    # Without the resolver's name, a host called "unix" would be a socket file.
    uri = f"dns:///{target}"
    if scheme == "grpcs" or (not scheme and trusted):
        credentials = grpc.ssl_channel_credentials(read_pem(trusted) if trusted else None)
        named = [("grpc.ssl_target_name_override", settings.tls_name)] if settings.tls_name else []
        channel = grpc.secure_channel(uri, credentials, [*_OPTIONS, *named])
    else:
        channel = grpc.insecure_channel(uri, _OPTIONS)
    return cast(grpc.Channel, _Channel(channel, target, settings))


def read_pem(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InvalidArgumentError(f"Cannot read {path}: {error.strerror}.") from error


class _Channel:
    def __init__(self, channel: grpc.Channel, address: str, settings: Settings) -> None:
        self._channel = channel
        self.address = address
        self.deadline = settings.deadline
        self.metadata = (("authorization", f"Bearer {settings.token}"),) if settings.token else ()

    def unary_unary(self, *args: Any, **options: Any) -> _Method:
        return _Method(self, self._channel.unary_unary(*args, **options), sends=False, receives=False)

    def unary_stream(self, *args: Any, **options: Any) -> _Method:
        return _Method(self, self._channel.unary_stream(*args, **options), sends=False, receives=True)

    def stream_unary(self, *args: Any, **options: Any) -> _Method:
        return _Method(self, self._channel.stream_unary(*args, **options), sends=True, receives=False)

    def stream_stream(self, *args: Any, **options: Any) -> _Method:
        return _Method(self, self._channel.stream_stream(*args, **options), sends=True, receives=True)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._channel, name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.close()


class _Method:
    def __init__(self, channel: _Channel, method: Any, *, sends: bool, receives: bool) -> None:
        """`sends` and `receives` say which directions are streams."""
        self._channel, self._method, self._sends, self._receives = channel, method, sends, receives

    def __call__(self, request: Any, timeout: float | None = None, **options: Any) -> Any:
        call = _Call(self._channel.address)
        answer = self._start(call, self._method, request, timeout, **options)
        return call.following(answer) if self._receives else answer

    def future(self, request: Any, timeout: float | None = None, **options: Any) -> _Call:
        call = _Call(self._channel.address)
        return call.following(self._start(call, self._method.future, request, timeout, **options))

    def _start(
        self, call: _Call, start: Any, request: Any, timeout: Any, metadata: Any = None, **options: Any
    ) -> Any:
        if timeout is None and not (self._sends or self._receives):
            timeout = self._channel.deadline
        return call.translating(
            start,
            _noting_failure(request, call.own_failures) if self._sends else request,
            timeout=None if timeout == math.inf else timeout,
            metadata=(*self._channel.metadata, *(metadata or ())),
            **options,
        )


def _noting_failure(requests: Iterator[Any], failures: list[Exception]) -> Iterator[Any]:
    """gRPC reads requests on a thread of its own, and would report only that something went wrong."""
    try:
        yield from requests
    except Exception as error:
        failures.append(error)
        raise


class _Call:
    """A stream of answers or a future, with the methods of gRPC's own."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._call: Any = None
        self.own_failures: list[Exception] = []

    def following(self, call: Any) -> Self:
        self._call = call
        return self

    def translating(self, action: Callable[..., Any], *args: Any, **options: Any) -> Any:
        try:
            return action(*args, **options)
        except grpc.RpcError as failure:
            raise self._error(failure) from None

    def _error(self, failure: Any) -> Exception:
        return self.own_failures[0] if self.own_failures else from_status(failure, self._address)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        return self.translating(next, self._call)

    def result(self, timeout: float | None = None) -> Any:
        return self.translating(self._call.result, timeout)

    def exception(self, timeout: float | None = None) -> Exception | None:
        failure = self._call.exception(timeout)
        return None if failure is None else self._error(failure)

    def add_done_callback(self, callback: Callable[[Any], object]) -> None:
        self._call.add_done_callback(lambda _: callback(self))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._call, name)
