"""Runs the application on a socket that is already listening."""

import ssl

import uvicorn
from starlette.types import ASGIApp

from vizir.errors import InvalidArgumentError
from vizir_gateway.http.connections import LimitedConnection
from vizir_gateway.http.guard import Guard
from vizir_services.settings import Settings


def http_server(app: ASGIApp, settings: Settings) -> uvicorn.Server:
    config = uvicorn.Config(
        Guard(app, settings.token),
        http=LimitedConnection,
        ws="none",
        lifespan="off",
        interface="asgi3",
        log_config=None,
        log_level="error",
        access_log=False,  # An address may hold the token.
        proxy_headers=False,
        server_header=False,
        ssl_certfile=settings.tls_cert,
        ssl_keyfile=settings.tls_key,
    )
    try:
        config.load()
    except (ssl.SSLError, OSError) as error:
        raise InvalidArgumentError(f"Cannot use VIZIR_TLS_CERT and VIZIR_TLS_KEY: {error}") from error
    return uvicorn.Server(config)
