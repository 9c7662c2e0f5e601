"""What a service or client is told about its surroundings."""

import ipaddress
import os
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import platformdirs

from vizir.errors import InvalidArgumentError

# The hosts that mean every interface, and the loopback address of each.
WILDCARDS = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}
_SHORTEST_PUBLIC_TOKEN = 16  # Nothing slows down someone who tries one after another.


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each field has a variable: `tls_key` is VIZIR_TLS_KEY. Those that may hold a secret are not shown."""

    listen: str = "127.0.0.1:0"
    # Where other services reach this one; by default, where it listens.
    advertise: str | None = None
    nats: str = field(default="nats://127.0.0.1:4222", repr=False)
    persistence: str = "127.0.0.1:50052"
    # A mongodb:// URL, or None for SQLite in the data folder.
    store: str | None = field(default=None, repr=False)
    data: Path = field(default_factory=lambda: platformdirs.user_data_path("vizir-mesh"))
    # The only folders whose files a remote caller can have read.
    roots: tuple[Path, ...] = ()
    replicas: int = 2
    workers: int | None = None
    token: str | None = field(default=None, repr=False)
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_ca: Path | None = None
    # The name to expect on certificates, where it is not the host's.
    tls_name: str | None = None
    metrics: str | None = None
    # Seconds that a call with a single answer may take, unless its caller says otherwise.
    deadline: float = 120.0

    def __post_init__(self) -> None:
        if self.token is not None and not re.fullmatch(r"[!-~]{1,1024}", self.token):
            raise InvalidArgumentError("A token is 1 to 1,024 printable ASCII characters without spaces.")
        if (self.tls_cert is None) != (self.tls_key is None):
            raise InvalidArgumentError("TLS needs both VIZIR_TLS_CERT and VIZIR_TLS_KEY.")
        for name in ("replicas", "workers", "deadline"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise InvalidArgumentError(f"{name} must be above 0, not {value}.")

    def check_bind(self, address: str) -> None:
        if not is_loopback(host_and_port(address)[0]) and len(self.token or "") < _SHORTEST_PUBLIC_TOKEN:
            raise InvalidArgumentError(
                f"Other machines could reach {address}. To listen there, set VIZIR_TOKEN to at least "
                f"{_SHORTEST_PUBLIC_TOKEN} characters, such as the output of: openssl rand -hex 32"
            )

    @classmethod
    def from_environment(cls, **options: Any) -> Self:
        """Options other than None win over the variables."""
        values = {name: value for name, value in options.items() if value is not None}
        for each in fields(cls):
            variable = f"VIZIR_{each.name.upper()}"
            if each.name not in values and (text := os.environ.get(variable)):
                try:
                    values[each.name] = _PARSERS.get(each.type, str)(text)
                except ValueError:
                    raise InvalidArgumentError(f"{variable} must be a number, not {text!r}.") from None
        return cls(**values)


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))


_PARSERS: dict[Any, Any] = {
    int: int,
    int | None: int,
    float: float,
    Path: _path,
    Path | None: _path,
    tuple[Path, ...]: lambda text: tuple(map(_path, filter(None, text.split(os.pathsep)))),
}


def host_and_port(address: str) -> tuple[str, int]:
    """An IPv6 host keeps its brackets."""
    match = re.fullmatch(r"([A-Za-z0-9_.-]+|\[[0-9A-Fa-f:.]+\]):([0-9]{1,5})", address)
    if not match or int(match[2]) > 65535:
        raise InvalidArgumentError(f"An address is HOST:PORT, such as 127.0.0.1:50051, not {address!r}.")
    return match[1], int(match[2])


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
