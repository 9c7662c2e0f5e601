"""What the gateway adds to a query by item id, and how quickly it pages."""

import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection

import vizir
from benchmarks.support.datasets import dataset, indexed
from benchmarks.support.synthetic import blends, large_library, real_descriptions
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_seconds, milliseconds, pinned
from vizir.serial import to_json
from vizir_gateway.doors import mrml_door
from vizir_gateway.http.app import application
from vizir_gateway.http.gateway import Gateway
from vizir_gateway.http.roots import Roots
from vizir_gateway.http.server import http_server
from vizir_gateway.listening import address_of, listen
from vizir_gateway.mrml import Locations, Translator
from vizir_services.settings import Settings

_QUERIES = 100
_PAGES = 20


def measure(options: Options) -> Iterator[Row]:
    # The server runs in this process, so that one clock counts every thread of both sides.
    with pinned(), vizir.open(indexed(dataset("corel1k"))) as library:
        yield _http_query(library)
        yield _mrml_query(library)
    with pinned(), vizir.open(large_library(blends, real_descriptions()[1], options.items)) as library:
        yield _http_page(library)


def _http_query(library: vizir.Library) -> Row:
    examples = [vizir.Example(item=item.id) for item in library.items(limit=_QUERIES)]
    bodies = [to_json({"examples": [example]}).encode() for example in examples]
    with _connected(library) as connection:
        work = {
            "library": lambda: [library.search(example) for example in examples],
            "http": lambda: [_ask(connection, "/api/search", body) for body in bodies],
        }
        seconds = {name: time / _QUERIES for name, time in cpu_seconds(work, rounds=9).items()}
    return Row(
        "HTTP query by item id, 20 hits: CPU added",
        (seconds["http"] - seconds["library"]) * 1000,
        "ms",
        ("≤", 2),
        f"client and server {milliseconds(seconds['http'])}; library {milliseconds(seconds['library'])}",
    )


def _mrml_query(library: vizir.Library) -> Row:
    items, locations = library.items(limit=_QUERIES), Locations()
    examples = [vizir.Example(item=item.id) for item in items]
    with listen("127.0.0.1:0") as listener, mrml_door(Translator(library, locations), listener):
        ask = partial(_ask_mrml, listener.getsockname())
        session = ask("<mrml><open-session/></mrml>").split('session-id="')[1].partition('"')[0]
        requests = [
            f'<mrml session-id="{session}"><query-step><user-relevance-element-list>'
            f'<user-relevance-element image-location="{locations.image(item)}" user-relevance="1"/>'
            "</user-relevance-element-list></query-step></mrml>"
            for item in items
        ]
        work = {
            "library": lambda: [library.search(example) for example in examples],
            "mrml": lambda: list(map(ask, requests)),
        }
        seconds = {name: time / _QUERIES for name, time in cpu_seconds(work, rounds=9).items()}
    return Row(
        "MRML query by location, 20 hits, a connection each: CPU added",
        (seconds["mrml"] - seconds["library"]) * 1000,
        "ms",
        ("≤", 2),
        f"client and server {milliseconds(seconds['mrml'])}; library {milliseconds(seconds['library'])}",
    )


def _http_page(library: vizir.Library) -> Row:
    size = len(library)
    paths = [f"/api/items?limit=100&offset={size * page // _PAGES}" for page in range(_PAGES)]
    with _connected(library) as connection:
        seconds = cpu_seconds({"pages": lambda: list(map(partial(_ask, connection), paths))})["pages"]
    return Row(
        f"HTTP page of 100 among {size:,} items: CPU",
        seconds / _PAGES * 1000,
        "ms",
        ("≤", 10),
        "at offsets throughout, after the first page",
    )


@contextmanager
def _connected(library: vizir.Library) -> Iterator[HTTPConnection]:
    server = http_server(application(Gateway(library, Roots(library))), Settings())
    with listen("127.0.0.1:0") as listener, closing(HTTPConnection(address_of(listener))) as connection:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield connection
        finally:
            server.should_exit = True
            thread.join()


def _ask(connection: HTTPConnection, path: str, body: bytes | None = None) -> bytes:
    connection.request("GET" if body is None else "POST", path, body)
    reply = connection.getresponse()
    content = reply.read()
    if reply.status != 200:
        raise RuntimeError(f"{path} answered {reply.status}: {content!r}")
    return content


def _ask_mrml(address: tuple[str, int], request: str) -> str:
    with socket.create_connection(address) as connection, connection.makefile("rb") as incoming:
        connection.sendall(request.encode())
        reply = incoming.read().decode()
    if "<error" in reply:
        raise RuntimeError(reply)
    return reply
