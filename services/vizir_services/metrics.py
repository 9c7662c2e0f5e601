"""Prometheus metrics. A service adds its own to prometheus_client's default registry."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import Counter, Gauge, Histogram, start_http_server

from vizir.errors import InvalidArgumentError
from vizir_services.settings import Settings, host_and_port

CALLS = Counter("vizir_calls", "Finished gRPC calls", ["method", "code"])
CALL_SECONDS = Histogram(
    "vizir_call_seconds",
    "How long gRPC calls took",
    ["method"],
    buckets=(0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100),
)
NATS_CONNECTED = Gauge("vizir_nats_connected", "1 while connected to NATS")


@contextmanager
def serving_metrics(settings: Settings) -> Iterator[str | None]:
    """Yields the address, if the settings ask for one."""
    if settings.metrics is None:
        yield None
        return
    settings.check_bind(settings.metrics)
    host, port = host_and_port(settings.metrics)
    try:
        server, _ = start_http_server(port, host.strip("[]"))
    except OSError as error:
        raise InvalidArgumentError(
            f"Cannot serve metrics on {settings.metrics}: {error.strerror}."
        ) from error
    try:
        yield f"{host}:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()
