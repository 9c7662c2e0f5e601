"""Each door as its users use it. The answers are plain, so that they can be compared."""

import json
import re
import socket
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import msgspec

import vizir
from benchmarks.support.timing import Work, run
from vizir.search.reranking import DEFAULT_DEPTH
from vizir.serial import to_json
from vizir_gateway.mrml.searching import MOST_RESULTS

LOCATION = "urn:vizir:{id}"


class NoSuchFeatureError(Exception):
    pass


@dataclass(frozen=True)
class Search:
    like: list[str] = field(default_factory=list)
    unlike: list[str] = field(default_factory=list)
    file: Path | None = None
    collection: str | None = None
    bounds: dict[str, float] = field(default_factory=dict)
    rerank: bool = False

    @property
    def options(self) -> dict[str, Any]:
        """As Python and HTTP take them. A logical search is as MRML makes it."""
        options: dict[str, Any] = {"rerank": self.rerank}
        if self.collection:
            options["where"] = {"collection": self.collection}
        if self.bounds:
            condition = " and ".join(f"{name} <= {bound}" for name, bound in self.bounds.items())
            options |= {"k": MOST_RESULTS, "condition": condition, "descriptors": list(self.bounds)}
        return options


@dataclass
class Door:
    """A feature is a method: search, page, duplicates, evaluate, export, import_from or index."""

    name: str
    processes: Callable[[], Iterable[int]]  # Those that work for it, beside this one.
    empty: Work  # A round trip that does nothing.

    def __getattr__(self, feature: str) -> Any:
        raise NoSuchFeatureError(feature)

    def catch_up(self, id: str) -> None:
        """With what was written through another door."""
        self.search(Search([id]))


@dataclass
class LibraryDoor(Door):
    library: vizir.Library

    def search(self, *searches: Search) -> list[list[str]]:
        queries = [
            self.library.query(s.file or _by_id(s.like), unlike=_by_id(s.unlike), **s.options)
            for s in searches
        ]
        return [[hit.id for hit in hits] for hits in self.library.run_batch(queries)]

    def page(self, offset: int, limit: int) -> tuple[int, list[str]]:
        return self.library.count(), [item.id for item in self.library.items(offset=offset, limit=limit)]

    def duplicates(self) -> int:
        return self.library.duplicates().total

    def evaluate(self, sample: int) -> float | None:
        return self.library.evaluate(sample=sample).mean_average_precision

    def export(self, file: Path) -> None:
        self.library.export(file)

    def import_from(self, file: Path) -> int:
        return self.library.import_from(file).items

    def index(self, folder: Path) -> int:
        return self.library.index(folder).added


@dataclass
class CommandDoor(Door):
    location: Path

    def catch_up(self, id: str) -> None:
        pass

    def search(self, first: Search, *others: Search) -> list[list[str]]:
        words = [word for search in (first, *others) for word in search.like or [str(search.file)]]
        words += [f"--unlike={id}" for id in first.unlike] + [f"-d{name}" for name in first.bounds]
        words += ["--each"] * bool(others) + ["--rerank"] * first.rerank
        if first.collection:
            words.append(f"--collection={first.collection}")
        if first.bounds:
            words += [f"--if={first.options['condition']}", f"--top={first.options['k']}"]
        answer = self._ask("search", *words)
        return [_ids(one["hits"]) for one in answer] if others else [_ids(answer)]

    def duplicates(self) -> int:
        return len(self._ask("duplicates"))

    def evaluate(self, sample: int) -> Any:
        return self._ask("evaluate", f"--sample={sample}")["mean_average_precision"]

    def export(self, file: Path) -> None:
        self._ask("export", file)

    def import_from(self, file: Path) -> Any:
        return self._ask("import", file)["items"]

    def index(self, folder: Path) -> Any:
        return self._ask("index", folder)["added"]

    def _ask(self, *words: str | Path) -> Any:
        return json.loads(run("vizir", *words, "--json", "--library", self.location))


