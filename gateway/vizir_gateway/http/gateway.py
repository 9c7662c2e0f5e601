"""What the endpoints of one server share."""

import threading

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
