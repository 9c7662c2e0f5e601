"""A gRPC server with health checks and reflection. Its servicers just raise VizIR's errors."""

import math
import socket
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import grpc
from google.protobuf import descriptor_pool
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from vizir.errors import InvalidArgumentError
from vizir_services.rpc.channels import COMMON_OPTIONS, read_pem
from vizir_services.rpc.guard import Guard, handler_kind
from vizir_services.settings import WILDCARDS, Settings, host_and_port

# Threads start as needed, one for each call, so that no call queues behind another.
MAX_CALLS = 2048
_OPTIONS = (
    *COMMON_OPTIONS,
    ("grpc.so_reuseport", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 5000),
)
# gRPC reports a call without a deadline as having about 2^63 seconds left.
_NO_DEADLINE = 1e9


class Server:
    """Binds at once. Add servicers to `grpc`, then `start`. `address` is where others reach it."""

    def __init__(self, settings: Settings) -> None:
        settings.check_bind(settings.listen)
        self._threads = ThreadPoolExecutor(MAX_CALLS, thread_name_prefix="call")
        self.grpc = grpc.server(
            self._threads,
            interceptors=[Guard(settings.token)],
            options=_OPTIONS,
            maximum_concurrent_rpcs=MAX_CALLS,
        )
        self._names = self._note_services()
        self._health = health.HealthServicer()
        self._last_tasks: list[Callable[[], None]] = []
        self.port = self._bind(settings)
        host = host_and_port(settings.listen)[0]
        if host in WILDCARDS:
            host = socket.gethostname()
        self.address = settings.advertise or f"{host}:{self.port}"
        host_and_port(self.address)

    def _bind(self, settings: Settings) -> int:
        try:
            if settings.tls_cert and settings.tls_key:
                pair = read_pem(settings.tls_key), read_pem(settings.tls_cert)
                return self.grpc.add_secure_port(settings.listen, grpc.ssl_server_credentials([pair]))
            return self.grpc.add_insecure_port(settings.listen)
        except RuntimeError as error:
            also = ", or the certificate and key are no pair" if settings.tls_cert else ""
            raise InvalidArgumentError(
                f"Cannot listen on {settings.listen}: it is in use or not this machine's{also}."
            ) from error

    def _note_services(self) -> list[str]:
        """Reflection needs their names, and gRPC does not tell which were added."""
        names: list[str] = []
        add = self.grpc.add_generic_rpc_handlers

        def add_and_note(handlers: Any) -> None:
            names.extend(handler.service_name() for handler in handlers)
            add(handlers)

        vars(self.grpc)["add_generic_rpc_handlers"] = add_and_note
        return names

    def forward(self, service_names: Iterable[str], channel: grpc.Channel) -> None:
        """Passes on the calls of services such as "vizir.v1.JobService", unparsed.

        Their stubs must have been imported.
        """
        for name in service_names:
            service = descriptor_pool.Default().FindServiceByName(name if "." in name else f"vizir.v1.{name}")
            handlers = {method.name: _forwarder(method, channel) for method in service.methods}
            self.grpc.add_generic_rpc_handlers(
                [grpc.method_handlers_generic_handler(service.full_name, handlers)]
            )

    def start(self) -> None:
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self.grpc)
        reflection.enable_server_reflection([*self._names, reflection.SERVICE_NAME], self.grpc)
        self.set_healthy(True)
        self.grpc.start()

    def set_healthy(self, healthy: bool) -> None:
        response = health_pb2.HealthCheckResponse
        for name in ("", *self._names):
            self._health.set(name, response.SERVING if healthy else response.NOT_SERVING)

    def before_stopping(self, task: Callable[[], None]) -> None:
        """`stop` runs it once, while calls are still answered."""
        self._last_tasks.append(task)

    def stop(self, grace: float = 2.0) -> None:
        """Calls under way get `grace` seconds to finish."""
        while self._last_tasks:
            self._last_tasks.pop()()
        self._health.enter_graceful_shutdown()
        self.grpc.stop(grace).wait()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def time_left(context: grpc.ServicerContext) -> float:
    """The caller's deadline, as the `timeout` of a call made on its behalf."""
    left = context.time_remaining()
    return math.inf if left is None or left > _NO_DEADLINE else left


def _forwarder(method: Any, channel: grpc.Channel) -> Any:
    kind = handler_kind(method.client_streaming, method.server_streaming)
    target = getattr(channel, kind)(f"/{method.containing_service.full_name}/{method.name}")

    def forward(request: Any, context: grpc.ServicerContext) -> Any:
        if kind == "unary_unary":  # A future would cost a thread.
            return target(request, timeout=time_left(context))
        call = (target if method.server_streaming else target.future)(request, timeout=time_left(context))
        if not context.add_callback(call.cancel):
            call.cancel()
        try:
            return call if method.server_streaming else call.result()
        except grpc.FutureCancelledError:
            context.abort(grpc.StatusCode.CANCELLED, "The call was cancelled.")

    return getattr(grpc, f"{kind}_rpc_method_handler")(forward)
