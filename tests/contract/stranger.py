"""Indexes a folder and searches it, with only grpcio and stubs compiled from protos/."""

import json
import sys
from pathlib import Path

import grpc
from vizir.v1 import jobs_pb2, jobs_pb2_grpc, library_pb2, library_pb2_grpc, media_pb2, media_pb2_grpc

address, folder = sys.argv[1:]
pictures = sorted(Path(folder).resolve().iterdir())

with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
    media = media_pb2_grpc.MediaServiceStub(channel)
    jobs = jobs_pb2_grpc.JobServiceStub(channel)
    library = library_pb2_grpc.LibraryServiceStub(channel)

    files = []
    for picture in pictures:
        content = picture.read_bytes()
        uploaded = media.Upload(iter([media_pb2.MediaChunk(data=content)]))
        files.append(jobs_pb2.JobFile(path=bytes(picture), size=len(content), media=uploaded.id))
    job = jobs.StartJob(jobs_pb2.StartJobRequest(files=files))
    *_, last = jobs.WatchJob(jobs_pb2.JobId(id=job.id))

    page = library.Search(library_pb2.Query(examples=[{"content": pictures[0].read_bytes()}]))
    seen = {
        "added": last.job.report.added,
        "hits": [[hit.item.path.decode(), hit.distance] for hit in page.hits],
    }
    try:
        library.Search(library_pb2.Query(examples=[{"item": "0" * 32}]))
    except grpc.RpcError as error:
        seen["unknown item"] = error.code().name

print(json.dumps(seen))
