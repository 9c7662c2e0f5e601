"""Keeps other web sites, and callers without the token, away from every route."""

import hashlib
import hmac
import re
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vizir.errors import PermissionDeniedError
from vizir_gateway.http.invitation import invitation_of, is_open_to_participants
from vizir_gateway.http.pages import PAGES
from vizir_gateway.http.replies import error_reply
from vizir_services.settings import is_loopback

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
    "media-src 'self' blob:; connect-src 'self'; font-src 'self'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
]


class Guard:
    """With a token any Host will do, since a name that was rebound to this machine gets no cookie."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token
        # Browsers send a host's cookies to all its ports, so the cookie is not the token, which gRPC takes.
        self._cookie = hmac.new((token or "").encode(), b"vizir cookie", hashlib.sha256).hexdigest()
        self._invitation = invitation_of(token or "")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        request = Request(scope)
        reply = self._foreign(request) or self._without_token(request)
        await (reply or self._app)(scope, receive, send_guarded)

    def _foreign(self, request: Request) -> Response | None:
        headers = request.headers
        host = headers.get("host", "localhost").lower()  # Only HTTP/1.0 lacks it, which no browser speaks.
        if self._token is None and not is_loopback(re.sub(r":[0-9]*\Z", "", host)):
            return _refusal("Without VIZIR_TOKEN, this server answers only to localhost and its addresses.")
        # A link from elsewhere may open the page, which only reads.
        if _is_page(request) and headers.get("sec-fetch-dest", "document") == "document":
            return None
        origins = f"http://{host}", f"https://{host}"  # A proxy in front may add TLS.
        is_own = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        if not is_own or headers.get("origin", origins[0]).lower() not in origins:
            return _refusal("Another web site may not use this server.")
        return None

    def _without_token(self, request: Request) -> Response | None:
        if self._token is None:
            return None
        name = f"vizir-{request.scope['server'][1]}"
        keys = [(self._token, name, self._cookie)]
        if is_open_to_participants(request.method, request.scope["path"]):
            keys.append((self._invitation, f"{name}-study", self._invitation))
        for key, cookie_name, cookie in keys:
            if _is_page(request) and _same(request.query_params.get("token", ""), key):
                return _admitting(request, cookie_name, cookie)
        if any(_same(request.cookies.get(cookie_name, ""), cookie) for _, cookie_name, cookie in keys):
            return None
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and _same(token, self._token):
            return None
        # A strict cookie does not come with a link from elsewhere. The page itself tells nothing.
        if _is_page(request) and request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return None
        error = PermissionDeniedError("A token is needed. Open /?token=TOKEN, or send it as a Bearer token.")
        return error_reply(error, 401, {"www-authenticate": "Bearer"})


def _admitting(request: Request, cookie_name: str, cookie: str) -> Response:
    """The same page, with a cookie in place of the token in its address."""
    rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
    page = request.scope["path"]
    reply = RedirectResponse(f"{page}?{rest}" if rest else page, 303, {"cache-control": "no-store"})
    is_secure = request.scope["scheme"] == "https"
    reply.set_cookie(cookie_name, cookie, httponly=True, samesite="strict", secure=is_secure)
    return reply


def _is_page(request: Request) -> bool:
    return request.method in ("GET", "HEAD") and request.scope["path"] in PAGES


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def _refusal(message: str) -> Response:
    return error_reply(PermissionDeniedError(message))
