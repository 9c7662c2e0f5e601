import socket
import sys
from contextlib import ExitStack

from tests.support.gateway import serving

SLOW_FRAMES = """
import time, vizir, vizir_gateway.cli
vizir.Library.frame = lambda *_: print("decoding", flush=True) or time.sleep(0.5) or b""
vizir_gateway.cli.main()
"""


def test_a_server_stops_without_decoding_the_frames_that_wait(tmp_path):
    request = f"GET /api/items/{'0' * 32}/frame HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode()
    with ExitStack() as clients, serving(tmp_path, command=[sys.executable, "-c", SLOW_FRAMES]) as gateway:
        for _ in range(100):
            clients.enter_context(socket.create_connection(("127.0.0.1", gateway.port))).sendall(request)
        gateway.process.stdout.readline()
        gateway.process.terminate()
        assert gateway.process.wait(30) == 0
        assert gateway.process.stdout.read().count("decoding") < 20
