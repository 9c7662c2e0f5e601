"""Carries out queued evaluations."""

import logging
import threading
import time
from collections.abc import Callable

from msgspec.structs import replace

from vizir.errors import UnavailableError, VizirError
from vizir.evaluation.folders import evaluating
from vizir.evaluation.records import Evaluation, save_evaluation, stored_evaluation, stored_evaluations
from vizir.library.interface import Library
from vizir.store.interface import Store
from vizir_services.v1.evaluation_pb2 import EvaluationId

Enqueue = Callable[[EvaluationId], object]
_SAVED_EVERY = 2.0  # Seconds. Each write sends the peers to the store for changes.

_log = logging.getLogger(__name__)


class Runner:
    def __init__(self, store: Store, library: Library) -> None:
        self._store = store
        self._library = library
        self._stopping = threading.Event()

    def run(self, job: EvaluationId) -> None:
        """Raises `UnavailableError` if the job should be run again. That starts it afresh."""
        evaluation = stored_evaluation(self._store, job.id)
        if evaluation.has_ended or self._stopping.is_set():
            return
        try:
            self._advance(evaluation)
        except UnavailableError:
            raise
        except Exception as error:  # Whoever watches must learn that it has ended.
            if not isinstance(error, VizirError):
                _log.exception("Evaluation %s has failed", job.id)
            kind, message = type(error).__name__, str(error)
            save_evaluation(self._store, replace(evaluation, state="failed", error_class=kind, error=message))

    def requeue(self, enqueue: Enqueue) -> None:
        """The store, and not the queue, is the record of what is left to do."""
        for evaluation in stored_evaluations(self._store):
            if not evaluation.has_ended:
                enqueue(EvaluationId(id=evaluation.id))

    def stop(self) -> None:
        self._stopping.set()

    def _advance(self, queued: Evaluation) -> None:
        saved = -_SAVED_EVERY
        for evaluation in evaluating(self._library, queued):
            if evaluation.has_ended or time.monotonic() - saved > _SAVED_EVERY:
                if stored_evaluation(self._store, queued.id).has_ended:
                    return  # It was delivered twice, and the other worker came first.
                save_evaluation(self._store, evaluation)
                saved = time.monotonic()
            if self._stopping.is_set():
                return
