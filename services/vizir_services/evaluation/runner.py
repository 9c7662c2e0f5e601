"""Carries out queued assessments."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from vizir.errors import NotFoundError, UnavailableError, VizirError
from vizir.evaluation.assessment import Assessment, save_assessment, stored_assessment, stored_assessments
from vizir.library.stored import StoredLibrary
from vizir.store.interface import Store
from vizir_services.evaluation.kinds import KINDS
from vizir_services.v1.evaluation_pb2 import EvaluationId

Enqueue = Callable[[EvaluationId], object]
_SAVED_EVERY = 2.0  # Seconds. Each write sends the peers to the store for changes.

_log = logging.getLogger(__name__)


def assessment_named(store: Store, id: str) -> Assessment | None:
    """Of whichever kind."""
    for kind in KINDS:
        with suppress(NotFoundError):
            return stored_assessment(store, kind, id)
    return None


def every_assessment(store: Store) -> list[Assessment]:
    return [assessment for kind in KINDS for assessment in stored_assessments(store, kind)]


class Runner:
    def __init__(self, store: Store, library: StoredLibrary) -> None:
        self._store = store
        self._library = library
        self._stopping = threading.Event()

    def run(self, job: EvaluationId) -> None:
        """Raises `UnavailableError` if the job should be run again. That starts it afresh."""
        assessment = assessment_named(self._store, job.id)
        if assessment is None or assessment.has_ended or self._stopping.is_set():
            return
        try:
            self._advance(assessment)
        except UnavailableError:
            raise
        except Exception as error:  # Whoever watches must learn that it has ended.
            if not isinstance(error, VizirError):
                _log.exception("The %s %s has failed", assessment.kind, job.id)
            kind, message = type(error).__name__, str(error)
            save_assessment(self._store, replace(assessment, state="failed", error_class=kind, error=message))

    def requeue(self, enqueue: Enqueue) -> None:
        """The store, and not the queue, is the record of what is left to do."""
        for assessment in every_assessment(self._store):
            if not assessment.has_ended:
                enqueue(EvaluationId(id=assessment.id))

    def stop(self) -> None:
        self._stopping.set()

    def _advance(self, queued: Assessment) -> None:
        saved = -_SAVED_EVERY
        for assessment in queued.run(self._library.workbench()):
            if assessment.has_ended or time.monotonic() - saved > _SAVED_EVERY:
                if stored_assessment(self._store, type(queued), queued.id).has_ended:
                    return  # It was cancelled, or delivered twice and the other worker came first.
                save_assessment(self._store, assessment)
                saved = time.monotonic()
            if self._stopping.is_set():
                return
