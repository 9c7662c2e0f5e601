import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import grpc
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from prometheus_client import REGISTRY

from tests.support.processes import wait_until
from tests.support.servers import tool
from vizir import errors
from vizir_services.rpc import channels, guard
from vizir_services.rpc.channels import MESSAGE_LIMIT, connect
from vizir_services.rpc.health import check_health
from vizir_services.rpc.server import Server, time_left
from vizir_services.settings import Settings
from vizir_services.v1 import media_pb2

ERRORS = [kind for kind in vars(errors).values() if isinstance(kind, type)]
MEDIA = media_pb2.DESCRIPTOR.services_by_name["MediaService"]


@contextmanager
def serving(settings=None, service="test", **behaviours):
    """Each is a handler, or a function for a call with one request and one answer."""
    handlers = {
        name: grpc.unary_unary_rpc_method_handler(each) if callable(each) else each
        for name, each in behaviours.items()
    }
    with Server(settings or Settings()) as server:
        server.grpc.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, handlers)])
        server.start()
        with connect(server.address, settings or Settings()) as channel:
            yield server, channel


def echo(request, _):
    return request


def raising(error):
    def behaviour(*_):
        raise error

    return behaviour


def test_errors_keep_their_class_and_message():
    planned = []

    def late(*_):
        yield b"first"
        raise planned[-1]

    handlers = {"Now": lambda *_: raising(planned[-1])(), "Late": grpc.unary_stream_rpc_method_handler(late)}
    with serving(**handlers) as (_, channel):

        @given(st.sampled_from(ERRORS), st.text())
        @example(errors.NotFoundError, "caf\udce9.jpg")
        @example(errors.MediaError, "画像 100%\n" * 10_000)
        def check(kind, message):
            planned.append(kind(message))
            for call in (
                lambda: channel.unary_unary("/test/Now")(b""),
                lambda: channel.unary_unary("/test/Now").future(b"").result(),
                lambda: list(channel.unary_stream("/test/Late")(b"")),
            ):
                with pytest.raises(kind) as caught:
                    call()
                assert (type(caught.value), str(caught.value)) == (kind, message)

        check()


@pytest.mark.parametrize(
    ("error", "code", "start"),
    [
        (errors.NotFoundError("画" * 50_000), "NOT_FOUND", "画画"),
        (errors.NotMediaError("text"), "INVALID_ARGUMENT", "text"),
        (errors.PermissionDeniedError("outside"), "PERMISSION_DENIED", "outside"),
        (errors.UnavailableError("down"), "UNAVAILABLE", "down"),
        (KeyError("private"), "INTERNAL", "The service failed."),
    ],
)
def test_other_clients_get_standard_statuses(error, code, start):
    def count():
        return REGISTRY.get_sample_value("vizir_calls_total", {"method": "/test/Fail", "code": code}) or 0

    before = count()
    with serving(Fail=raising(error)) as (server, _), grpc.insecure_channel(server.address) as plain:
        with pytest.raises(grpc.RpcError) as caught:
            plain.unary_unary("/test/Fail")(b"")
        assert caught.value.code().name == code
        assert caught.value.details().startswith(start)
        assert "private" not in f"{caught.value}{caught.value.trailing_metadata()}"
    assert count() == before + 1


@pytest.mark.parametrize("token", [None, "secre", "secret2"])
def test_everything_but_health_needs_the_token(token):
    with serving(Settings(token="secret"), Echo=echo) as (server, channel):
        assert channel.unary_unary("/test/Echo")(b"a") == b"a"
        check_health(server.address, Settings(token=token))
        with connect(server.address, Settings(token=token)) as other:
            with pytest.raises(errors.PermissionDeniedError, match="VIZIR_TOKEN") as caught:
                other.unary_unary("/test/Echo")(b"a")
            assert caught.value.status_code == grpc.StatusCode.UNAUTHENTICATED


def test_a_busy_port_is_refused():
    with serving() as (server, _), pytest.raises(errors.InvalidArgumentError, match="in use"):
        Server(Settings(listen=server.address))


def test_tls_needs_a_trusted_certificate_with_the_right_name(certificate):
    trusted = certificate["tls_cert"]
    with serving(Settings(**certificate), Echo=echo) as (server, channel):
        assert channel.unary_unary("/test/Echo")(b"a") == b"a"
        check_health(f"grpcs://{server.address}", Settings(tls_ca=trusted, tls_name="vizir"))
        for scheme, settings in [
            ("grpc", Settings()),
            ("grpcs", Settings()),
            ("grpcs", Settings(tls_ca=trusted, tls_name="other")),
        ]:
            with pytest.raises(errors.UnavailableError):
                check_health(f"{scheme}://{server.address}", settings)