@dataclass
class HttpDoor(Door):
    connection: HTTPConnection

    def catch_up(self, id: str) -> None:
        self.connection.close()  # The server hangs up on one that has been idle.
        super().catch_up(id)

    def search(self, *searches: Search) -> list[list[str]]:
        queries = [{"examples": self._examples(search), **search.options} for search in searches]
        return [_ids(one["hits"]) for one in self._ask("search/batch", {"queries": queries})]

    def page(self, offset: int, limit: int) -> tuple[int, list[str]]:
        page = self._ask(f"items?offset={offset}&limit={limit}")
        return page["total"], _ids(page["items"])

    def duplicates(self) -> Any:
        return self._ask("duplicates")["total"]

    def evaluate(self, sample: int) -> Any:
        return self._ask("evaluations", {"sample": sample})["mean_average_precision"]

    def export(self, file: Path) -> None:
        file.write_bytes(fetch(self.connection, "export"))

    def import_from(self, file: Path) -> Any:
        return self._ask("import", file.read_bytes())["items"]

    def index(self, folder: Path) -> Any:
        job = self._ask("jobs", {"path": str(folder)})
        while job["state"] == "running":
            time.sleep(0.1)
            job = self._ask(f"jobs/{job['id']}")
        return job["report"]["added"]

    def _examples(self, search: Search) -> list[dict[str, str]]:
        if search.file:
            return [{"upload": self._ask("uploads", search.file.read_bytes())["upload"]}]
        return [{"item": id} for id in search.like] + [{"item": id, "role": "unlike"} for id in search.unlike]

    def _ask(self, route: str, body: dict[str, Any] | bytes | None = None) -> Any:
        content = to_json(body).encode() if isinstance(body, dict) else body
        return msgspec.json.decode(fetch(self.connection, route, content))


@dataclass
class MrmlDoor(Door):
    port: int

    def __post_init__(self) -> None:
        opened = exchange(self.port, "<mrml><open-session/></mrml>")
        self._session = opened.split('session-id="')[1].partition('"')[0]

    def search(self, search: Search, *others: Search) -> list[list[str]]:
        if others or search.file:
            raise NoSuchFeatureError
        request = _logical_query(search) if search.bounds else _query_step(search)
        if search.rerank:
            request = _CONFIGURE.format(DEFAULT_DEPTH) + request + _CONFIGURE.format(0)
        reply = exchange(self.port, f'<mrml session-id="{self._session}">{request}</mrml>')
        return [re.findall('image-location="urn:vizir:([0-9a-f]+)"', reply)]


_CONFIGURE = '<configure-session><algorithm algorithm-id="adefault" rerank-depth="{}"/></configure-session>'


def _query_step(search: Search) -> str:
    marks = "".join(
        f'<user-relevance-element image-location="{LOCATION.format(id=id)}" user-relevance="{relevance}"/>'
        for ids, relevance in ((search.like, 1), (search.unlike, -1))
        for id in ids
    )
    among = f' collection-id="c-{search.collection}"' if search.collection else ""
    return (
        f"<query-step{among}><user-relevance-element-list>{marks}</user-relevance-element-list></query-step>"
    )


def _logical_query(search: Search) -> str:
    group = f'<mediaGroup><mediaObject dataLocation="{LOCATION.format(id=search.like[0])}"/></mediaGroup>'
    dimensions = "".join(
        f'<clusterDimension lowerBound="0" upperBound="{bound}">{group}<descriptor name="{name}"/>'
        "</clusterDimension>"
        for name, bound in search.bounds.items()
    )
    cluster = f"<clusterDefinition><clusterRestriction>{dimensions}</clusterRestriction></clusterDefinition>"
    return f"<logicalQuery>{cluster}</logicalQuery>"


def fetch(connection: HTTPConnection, route: str, body: bytes | None = None) -> bytes:
    connection.request("GET" if body is None else "POST", f"/api/{route}", body)
    reply = connection.getresponse()
    content = reply.read()
    if reply.status != 200:
        raise RuntimeError(f"{route} answered {reply.status}: {content!r}")
    return content


def exchange(port: int, request: str) -> str:
    with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rb") as incoming:
        connection.sendall(request.encode())
        reply = incoming.read().decode()
    if "<error" in reply:
        raise RuntimeError(reply)
    return reply


def _by_id(ids: list[str]) -> list[vizir.Example]:
    return [vizir.Example(item=id) for id in ids]


def _ids(items: list[dict[str, Any]]) -> list[str]:
    return [item["id"] for item in items]
