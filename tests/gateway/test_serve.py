import os
import re
import signal
import socket

import vizir
from tests.support import command
from tests.support.gateway import serving, started
from tests.support.pictures import draw
from vizir_gateway import listening


def test_http_and_grpc_share_a_library_and_stop_on_ctrl_c(library, photos):
    library.index(photos)
    with serving(library.folder, "--grpc", "127.0.0.1:0") as gateway:
        with vizir.open(re.search(r"grpc://\S+", "\n".join(gateway.said))[0]) as remote:
            remote.tag(photos / "00.png", "seen")

        assert gateway.json("/api/items", tag="seen")["total"] == 1
        assert gateway.json("/api/folders")["roots"] == [str(photos)]
        gateway.process.send_signal(signal.SIGINT)
        assert gateway.process.wait(30) == 0


def test_a_busy_port_is_an_error_unless_it_is_the_default(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        monkeypatch.setattr(listening, "USUAL_PORT", port)

        assert "the port is in use" in command.vizir("serve", "--http", f"127.0.0.1:{port}", code=1).stderr
        with listening.listen_as_usual() as listener:
            assert listener.getsockname()[1] != port


def test_beyond_loopback_needs_a_token():
    assert "VIZIR_TOKEN" in command.vizir("serve", "--http", "0.0.0.0:0", code=1).stderr


def test_the_demo_ends_with_the_page(photos, tmp_path):
    demo = ["demo", str(tmp_path / "demo"), "--photos", str(photos)]

    assert re.search(r"at http://127.0.0.1:\d+/\n\Z", command.vizir(*demo).stderr)
    with started([*command.COMMAND, *demo, "--serve", "--http", "127.0.0.1:0"]) as gateway:
        assert gateway.json("/api/status")["items"] == 12


def test_a_stalled_download_holds_up_neither_others_nor_the_stop(library, tmp_path):
    draw(file := tmp_path / "long.png", 0)
    os.truncate(file, 2**26)
    library.index(file, "color-layout")
    with socket.socket() as stalled, serving(library.folder) as gateway:
        stalled.connect(("127.0.0.1", gateway.port))
        stalled.sendall(f"GET /api/items/{library.item(file).id}/file HTTP/1.0\r\n\r\n".encode())

        assert stalled.recv(12) == b"HTTP/1.1 200"
        assert gateway.json("/api/status")["items"] == 1
