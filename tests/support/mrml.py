"""An MRML server on loopback, and a client that keeps its side open as the real ones do."""

import asyncio
import socket
import threading
from contextlib import contextmanager, suppress

from lxml import etree

from vizir_gateway.mrml import serve_tcp


@contextmanager
def listening(translator, **limits):
    """Gives the address."""
    loop = asyncio.new_event_loop()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        task = loop.create_task(serve_tcp(translator, listener, **limits))

        def run():
            with suppress(asyncio.CancelledError):
                loop.run_until_complete(task)
            loop.run_until_complete(loop.shutdown_default_executor())

        address = listener.getsockname()
        (thread := threading.Thread(target=run)).start()
        try:
            yield address
        finally:
            loop.call_soon_threadsafe(task.cancel)
            thread.join()
            loop.close()


def send(address, request, piece=None):
    with socket.create_connection(address, timeout=60) as client:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for at in range(0, len(request), piece or len(request)):
            client.sendall(request[at : at + (piece or len(request))])
        return received(client)


def received(client):
    return b"".join(iter(lambda: client.recv(2**16), b""))


def parsed(reply):
    """Checks what holds for every reply."""
    root = etree.fromstring(reply)
    first, *lines = reply.decode().splitlines()
    assert first == '<?xml version="1.0" encoding="UTF-8"?>'
    assert lines[0].startswith('<mrml session-id="') and lines[-1] == "</mrml>"
    assert all(line[0] == "<" and line[-1] == ">" and line.count("<") == 1 for line in lines)
    return root


def tags(root):
    return [child.tag for child in root]


def results(element):
    """{location: similarity}, which must fall and lie within 0 to 1."""
    assert not element.findall(".//error"), etree.tostring(element)
    found = element.findall(".//query-result-element")
    ranking = {one.get("image-location"): float(one.get("calculated-similarity")) for one in found}
    similarities = [1, *ranking.values(), 0]
    assert len(ranking) == len(found) and similarities == sorted(similarities, reverse=True)
    return ranking


def step(judgements=(), attributes=""):
    listed = "".join(
        f'<user-relevance-element image-location="{location}" user-relevance="{relevance}"/>'
        for location, relevance in dict(judgements).items()
    )
    listed = f"<user-relevance-element-list>{listed}</user-relevance-element-list>"
    return f"<query-step {attributes}>{listed}</query-step>"


class Client:
    """Has a session."""

    def __init__(self, translator):
        self.translator = translator
        self.session = ""
        self.session = self.ask('<open-session user-name="ana"/>').get("session-id")

    def ask(self, body):
        return parsed(self.translator.reply(f'<mrml session-id="{self.session}">{body}</mrml>'.encode()))
