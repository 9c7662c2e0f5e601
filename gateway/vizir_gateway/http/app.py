"""Puts the routes together."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from vizir.errors import InvalidArgumentError, NotFoundError, VizirError
from vizir_gateway.http.api import ENDPOINTS
from vizir_gateway.http.gateway import Gateway
from vizir_gateway.http.openapi import describe
from vizir_gateway.http.pages import PAGES
from vizir_gateway.http.replies import error_reply, json_reply

WEB = Path(__file__).parents[1] / "web"


class _PageFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["cache-control"] = "no-cache"  # Checked each time, so an upgrade shows at once.
        return response


def application(gateway: Gateway, more_routes: Sequence[BaseRoute] = ()) -> Starlette:
    files = _PageFiles(directory=WEB)
    description = cache(partial(describe, ENDPOINTS))

    async def page(request: Request) -> Response:
        return await files.get_response(PAGES[request.scope["path"]], request.scope)

    routes = [
        *(Route(each.path, partial(each.answer, gateway), methods=[each.method]) for each in ENDPOINTS),
        Route("/api/openapi.json", lambda _: json_reply(description())),
        *(Route(path, page) for path in PAGES),
        Mount("/static", files),
        *more_routes,
    ]
    handled = VizirError, HTTPException, ClientDisconnect, Exception
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(handled, _failure))
    app.router.redirect_slashes = False
    return app


async def _failure(request: Request, error: Exception) -> Response:
    if isinstance(error, VizirError):
        return error_reply(error)
    if isinstance(error, HTTPException):
        kind = NotFoundError if error.status_code == 404 else InvalidArgumentError
        message = f"{error.detail}. /api/openapi.json lists the routes."
        return error_reply(kind(message), error.status_code, error.headers)
    if isinstance(error, ClientDisconnect):
        return error_reply(InvalidArgumentError("The request was cut off."))
    return error_reply(VizirError("The server failed. Its log says why."))
