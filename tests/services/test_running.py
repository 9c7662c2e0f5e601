import json
import os
from http.client import HTTPConnection

import pytest

import vizir
from tests.support import command
from vizir_services.local.process import Process


def test_serve_with_tls_a_token_logs_and_metrics(tmp_path, photos, certificate, monkeypatch):
    monkeypatch.setenv("VIZIR_TOKEN", "hidden-word")
    monkeypatch.setenv("VIZIR_TLS_CA", str(certificate["tls_cert"]))
    tls = {f"VIZIR_{name.upper()}": str(path) for name, path in certificate.items()}
    serve = [*command.COMMAND, "serve", "--grpc", "127.0.0.1:0", "--metrics", "127.0.0.1:0"]
    with Process(serve, tmp_path / "log", '"Serving"', environment={**os.environ, **tls}) as server:
        started = json.loads(server.output().splitlines()[-1])
        command.vizir("health", started["address"])
        with vizir.open(f"grpcs://{started['address']}") as library:
            assert library.index(photos).added == 12
        with pytest.raises(vizir.errors.PermissionDeniedError):
            len(vizir.open(f"grpcs://{started['address']}", token="other"))
        metrics = HTTPConnection(started["metrics"])
        metrics.request("GET", "/metrics")
        assert b'vizir_calls_total{code="UNAUTHENTICATED"' in metrics.getresponse().read()
        metrics.close()
        assert server.stop() == 0
    assert [json.loads(line)["message"] for line in server.output().splitlines()][-1] == "Stopped"
    assert "hidden-word" not in server.output()
    assert "Cannot reach" in command.vizir("health", started["address"], code=1).stderr


@pytest.mark.parametrize(
    "options", [["--grpc", "0.0.0.0:0"], ["--grpc", "127.0.0.1:0", "--metrics", "0.0.0.0:0"]]
)
def test_listening_elsewhere_needs_a_token(options, default_library):
    assert "VIZIR_TOKEN" in command.vizir("serve", *options, code=1).stderr
    assert not default_library.exists()
