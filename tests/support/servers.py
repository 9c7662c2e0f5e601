"""Real NATS and MongoDB servers on free loopback ports. A missing program fails the test.

The session fixtures `nats_url` and `mongo_url` are shared. For a server of your own, which has `url`, `pid`,
`kill()` and `start()`: `with nats_server(tmp_path) as nats`, or `with mongod(tmp_path) as mongo`.
"""

import pytest

from vizir_services.local.process import free_port
from vizir_services.local.servers import mongod, nats_server

__all__ = ["free_port", "mongo_url", "mongod", "nats_server", "nats_url"]


@pytest.fixture(scope="session")
def nats_url(tmp_path_factory):
    with nats_server(tmp_path_factory.mktemp("nats")) as server:
        yield server.url


@pytest.fixture(scope="session")
def mongo_url(tmp_path_factory):
    with mongod(tmp_path_factory.mktemp("mongo")) as server:
        yield server.url
