from pathlib import Path

import pytest

from vizir.errors import InvalidArgumentError
from vizir_services.settings import Settings, host_and_port


def test_options_win_over_variables(monkeypatch):
    for name, value in {"REPLICAS": "3", "WORKERS": "4", "ROOTS": "/a:/b", "TOKEN": ""}.items():
        monkeypatch.setenv(f"VIZIR_{name}", value)
    settings = Settings.from_environment(replicas=1, workers=None)
    assert (settings.replicas, settings.workers, settings.token) == (1, 4, None)
    assert settings.roots == (Path("/a"), Path("/b"))


@pytest.mark.parametrize(
    ("name", "value"),
    [("REPLICAS", "two"), ("REPLICAS", "0"), ("DEADLINE", "nan"), ("TOKEN", "a b"), ("TLS_KEY", "key.pem")],
)
def test_bad_values_are_named(monkeypatch, name, value):
    monkeypatch.setenv(f"VIZIR_{name}", value)
    with pytest.raises(InvalidArgumentError, match=f"(?i){name}"):
        Settings.from_environment()


def test_secrets_are_not_shown():
    assert "secret" not in repr(
        Settings(token="secret", nats="nats://secret@a", store="mongodb://a:secret@b")
    )


@pytest.mark.parametrize("address", ["", ":80", "host", "host:70000", "::1:80", "unix:/tmp/a", "a b:1"])
def test_bad_addresses_are_refused(address):
    with pytest.raises(InvalidArgumentError, match="HOST:PORT"):
        host_and_port(address)


def test_only_loopback_needs_no_token():
    for host in ("127.0.0.1", "localhost", "[::1]"):
        Settings().check_bind(f"{host}:1")
    for host in ("0.0.0.0", "[::]", "192.0.2.1", "127.0.0.1.example", "0"):
        Settings(token="a" * 16).check_bind(f"{host}:1")
        for token in (None, "a" * 15):
            with pytest.raises(InvalidArgumentError, match="VIZIR_TOKEN"):
                Settings(token=token).check_bind(f"{host}:1")
