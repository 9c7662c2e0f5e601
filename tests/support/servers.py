"""Real NATS and MongoDB servers on free loopback ports. A missing program fails the test.

The session fixtures `nats_url` and `mongo_url` are shared. For a server of your own, which has `url`, `pid`,
`kill()` and `start()`: `with nats_server(tmp_path) as nats`, or `with mongod(tmp_path) as mongo`.
"""

import os
import shutil
import subprocess

import pytest

from vizir_services.local.process import free_port
from vizir_services.local.servers import mongod, nats_server

__all__ = ["certificate", "free_port", "mongo_url", "mongod", "nats_server", "nats_url", "tool"]


@pytest.fixture(scope="session")
def nats_url(tmp_path_factory):
    with nats_server(tmp_path_factory.mktemp("nats")) as server:
        yield server.url


@pytest.fixture(scope="session")
def mongo_url(tmp_path_factory):
    with mongod(tmp_path_factory.mktemp("mongo")) as server:
        yield server.url


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """The settings `tls_cert` and `tls_key`, self-signed for 127.0.0.1 and the name "vizir"."""
    folder = tmp_path_factory.mktemp("tls")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=vizir -addext"
    command = [tool("openssl"), *request.split(), "subjectAltName=DNS:vizir,IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return {"tls_cert": folder / "cert.pem", "tls_key": folder / "key.pem"}


def tool(name):
    """A program that only tests need. Without it they skip, except in CI."""
    return shutil.which(name) or (pytest.fail if os.environ.get("CI") else pytest.skip)(
        f"{name} is not on PATH"
    )