def test_proxy_variables_are_ignored(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent_proxy:
        monkeypatch.setenv("grpc_proxy", f"http://127.0.0.1:{silent_proxy.getsockname()[1]}")
        monkeypatch.setenv("no_grpc_proxy", "elsewhere")
        with serving(Echo=echo) as (_, channel):
            assert channel.unary_unary("/test/Echo")(b"a", timeout=5) == b"a"


def test_waiting_calls_hold_up_no_others_and_the_excess_is_refused(monkeypatch):
    monkeypatch.setattr(guard, "MAX_CALLS_PER_METHOD", 40)
    waiting, release = [], threading.Event()

    def wait(request, _):
        waiting.append(request)
        release.wait(60)
        return request

    with serving(Wait=wait, Echo=echo) as (server, channel):
        calls = [channel.unary_unary("/test/Wait").future(b"a") for _ in range(40)]
        wait_until(lambda: len(waiting) == 40)
        check_health(server.address, Settings())
        assert channel.unary_unary("/test/Echo")(b"b") == b"b"
        with pytest.raises(errors.UnavailableError, match="busy"):
            channel.unary_unary("/test/Wait")(b"")
        release.set()
        assert [call.result() for call in calls] == [b"a"] * 40
        assert channel.unary_unary("/test/Wait")(b"c") == b"c"


def test_calls_have_a_deadline_and_a_size_limit():
    release = threading.Event()
    with serving(Settings(deadline=0.2), Wait=lambda *_: release.wait(60) and b"") as (_, channel):
        with pytest.raises(errors.UnavailableError, match="in time"):
            channel.unary_unary("/test/Wait")(b"")
        release.set()
        with pytest.raises(errors.InvalidArgumentError, match=str(MESSAGE_LIMIT)):
            channel.unary_unary("/test/Wait")(bytes(MESSAGE_LIMIT + 1), timeout=60)


def test_an_upload_that_fails_raises_the_senders_own_error():
    def chunks():
        yield b"a"
        raise errors.MediaError("unreadable")

    join = grpc.stream_unary_rpc_method_handler(lambda requests, _: b"".join(requests))
    with serving(Join=join) as (_, channel), pytest.raises(errors.MediaError, match="unreadable"):
        channel.stream_unary("/test/Join")(chunks())


@pytest.mark.parametrize("method", list(MEDIA.methods), ids=lambda method: method.name)
def test_forwarding_keeps_answers_errors_and_deadlines(method):
    def behaviour(request, context):
        if (next(request) if method.client_streaming else request) == b"bad":
            raise errors.NotMediaError("é" * 5000)
        answer = str(time_left(context)).encode()
        return iter([answer]) if method.server_streaming else answer

    kind = guard.handler_kind(method.client_streaming, method.server_streaming)
    handler = getattr(grpc, f"{kind}_rpc_method_handler")(behaviour)
    with serving(service=MEDIA.full_name, **{method.name: handler}) as (_, back), Server(Settings()) as front:
        front.forward([MEDIA.full_name], back)
        front.start()
        with connect(front.address, Settings()) as channel:

            def ask(request):
                call = getattr(channel, kind)(f"/{MEDIA.full_name}/{method.name}")
                answer = call(iter([request]) if method.client_streaming else request, timeout=50)
                return next(answer) if method.server_streaming else answer

            assert 20 < float(ask(b"")) < 52
            with pytest.raises(errors.NotMediaError, match=r"^é{5000}$"):
                ask(b"bad")


def test_grpcurl_finds_the_services_by_reflection():
    def grpcurl(*arguments):
        command = [tool("grpcurl"), "-plaintext", "-H", "authorization: Bearer secret", server.address]
        return subprocess.run([*command, *arguments], capture_output=True, text=True, check=True).stdout

    with serving(Settings(token="secret"), MEDIA.full_name) as (server, _):
        assert MEDIA.full_name in grpcurl("list").split()
        assert f"rpc {MEDIA.methods[0].name}" in grpcurl("describe", MEDIA.full_name)
        assert '"SERVING"' in grpcurl("grpc.health.v1.Health/Check")


FREEZING = """
import os, signal, threading, grpc
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings
@grpc.unary_stream_rpc_method_handler
def freeze(*_):
    os.kill(os.getpid(), signal.SIGSTOP)
    signal.pause()
server = Server(Settings(listen="127.0.0.1:0"))
server.grpc.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("test", {"Freeze": freeze})])
server.start()
print(server.address, flush=True)
threading.Event().wait()
"""


def test_pings_end_a_stream_from_a_frozen_server(monkeypatch):
    hurried = [(key, value // 20 if key.endswith("_ms") else value) for key, value in channels._OPTIONS]
    monkeypatch.setattr(channels, "_OPTIONS", hurried)
    with subprocess.Popen([sys.executable, "-c", FREEZING], stdout=subprocess.PIPE, text=True) as server:
        try:
            with (
                connect(server.stdout.readline().strip()) as channel,
                pytest.raises(errors.UnavailableError, match="ping timeout"),
            ):
                list(channel.unary_stream("/test/Freeze")(b"", timeout=30))
        finally:
            server.kill()
