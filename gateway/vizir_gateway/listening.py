"""Listening sockets, and the addresses to tell people."""

import errno
import socket
from contextlib import suppress

from vizir.errors import InvalidArgumentError
from vizir_services.settings import WILDCARDS, host_and_port

USUAL_HOST, USUAL_PORT = "127.0.0.1", 8000


def listen(address: str) -> socket.socket:
    host, port = host_and_port(address)
    family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family, backlog=1024)
    except OSError as error:
        reason = "the port is in use" if error.errno == errno.EADDRINUSE else error.strerror
        raise InvalidArgumentError(f"Cannot listen on {address}: {reason}.") from error
    # Accepted sockets inherit it. Without it, an answer in two writes waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def listen_as_usual() -> socket.socket:
    """On the usual port, or the next that is free."""
    for port in range(USUAL_PORT, USUAL_PORT + 100):
        with suppress(InvalidArgumentError):
            return listen(f"{USUAL_HOST}:{port}")
    return listen(f"{USUAL_HOST}:0")


def address_of(listener: socket.socket) -> str:
    """One that works on this machine."""
    host, port = listener.getsockname()[:2]
    host = f"[{host}]" if ":" in host else host
    return f"{WILDCARDS.get(host, host)}:{port}"
