"""Values and errors as HTTP responses."""

import logging
from collections.abc import Mapping

from msgspec import Struct
from starlette.responses import Response, StreamingResponse
from starlette.types import Send

from vizir import errors
from vizir.serial import record_json

_STATUS: dict[type, int] = {
    errors.InvalidArgumentError: 400,
    errors.PermissionDeniedError: 403,
    errors.NotFoundError: 404,
    errors.MediaError: 422,
    errors.NotApplicableError: 422,
    errors.UnavailableError: 503,
    errors.VizirError: 500,
}


class Failure(Struct):
    type: str
    message: str


class ErrorReply(Struct):
    error: Failure


class TooLargeError(errors.InvalidArgumentError):
    """A body over its limit."""


class Streamed(StreamingResponse):
    """After the first byte, a failure can only cut the answer short."""

    async def stream_response(self, send: Send) -> None:
        try:
            await super().stream_response(send)
        except errors.VizirError as error:
            logging.getLogger(__name__).warning("An answer was cut short: %s", error)


def json_reply(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(
        record_json(value), status, {"cache-control": "no-store", **(headers or {})}, "application/json"
    )


def error_reply(
    error: errors.VizirError, status: int | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    kind = next(kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
    if status is None:
        usual = next(_STATUS[base] for base in kind.__mro__ if base in _STATUS)
        status = 413 if isinstance(error, TooLargeError) else usual
    return json_reply(ErrorReply(Failure(kind.__name__, str(error))), status, headers)
