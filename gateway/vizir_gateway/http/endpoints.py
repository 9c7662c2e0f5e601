"""Endpoints are blocking, typed functions. Their signatures drive both the parsing and the OpenAPI text.

A function takes the `Gateway` first. Then come, by name, the parts of its path, `query` (a struct of the
query string), `body` (a struct from JSON, `bytes`, or the `Path` of a temporary file) and `headers`.
"""

from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, get_origin, get_type_hints
from urllib.parse import parse_qs

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from vizir.errors import InvalidArgumentError
from vizir.serial import from_builtins, from_json
from vizir.store.records import ItemId
from vizir_gateway.http.gateway import Gateway
from vizir_gateway.http.replies import json_reply


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    function: Callable[..., Any]
    media_type: str  # Of the answer. A function that gives no JSON returns a `Response`.

    @cached_property
    def types(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)

    async def answer(self, gateway: Gateway, request: Request) -> Response:
        async with AsyncExitStack() as stack:
            body: bytes | Path | None = None
            if kind := self.types.get("body"):
                taking = gateway.bodies.in_file if kind is Path else gateway.bodies.in_memory
                body = await stack.enter_async_context(taking(request))
            return await run_in_threadpool(self._call, gateway, request, body)

    def _call(self, gateway: Gateway, request: Request, body: bytes | Path | None) -> Response:
        gateway.refuse_if_stopping()
        types = self.types
        arguments = {name: _from_path(text, types[name]) for name, text in request.path_params.items()}
        if "query" in types:
            arguments["query"] = _from_query(request.scope["query_string"], types["query"])
        if "headers" in types:
            arguments["headers"] = request.headers
        if isinstance(body, bytes) and types["body"] is not bytes:
            arguments["body"] = from_json(body or b"{}", types["body"])
        elif body is not None:
            arguments["body"] = body
        result = self.function(gateway, **arguments)
        if isinstance(result, StreamingResponse) and request.method == "HEAD":
            return StreamingResponse((), result.status_code, result.headers)  # The file is not read.
        return result if isinstance(result, Response) else json_reply(result)


class Endpoints(list[Endpoint]):
    def __call__[Function: Callable[..., Any]](
        self, method: str, path: str, media_type: str = "application/json"
    ) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            self.append(Endpoint(method, f"/api{path}", function, media_type))
            return function

        return register


def _from_path(text: str, kind: Any) -> Any:
    try:
        return from_builtins(text, kind)
    except InvalidArgumentError:
        if kind != ItemId:
            raise
        raise InvalidArgumentError(
            f"{text!r:.80} is not an id, which has 32 hexadecimal digits. POST /api/ids finds those of paths."
        ) from None


def _from_query(raw: bytes, kind: Any) -> Any:
    """Escapes stand for bytes, as in file names. A field that is a list may be repeated."""
    lists = {field.name for field in msgspec.structs.fields(kind) if get_origin(field.type) is list}
    given = parse_qs(raw.decode("ascii"), errors="surrogateescape")
    values = {name: texts if name in lists else texts[-1] for name, texts in given.items()}
    try:
        return msgspec.convert(values, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidArgumentError(str(error)) from None
