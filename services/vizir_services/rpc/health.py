"""Asks a service's standard health check."""

from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from vizir.errors import UnavailableError
from vizir_services.rpc.channels import connect
from vizir_services.settings import WILDCARDS, Settings


def check_health(address: str, settings: Settings, timeout: float = 3.0) -> None:
    """Raises unless it is serving. A service's `listen` setting will do as its address."""
    host, colon, port = address.rpartition(":")
    with connect(WILDCARDS.get(host, host) + colon + port, settings) as channel:
        answer = HealthStub(channel).Check(HealthCheckRequest(), timeout=timeout)
    if answer.status != HealthCheckResponse.SERVING:
        raise UnavailableError(f"{address} is not serving.")
