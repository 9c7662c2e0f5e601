"""What each store costs as a service: loading, streaming to a peer, and a query's reads."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.support.synthetic import batches, blends, real_descriptions
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_clock
from vizir.columns.cache import ColumnCache
from vizir.descriptors.catalogue import find_descriptor
from vizir.library.editing import add_descriptions
from vizir.store.interface import Store
from vizir.store.records import name_id
from vizir.store.sqlite import SqliteStore
from vizir_services.local.servers import mongod
from vizir_services.persistence.mongo import MongoStore
from vizir_services.persistence.remote_store import RemoteStore
from vizir_services.persistence.store_servicer import add_store
from vizir_services.rpc.channels import connect
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings

_QUERIES = 300


def measure(options: Options) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _measure("SQLite", SqliteStore(Path(folder, "store")), options.items)
        with mongod(Path(folder)) as server:
            yield from _measure("MongoDB", MongoStore(server.url), options.items)


def _measure(name: str, store: Store, items: int) -> Iterator[Row]:
    def row(what: str, count: int, work: Callable[[], object], unit: str = "µs") -> Row:
        wall, cpu = time.perf_counter(), cpu_clock()
        work()
        wall, cpu = time.perf_counter() - wall, cpu_clock() - cpu
        scale = (1e6 if unit == "µs" else 1e3) / count
        note = f"client and service; {wall * scale:.3g} {unit} of wall time, which includes the database"
        return Row(f"{name} service, {what}: CPU", cpu * scale, unit, None, note)

    def load() -> None:
        names = map(str, range(items))
        for batch in columns:
            some = [next(names) for _ in next(iter(batch.values()))]
            add_descriptions(remote, some, {find_descriptor(key): rows for key, rows in batch.items()})

    def query() -> None:
        for _ in range(_QUERIES):
            remote.revision_and_items(hits[:1])
            remote.details_with_videos(hits)

    columns = list(batches(blends, real_descriptions()[1], items))
    hits = [name_id(str(number)) for number in range(20)]
    with closing(store), Server(Settings()) as server, connect(server.address, Settings()) as channel:
        add_store(server, store)
        server.start()
        remote = RemoteStore(channel)
        yield row("loading an item", items, load)
        yield row("streaming an item into columns", items, ColumnCache(remote, None).current)
        yield row("the two reads of a query with 20 hits", _QUERIES, query, "ms")
