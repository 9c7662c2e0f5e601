"""What surrounds every call: the token check, a limit on calls at once, status codes and metrics."""

import hmac
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc
from grpc import StatusCode

from vizir.errors import PermissionDeniedError, UnavailableError, VizirError
from vizir_services.metrics import CALL_SECONDS, CALLS
from vizir_services.rpc.errors import abort, code_of

# Counted for each method, so that waiting calls never hold up the calls that they wait for.
MAX_CALLS_PER_METHOD = 128
_HEALTH = "/grpc.health.v1.Health/"

log = logging.getLogger(__name__)


def handler_kind(request_streaming: bool, response_streaming: bool) -> str:
    """gRPC's name for it, such as "unary_stream"."""
    return "_".join("stream" if streams else "unary" for streams in (request_streaming, response_streaming))


class Guard(grpc.ServerInterceptor):
    def __init__(self, token: str | None) -> None:
        self._expected = f"Bearer {token}".encode() if token else None
        self._handlers: dict[str, Any] = {}
        # As a stream, it answers without reading the request.
        self._refusal: Any = grpc.stream_stream_rpc_method_handler(_refuse)

    def intercept_service(self, continuation: Callable[[Any], Any], handler_call_details: Any) -> Any:
        method = handler_call_details.method
        if method.startswith(_HEALTH):
            return continuation(handler_call_details)
        if self._expected:
            given = dict(handler_call_details.invocation_metadata).get("authorization", "")
            if not hmac.compare_digest(given.encode(errors="replace"), self._expected):
                return self._refusal
        if method not in self._handlers and (handler := continuation(handler_call_details)):
            self._handlers[method] = _GuardedMethod(method, handler).handler
        return self._handlers.get(method)


def _refuse(_: Any, context: grpc.ServicerContext) -> Any:
    CALLS.labels("", StatusCode.UNAUTHENTICATED.name).inc()
    error = PermissionDeniedError("This service needs its token. Set VIZIR_TOKEN to it.")
    abort(context, error, StatusCode.UNAUTHENTICATED)


class _GuardedMethod:
    def __init__(self, name: str, handler: Any) -> None:
        kind = handler_kind(handler.request_streaming, handler.response_streaming)
        self._name = name
        self._behaviour = getattr(handler, kind)
        self._places = threading.Semaphore(MAX_CALLS_PER_METHOD)
        self._seconds = CALL_SECONDS.labels(name)
        self._successes = CALLS.labels(name, StatusCode.OK.name)
        self.handler = getattr(grpc, f"{kind}_rpc_method_handler")(
            self._stream if handler.response_streaming else self._answer,
            handler.request_deserializer,
            handler.response_serializer,
        )

    def _answer(self, request: Any, context: Any) -> Any:
        with self._guarded(context):
            return self._behaviour(request, context)

    def _stream(self, request: Any, context: Any) -> Iterator[Any]:
        with self._guarded(context):
            yield from self._behaviour(request, context)

    @contextmanager
    def _guarded(self, context: Any) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            busy = f"The service is busy with {MAX_CALLS_PER_METHOD} calls of {self._name}. Try again."
            self._fail(context, UnavailableError(busy), StatusCode.UNAVAILABLE)
        started = time.perf_counter()
        try:
            yield
            self._successes.inc()
        except VizirError as error:
            self._fail(context, error, code_of(error))
        except Exception as error:
            if context.code() is not None:  # The servicer called `abort` itself.
                CALLS.labels(self._name, context.code().name).inc()
                raise
            if isinstance(error, grpc.RpcError):  # The caller left in the middle of its stream.
                self._fail(context, UnavailableError("The call was cancelled."), StatusCode.CANCELLED)
            log.exception("A call failed unexpectedly", extra={"method": self._name})
            self._fail(context, VizirError("The service failed. Its log says why."), StatusCode.INTERNAL)
        finally:
            self._places.release()
            self._seconds.observe(time.perf_counter() - started)

    def _fail(self, context: Any, error: VizirError, code: StatusCode) -> None:
        CALLS.labels(self._name, code.name).inc()
        abort(context, error, code)
