"""What the endpoints of one server share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from vizir.errors import UnavailableError
from vizir.library.interface import Library
from vizir.maps.atlas import Atlas
from vizir_gateway.http.assessment_jobs import AssessmentJobs
from vizir_gateway.http.bodies import Bodies
from vizir_gateway.http.jobs import Jobs
from vizir_gateway.http.roots import Roots
from vizir_gateway.http.uploads import Uploads


class Gateway:
    def __init__(self, library: Library, roots: Roots) -> None:
        self.library = library
        self.roots = roots
        self.atlas = Atlas(library)
        self.bodies = Bodies()
        self.uploads = Uploads()
        self.stopping = threading.Event()
        self.jobs = Jobs(library)
        self.assessment_jobs = AssessmentJobs()
        self._decoders = threading.Semaphore(2)  # One picture may take hundreds of megabytes.

    def refuse_if_stopping(self) -> None:
        """Work that waited its turn would hold up the stop, and nobody would get its answer."""
        if self.stopping.is_set():
            raise UnavailableError("The server is stopping.")

    @contextmanager
    def decoding(self) -> Iterator[None]:
        with self._decoders:
            self.refuse_if_stopping()
            yield
