"""An indexing job on a server, as its callers see it."""

from typing import Literal

from msgspec import Struct

from vizir.errors import NotFoundError
from vizir.indexing.report import IndexReport
from vizir.store.records import Document

JobState = Literal["running", "done", "cancelled", "failed"]
# The kind of a job's document. Its parts have kinds that begin with this and a slash.
JOB = "job"


class Job(Struct, frozen=True):
    """The report holds counts only. `Library.problems` gives the reasons."""

    id: str
    state: JobState
    started: float  # Seconds from 1970.
    report: IndexReport
    open: bool = False  # It still takes files.
    lacks_extractor: bool = False
    error: str = ""


def unknown_job(id: str) -> NotFoundError:
    return NotFoundError(f"There is no job {id!r:.80}.")


def without_jobs(documents: list[Document]) -> list[Document]:
    """Jobs refer to one server's uploads, so they stay out of exports."""
    return [document for document in documents if document.kind.partition("/")[0] != JOB]
