"""What a gRPC hop adds to a query by item id."""

from collections.abc import Iterator
from functools import partial

import vizir
from benchmarks.support.datasets import dataset, indexed
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_seconds, milliseconds, pinned
from vizir_services.library.servicer import add_library
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings

_QUERIES = 100


def measure(_: Options) -> Iterator[Row]:
    # The server runs in this process, so that one clock counts every thread of both sides.
    with pinned(), vizir.open(indexed(dataset("corel1k"))) as embedded:
        server = Server(Settings(listen="127.0.0.1:0"))
        add_library(server, embedded)
        server.start()
        try:
            with vizir.open(f"grpc://{server.address}") as remote:
                examples = [vizir.Example(item=item.id) for item in embedded.items(limit=_QUERIES)]
                work = {
                    "embedded": partial(_search, embedded, examples),
                    "remote": partial(_search, remote, examples),
                }
                seconds = {name: time / _QUERIES for name, time in cpu_seconds(work, rounds=9).items()}
        finally:
            server.stop()
    yield Row(
        "gRPC query by item id, 20 hits: CPU added",
        (seconds["remote"] - seconds["embedded"]) * 1000,
        "ms",
        ("≤", 1.5),
        f"client and server {milliseconds(seconds['remote'])}; embedded {milliseconds(seconds['embedded'])}",
    )


def _search(library: vizir.Library, examples: list[vizir.Example]) -> None:
    for example in examples:
        library.search(example)
