"""Has one worker load the models of the library, which the first query would otherwise wait for."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from vizir.descriptors.extraction import load_all
from vizir.descriptors.stored import installed_form
from vizir.errors import UnavailableError, VizirError
from vizir.indexing.extracting import StepListener
from vizir.indexing.options import DEFAULT_TIMEOUT
from vizir.indexing.supervisor import Supervisor, WorkerPool
from vizir.indexing.worker_process import WorkerLostError
from vizir.store.interface import Store
from vizir.store.records import StoredDescriptor

_RETRY_SECONDS = 1.0

_log = logging.getLogger(__name__)


@contextmanager
def warming(store: Store, pool: WorkerPool) -> Iterator[None]:
    """In the background, since a model may have to be fetched. One worker, since each needs its own copy."""
    supervisor, stopping = Supervisor(pool, DEFAULT_TIMEOUT), threading.Event()
    thread = threading.Thread(target=_warm, args=(store, supervisor, stopping), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.stop()
        thread.join(_RETRY_SECONDS)


def _warm(store: Store, supervisor: Supervisor, stopping: threading.Event) -> None:
    for stored in _held(store, stopping):
        try:
            supervisor.run(partial(_load, stored), [])
        except (VizirError, WorkerLostError) as error:
            if not stopping.is_set():
                _log.warning("Cannot load %s: %s", stored.spelling, error)
    if not stopping.is_set():
        _log.info("Warmed up")


def _held(store: Store, stopping: threading.Event) -> list[StoredDescriptor]:
    while not stopping.is_set():
        with suppress(UnavailableError):
            held = {identity for profile in store.profile_counts() for identity in profile}
            return [stored for identity, stored in store.descriptors().items() if identity in held]
        stopping.wait(_RETRY_SECONDS)
    return []


def _load(stored: StoredDescriptor, on_step: StepListener) -> list[None]:
    """This runs in the worker."""
    if descriptor := installed_form(stored):
        load_all([descriptor])
    return []
