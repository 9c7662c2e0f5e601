"""`vizir.open("grpc://host:port")`."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from vizir.arrays import Array
from vizir.descriptors.contract import Description
from vizir.duplicates.records import DuplicateQuery, Duplicates
from vizir.errors import InvalidArgumentError
from vizir.evaluation.assessment import Assessment
from vizir.evaluation.study.desk import StudyDesk
from vizir.indexing.job_status import Job
from vizir.indexing.options import IndexOptions
from vizir.indexing.report import IndexReport, Problem, ProgressListener
from vizir.items import Hits, Item
from vizir.library.arguments import listed
from vizir.library.interface import Library
from vizir.library.references import Reference
from vizir.library.status import Status
from vizir.library.transfer import ImportReport, read_export
from vizir.listing import PluginInfo
from vizir.paths import shown
from vizir.search.query import Query, check_batch
from vizir.search.rows import Rows
from vizir.search.schemes import Scheme, check_scheme_name
from vizir.search.where import Where
from vizir.store.records import LabelKind
from vizir.store.video_parts import VIDEO_DIGITS
from vizir_services.client.peers import Peers
from vizir_services.library import limits, rows, wire
from vizir_services.library.duplicates import duplicates_from
from vizir_services.library.transfers import download_export, upload_export
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.rpc.paging import PAGE_BYTES, batches, pages, pieces
from vizir_services.v1 import common_pb2 as common
from vizir_services.v1 import library_pb2 as pb
from vizir_services.v1.jobs_pb2 import JobId
from vizir_services.v1.jobs_pb2_grpc import JobServiceStub
lazy from vizir_services.evaluation.client import assessing_remotely, cancel_remotely, remote_assessments
lazy from vizir_services.jobs.client import index_remotely
lazy from vizir_services.study.client import RemoteStudy

_EMPTY = common.Empty()
_BULK = 3600  # Seconds, for calls whose work grows with the library.


class RemoteLibrary(Library):
    """The library of a server or a mesh. Paths given to it are this machine's."""

    def __init__(self, location: str, *, token: str | None = None) -> None:
        self.location = location
        self._peers = Peers(location, token)

    def __repr__(self) -> str:
        return f"<Library {self.location}>"

    def __len__(self) -> int:
        return self._peers.read(lambda stub: stub.CountItems(_EMPTY)).items

    def close(self) -> None:
        self._peers.close()

    def run_batch(self, queries: Sequence[Query]) -> list[Hits]:
        messages = _messages(queries)
        # A unary call costs much less than a stream.
        if (
            len(messages) == 1
            and messages[0].k <= limits.MOST_UNARY_HITS
            and messages[0].ByteSize() <= PAGE_BYTES
        ):
            try:
                return wire.hits_from([self._peers.read(lambda stub: stub.Search(messages[0]))])
            except InvalidArgumentError as error:
                if str(error) != limits.NEEDS_A_STREAM:
                    raise
        requests = _batch(messages)
        return self._peers.read(lambda stub: wire.hits_from(stub.SearchBatch(iter(requests), timeout=_BULK)))

    def rank_batch(self, queries: Sequence[Query]) -> list[tuple[list[str], Array]]:
        requests = _batch(_messages(queries))
        return self._peers.read(lambda stub: _rankings(stub.RankBatch(iter(requests), timeout=_BULK)))

    def calibrate(self) -> int:
        return self._peers.live().stub.Calibrate(_EMPTY, timeout=_BULK).version

    def remove_missing(self) -> int:
        return self._peers.live().stub.RemoveMissing(_EMPTY, timeout=_BULK).items

    def schemes(self) -> dict[str, Scheme]:
        found = self._peers.read(lambda stub: list(stub.ListSchemes(_EMPTY)))
        return {named.name: from_message(named.scheme, Scheme) for named in found}

    def revision(self) -> str:
        return self._peers.read(lambda stub: stub.GetRevision(_EMPTY)).revision

    def status(self) -> Status:
        whole = pb.LibraryStatus()
        for page in self._peers.read(lambda stub: list(stub.GetStatus(_EMPTY))):
            whole.MergeFrom(page)
        return replace(from_message(whole, Status), location=self.location)

    def problems(self) -> list[Problem]:
        found = self._peers.read(lambda stub: list(stub.ListProblems(_EMPTY, timeout=_BULK)))
        return [from_message(problem, Problem) for page in found for problem in page.problems]

    def plugins(self) -> list[PluginInfo]:
        found = self._peers.read(lambda stub: list(stub.ListPlugins(_EMPTY)))
        return [from_message(plugin, PluginInfo) for plugin in found]

    def export_stream(self) -> Iterator[bytes]:
        yield from download_export(self._peers.live().stub)

    def jobs(self) -> list[Job]:
        return [from_message(job, Job) for job in self._jobs().ListJobs(_EMPTY).jobs]

    def cancel_job(self, id: str) -> Job:
        return from_message(self._jobs().CancelJob(JobId(id=shown(id))), Job)

    def resume_job(self, id: str) -> Job:
        return from_message(self._jobs().ResumeJob(JobId(id=shown(id))), Job)

    def _jobs(self) -> JobServiceStub:
        return JobServiceStub(self._peers.live().channel)

    def _index(
        self,
        paths: list[str],
        options: IndexOptions,
        progress: ProgressListener | None,
        cancel: threading.Event | None,
    ) -> IndexReport:
        return index_remotely(self._peers.roaming(), paths, options, progress, cancel)

    def assessments[Kind: Assessment](self, kind: type[Kind]) -> list[Kind]:
        return remote_assessments(self._peers.live().channel, kind)

    def _assessing[Kind: Assessment](self, kind: type[Kind], options: Struct) -> Iterator[Kind]:
        return assessing_remotely(self._peers.roaming(), kind, options)

    def _abandon(self, id: str) -> None:
        cancel_remotely(self._peers.live().channel, id)

    def _study_desk(self) -> StudyDesk:
        return RemoteStudy(self._peers)

    def _duplicates(self, query: DuplicateQuery) -> Duplicates:
        request = pb.DuplicatesRequest(
            where=to_message(query.where, common.Where),
            turned=query.turned,
            of=None if query.of is None else common.Ids(ids=query.of),
            offset=min(query.offset, wire.EVERYTHING),
            limit=None if query.limit is None else min(query.limit, wire.EVERYTHING),
        )
        return self._peers.read(lambda stub: duplicates_from(stub.FindDuplicates(request, timeout=_BULK)))

    def _add_descriptions(self, names: list[str], descriptions: Mapping[str, Any]) -> None:
        requests = rows.description_batches(list(map(os.fsencode, names)), descriptions)
        self._peers.live().stub.AddDescriptions(iter(requests), timeout=_BULK)

    def _resolve(self, references: list[Reference]) -> list[str]:
        def resolved(requests: list[pb.References]) -> list[str]:
            return self._peers.read(
                lambda stub: [id for page in stub.Resolve(iter(requests)) for id in page.ids]
            )

        return list(dict.fromkeys(id for call in _calls(references, pb.References) for id in resolved(call)))

    def _item(self, id: str) -> Item:
        return wire.read_item(self._peers.read(lambda stub: stub.GetItem(_by_id(id))), Item)

    def _browse(self, where: Where, offset: int, limit: int | None) -> list[Item]:
        request = pb.BrowseRequest(
            where=to_message(where, common.Where),
            offset=min(offset, wire.EVERYTHING),
            limit=None if limit is None else min(limit, wire.EVERYTHING),
        )
        return self._peers.read(lambda stub: wire.items_from(stub.Browse(request, timeout=_BULK)))

    def _count(self, where: Where) -> int:
        return self._peers.read(lambda stub: stub.CountWhere(to_message(where, common.Where))).items

    def _sample(self, where: Where, k: int, seed: int) -> list[Item]:
        request = pb.SampleRequest(
            where=to_message(where, common.Where), k=min(k, wire.EVERYTHING), seed=seed
        )
        return self._peers.read(lambda stub: wire.items_from(stub.Sample(request, timeout=_BULK)))

    def _read_original(self, id: str, offset: int, size: int) -> bytes:
        request = pb.OriginalRange(item=_by_id(id), offset=offset, size=size)
        return self._peers.read(lambda stub: stub.ReadOriginal(request, timeout=_BULK)).data

    def _descriptions(self, id: str) -> list[Description]:
        return self._peers.read(
            lambda stub: list(map(rows.description_from, stub.GetDescriptions(_by_id(id))))
        )

    def _ids_where(self, where: Where) -> list[str]:
        request = to_message(where, common.Where)
        return self._peers.read(
            lambda stub: [id for page in stub.BrowseIds(request, timeout=_BULK) for id in page.ids]
        )

    def _rows(self, ids: list[str], weights: dict[str, float] | None) -> dict[str, Rows]:
        request = pb.RowsRequest(ids=ids)
        for name, weight in (weights or {}).items():
            request.descriptors.add(name=shown(name), weight=weight)
        return self._peers.read(lambda stub: rows.rows_from(stub.GetRows(request, timeout=_BULK)))

    def _thumbnail(self, id: str) -> bytes | None:
        return self._peers.read(lambda stub: stub.GetThumbnail(_by_id(id))).jpeg or None

    def _label(self, kind: LabelKind, name: str, references: list[Reference], attach: bool) -> int:
        number = common.LABEL_KIND_TAG if kind == "tag" else common.LABEL_KIND_COLLECTION
        page = partial(pb.LabelRequest, kind=number, name=name, detach=not attach)
        if len(references) > limits.MOST_REFERENCES:
            # So that an unknown one changes nothing, and no item or video is counted in two calls.
            distinct = {id[:VIDEO_DIGITS]: id for id in self._resolve(references)}
            references = list(map(Reference, distinct.values()))
        stub = self._peers.live().stub
        return sum(stub.SetLabel(iter(call), timeout=_BULK).items for call in _calls(references, page))

    def _remove(self, references: list[Reference]) -> int:
        if is_split := len(references) > limits.MOST_REFERENCES:
            self._resolve(references)  # So that an unknown one changes nothing.
        # One call may remove what the next names too.
        calls = _calls(references, partial(pb.References, skip_unknown=is_split))
        stub = self._peers.live().stub
        return sum(stub.Remove(iter(call), timeout=_BULK).items for call in calls)

    def _save_scheme(self, name: str, scheme: Scheme | None) -> None:
        check_scheme_name(name)
        message = None if scheme is None else to_message(scheme, pb.Scheme)
        self._peers.live().stub.SaveScheme(pb.NamedScheme(name=name, scheme=message))

    def _restore(self, file: Path, name: str) -> ImportReport:
        # A file that is not an export, or is damaged, is not worth sending.
        with closing(read_export(file, name)) as parts:
            next(parts, None)
        return upload_export(self._peers.live().stub, file, name)


def _messages(queries: Sequence[Query]) -> list[pb.Query]:
    return [wire.query_message(query) for query in check_batch(listed(queries))]


def _batch(messages: list[pb.Query]) -> list[pb.QueryBatch]:
    limits.check_size(sum(message.ByteSize() for message in messages))
    serialized = pb.QueryBatch(queries=messages).SerializeToString()
    return [pb.QueryBatch(serialized=piece) for piece in pieces(serialized)]


def _rankings(replies: Iterable[pb.RankPage]) -> list[tuple[list[str], Array]]:
    rankings = []
    for _, own in groupby(replies, attrgetter("query")):
        ids: list[str] = []
        distances = []
        for page in own:
            ids += page.ids[:]
            distances.append(np.array(page.distances[:], np.float64))
        rankings.append((ids, np.concatenate(distances)))
    return rankings


def _by_id(id: str) -> pb.Reference:
    return pb.Reference(name=id.encode())


def _calls(references: list[Reference], page: Any) -> Iterator[list[Any]]:
    """The pages of each call that it takes to send them."""
    for share in batches(references, limits.MOST_REFERENCES):
        yield [
            part
            for batch in batches(share)
            for part in pages(page(references=[to_message(reference, pb.Reference) for reference in batch]))
        ]
