"""Carries VizIR's errors over gRPC: a standard status for anyone, and the exact class for our own client."""

from typing import Any, NoReturn

import grpc
from grpc import StatusCode

from vizir import errors
from vizir.errors import VizirError

USER_AGENT = "vizir-client"
# Other clients lose the status when the trailers pass 8 KiB, and each byte may be escaped to three.
MAX_DETAILS_BYTES = 2000
MAX_MESSAGE_BYTES = 256 << 10
_CLASS_KEY = "vizir-error"
_MESSAGE_KEY = "vizir-message-bin"

_CODES: dict[type, StatusCode] = {
    errors.InvalidArgumentError: StatusCode.INVALID_ARGUMENT,
    errors.MediaError: StatusCode.INVALID_ARGUMENT,
    errors.NotFoundError: StatusCode.NOT_FOUND,
    errors.PermissionDeniedError: StatusCode.PERMISSION_DENIED,
    errors.UnavailableError: StatusCode.UNAVAILABLE,
    VizirError: StatusCode.FAILED_PRECONDITION,
}
_CLASSES: dict[StatusCode, type[VizirError]] = {
    StatusCode.INVALID_ARGUMENT: errors.InvalidArgumentError,
    StatusCode.RESOURCE_EXHAUSTED: errors.InvalidArgumentError,
    StatusCode.NOT_FOUND: errors.NotFoundError,
    StatusCode.PERMISSION_DENIED: errors.PermissionDeniedError,
    StatusCode.UNAUTHENTICATED: errors.PermissionDeniedError,
}
_SILENCES = {
    StatusCode.UNAVAILABLE: "Cannot reach {address}: {details}",
    StatusCode.DEADLINE_EXCEEDED: "{address} did not answer in time.",
    StatusCode.CANCELLED: "The call to {address} was cancelled.",
}


def code_of(error: VizirError) -> StatusCode:
    """An error that another service sent keeps its code."""
    if code := getattr(error, "status_code", None):
        return StatusCode(code)
    return next(_CODES[kind] for kind in type(error).__mro__ if kind in _CODES)


def abort(context: grpc.ServicerContext, error: VizirError, code: StatusCode | None = None) -> NoReturn:
    message = str(error)
    details = message.encode(errors="backslashreplace")[:MAX_DETAILS_BYTES].decode(errors="ignore")
    kind = next(kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
    trailers: list[tuple[str, str | bytes]] = [(_CLASS_KEY, kind.__name__)]
    if details != message and USER_AGENT in str(dict(context.invocation_metadata()).get("user-agent")):
        trailers.append((_MESSAGE_KEY, message.encode(errors="surrogatepass")[:MAX_MESSAGE_BYTES]))
    context.set_trailing_metadata(tuple(trailers))
    context.abort(code or code_of(error), details)


def from_status(failure: Any, address: str) -> VizirError:
    """The error that a failed call stands for. Its `status_code` is the call's."""
    code, details = failure.code(), failure.details() or ""
    trailers = dict(failure.trailing_metadata() or ())
    kind = getattr(errors, trailers.get(_CLASS_KEY, ""), None)
    error: VizirError
    if isinstance(kind, type) and issubclass(kind, VizirError):
        try:
            error = kind(trailers[_MESSAGE_KEY].decode(errors="surrogatepass"))
        except KeyError, UnicodeDecodeError:
            error = kind(details)
    elif code in _SILENCES:
        error = errors.UnavailableError(_SILENCES[code].format(address=address, details=details))
    else:
        error = _CLASSES.get(code, VizirError)(f"{address}: {details}")
    vars(error)["status_code"] = code
    return error
