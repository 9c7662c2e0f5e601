"""Serves JobService."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from vizir.errors import InvalidArgumentError
from vizir.indexing.job_status import Job
from vizir.store.interface import Store
from vizir_services.jobs.bundle_servicer import BundleServicer
from vizir_services.jobs.coordinator import Coordinator
from vizir_services.jobs.queues import Queue
from vizir_services.jobs.records import JobFile, JobOptions, in_parts
from vizir_services.persistence.media import Media
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.v1 import jobs_pb2 as wire
from vizir_services.v1.common_pb2 import Empty, Problem
from vizir_services.v1.extractor_pb2_grpc import add_BundleServiceServicer_to_server
from vizir_services.v1.jobs_pb2_grpc import JobServiceServicer, add_JobServiceServicer_to_server
lazy from vizir_services.rpc.server import Server

MOST_FILES = 1000
LONGEST_PATH = 4096


@contextmanager
def add_jobs(server: Server, store: Store, media: Media, queue: Queue) -> Iterator[None]:
    """Meanwhile jobs run, and those that were cut off go on."""
    coordinator = Coordinator(store, media, queue)
    add_JobServiceServicer_to_server(JobServicer(coordinator, media), server.grpc)
    add_BundleServiceServicer_to_server(BundleServicer(coordinator), server.grpc)
    with coordinator.running():
        yield


class JobServicer(JobServiceServicer):
    def __init__(self, coordinator: Coordinator, media: Media) -> None:
        self._jobs = coordinator
        self._media = media

    def StartJob(self, request: wire.StartJobRequest, context: grpc.ServicerContext) -> wire.Job:
        options = from_message(request.options, JobOptions)
        return _sent(self._jobs.start(request.id, options, self._taken(request), request.more_to_come))

    def AddFiles(self, request: wire.AddFilesRequest, context: grpc.ServicerContext) -> wire.Job:
        offset = request.offset if request.HasField("offset") else None
        return _sent(self._jobs.add(request.id, self._taken(request), offset, request.more_to_come))

    def GetJob(self, request: wire.JobId, context: grpc.ServicerContext) -> wire.Job:
        return _sent(self._jobs.job(request.id))

    def WatchJob(self, request: wire.JobId, context: grpc.ServicerContext) -> Iterator[wire.JobProgress]:
        for job, problems in self._jobs.watch(request.id):
            for some in list(in_parts(problems)) or [[]]:
                yield wire.JobProgress(job=_sent(job), problems=[to_message(p, Problem) for p in some])

    def ListJobs(self, request: Empty, context: grpc.ServicerContext) -> wire.JobList:
        return wire.JobList(jobs=map(_sent, self._jobs.jobs()))

    def CancelJob(self, request: wire.JobId, context: grpc.ServicerContext) -> wire.Job:
        return _sent(self._jobs.cancel(request.id))

    def ResumeJob(self, request: wire.JobId, context: grpc.ServicerContext) -> wire.Job:
        return _sent(self._jobs.resume(request.id))

    def ResolveDescriptors(
        self, request: wire.JobOptions, context: grpc.ServicerContext
    ) -> wire.JobDescriptors:
        wanted = self._jobs.resolve(from_message(request, JobOptions))
        return wire.JobDescriptors(descriptors=[to_message(stored, wire.JobDescriptor) for stored in wanted])

    def _taken(self, request: wire.StartJobRequest | wire.AddFilesRequest) -> list[JobFile]:
        if max(len(request.files), len(request.uploads)) > MOST_FILES:
            raise InvalidArgumentError(f"A call takes at most {MOST_FILES:,} files.")
        for file in request.files:
            path = file.path
            is_plain = os.path.normpath(path) == path and b"\0" not in path and not path.startswith(b"//")
            if not (is_plain and os.path.isabs(path) and 1 < len(path) <= LONGEST_PATH):
                raise InvalidArgumentError(
                    f"A path is absolute, normalised and at most {LONGEST_PATH:,} bytes long. "
                    f"This is not: {os.fsdecode(path)!r:.200}."
                )
        files = [from_message(file, JobFile) for file in request.files]
        self._media.keep_all(request.uploads)
        return files


def _sent(job: Job) -> wire.Job:
    return to_message(job, wire.Job)
