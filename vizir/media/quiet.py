"""Keeping the decoders' complaints off the terminal.

`warnings.catch_warnings` is not thread-safe, and libtiff writes straight to stderr. Each silencer here is
in place only while some thread decodes, so the host program's settings are as it left them afterwards.
"""

import ctypes
import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, cast

lazy import cv2
lazy from PIL import _imaging

from vizir.media.shared_change import SharedChange


class _Listener(threading.local):
    """Stands in for a warning filter's pattern, and matches only in threads that are decoding."""

    heard: list[str] | None = None

    def match(self, message: str) -> bool:
        if self.heard is None:
            return False
        self.heard.append(message)
        return True


_listener = _Listener()


@SharedChange
def _filter() -> Iterator[None]:
    filters = cast(list[Any], warnings.filters)
    entry = ("ignore", _listener, Warning, None, 0)
    filters.insert(0, entry)
    yield
    with suppress(ValueError):  # the host reset its filters meanwhile
        filters.remove(entry)


@contextmanager
def caught_warnings() -> Iterator[list[str]]:
    """Collect this thread's warnings instead of showing them."""
    outer = _listener.heard
    _listener.heard = heard = list[str]()
    try:
        with _filter():
            yield heard
    finally:
        _listener.heard = outer


@cache
def _libtiff_handler_setter() -> Callable[[int | None], int | None]:
    try:
        setter = ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler
    except OSError, AttributeError:  # this Pillow links libtiff statically, or not at all
        return lambda _: None
    setter.argtypes = [ctypes.c_void_p]
    setter.restype = ctypes.c_void_p
    return setter


@SharedChange
def quiet_tiff() -> Iterator[None]:
    logger, sink = logging.getLogger("PIL.TiffImagePlugin"), logging.NullHandler()
    logger.addHandler(sink)
    handler = _libtiff_handler_setter()(None)
    yield
    _libtiff_handler_setter()(handler)
    logger.removeHandler(sink)


@SharedChange
def quiet_opencv() -> Iterator[None]:
    log = cast(Any, cv2.utils).logging
    level = log.setLogLevel(log.LOG_LEVEL_SILENT)
    yield
    log.setLogLevel(level)
