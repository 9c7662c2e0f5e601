"""LibraryService over any `Library`. Paths from a caller stay references, and never reach the file system."""

import os
from collections.abc import Iterable, Iterator

from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.library.interface import Library
from vizir.library.interface.browsing import PIECE
from vizir.library.references import Reference
from vizir.search.query import Query, check_batch
from vizir.search.schemes import Scheme
from vizir.search.where import Where
from vizir_services.library import limits, rows, wire
from vizir_services.library.duplicates import duplicate_pages
from vizir_services.library.limits import bounded
from vizir_services.library.transfer_servicer import TransferServicer
from vizir_services.rpc.channels import MESSAGE_LIMIT
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.rpc.packing import takes_packed
from vizir_services.rpc.paging import PAGE_BYTES, batches, pages
from vizir_services.rpc.server import Server
from vizir_services.v1 import common_pb2 as common
from vizir_services.v1 import library_pb2 as pb
from vizir_services.v1 import library_pb2_grpc

_IDS_A_PAGE = PAGE_BYTES // 64


def add_library(server: Server, library: Library) -> None:
    library_pb2_grpc.add_LibraryServiceServicer_to_server(LibraryServicer(library), server.grpc)


class LibraryServicer(TransferServicer, library_pb2_grpc.LibraryServiceServicer):
    def __init__(self, library: Library) -> None:
        super().__init__(library.export_stream, lambda file, name: library.import_from(file, name=name))
        self._library = library

    def Search(self, request: pb.Query, context: object) -> pb.HitPage:
        if request.k > limits.MOST_UNARY_HITS:
            raise InvalidArgumentError(limits.NEEDS_A_STREAM)
        [page] = wire.hit_pages(self._library.run(from_message(request, Query)), takes_packed(context))
        if page.ByteSize() > MESSAGE_LIMIT:
            raise InvalidArgumentError(limits.NEEDS_A_STREAM)
        return page

    def SearchBatch(self, requests: Iterable[pb.QueryBatch], context: object) -> Iterator[pb.HitPage]:
        queries = self._queries(requests, limits.MOST_HITS)
        for position, hits in enumerate(self._library.run_batch(queries)):
            for page in wire.hit_pages(hits, takes_packed(context), position):
                yield from pages(page)

    def RankBatch(self, requests: Iterable[pb.QueryBatch], context: object) -> Iterator[pb.RankPage]:
        queries = self._queries(requests, limits.MOST_RANKED)
        for position, (ids, distances) in enumerate(self._library.rank_batch(queries)):
            for start in range(0, len(ids) or 1, _IDS_A_PAGE):
                part = slice(start, start + _IDS_A_PAGE)
                yield pb.RankPage(query=position, ids=ids[part], distances=distances[part].tolist())

    def FindDuplicates(self, request: pb.DuplicatesRequest, context: object) -> Iterator[pb.DuplicatePage]:
        found = self._library.duplicates(
            from_message(request.where, Where),
            turned=request.turned,
            of=[Reference(id, "") for id in request.of.ids] if request.HasField("of") else None,
            offset=request.offset,
            limit=request.limit if request.HasField("limit") else None,
        )
        yield from duplicate_pages(found)

    def CountItems(self, request: common.Empty, context: object) -> pb.ItemCount:
        return pb.ItemCount(items=len(self._library))

    def Browse(self, request: pb.BrowseRequest, context: object) -> Iterator[pb.ItemPage]:
        where, most = from_message(request.where, Where), limits.MOST_HITS
        limit = request.limit if request.HasField("limit") else most + 1
        if limit > most and request.offset >= 0:
            beyond = self._library.items(where, min(request.offset, wire.EVERYTHING) + most, 1)
            limits.check_count(most + len(beyond), most)
        items = self._library.items(where, request.offset, min(limit, most))
        yield from wire.item_pages(items, takes_packed(context))

    def BrowseIds(self, request: common.Where, context: object) -> Iterator[common.Ids]:
        where = from_message(request, Where)
        limits.check_count(self._library.count(where), limits.MOST_HITS)
        for ids in batches(self._library.ids_where(where), _IDS_A_PAGE):
            yield common.Ids(ids=ids)

    def CountWhere(self, request: common.Where, context: object) -> pb.ItemCount:
        return pb.ItemCount(items=self._library.count(from_message(request, Where)))

    def Sample(self, request: pb.SampleRequest, context: object) -> Iterator[pb.ItemPage]:
        where = from_message(request.where, Where)
        if request.k > limits.MOST_HITS:
            limits.check_count(self._library.count(where), limits.MOST_HITS)
        seed = request.seed if request.HasField("seed") else None
        yield from wire.item_pages(self._library.sample(request.k, where, seed), takes_packed(context))

    def Resolve(self, requests: Iterable[pb.References], context: object) -> Iterator[common.Ids]:
        references = _references(limits.reference_pages(requests))
        for ids in batches(self._library.ids(references), _IDS_A_PAGE):
            yield common.Ids(ids=ids)

    def GetItem(self, request: pb.Reference, context: object) -> pb.Item:
        return wire.write_item(self._library.item(_reference(request)), pb.Item())

    def GetDescriptions(self, request: pb.Reference, context: object) -> Iterator[pb.ItemDescription]:
        yield from map(rows.description_message, self._library.descriptions(_reference(request)).values())

    def GetRows(self, request: pb.RowsRequest, context: object) -> Iterator[pb.RowsPage]:
        weights = {each.name: each.weight for each in request.descriptors}
        yield from rows.row_pages(self._library.rows(request.ids[:], weights or None))

    def GetThumbnail(self, request: pb.Reference, context: object) -> pb.ItemThumbnail:
        return pb.ItemThumbnail(jpeg=self._library.thumbnail(_reference(request)))

    def ReadOriginal(self, request: pb.OriginalRange, context: object) -> pb.OriginalPiece:
        stop = request.offset + min(request.size, PIECE)
        read = self._library.read_original(_reference(request.item), request.offset, stop)
        return pb.OriginalPiece(data=b"".join(read))

    def AddDescriptions(self, requests: Iterable[pb.DescriptionBatch], context: object) -> common.Empty:
        names, columns = rows.columns_from(bounded(requests))
        self._library.add_descriptions(list(map(os.fsdecode, names)), columns)
        return common.Empty()

    def SetLabel(self, requests: Iterable[pb.LabelRequest], context: object) -> pb.ItemCount:
        received, library = limits.reference_pages(requests) or [pb.LabelRequest()], self._library
        first = received[0]
        if first.kind == common.LABEL_KIND_TAG:
            change = library.untag if first.detach else library.tag
            return pb.ItemCount(items=change(_references(received), first.name))
        if first.kind == common.LABEL_KIND_COLLECTION:
            move = library.remove_from_collection if first.detach else library.add_to_collection
            return pb.ItemCount(items=move(_references(received), first.name))
        raise InvalidArgumentError("A label's kind is LABEL_KIND_TAG or LABEL_KIND_COLLECTION.")

    def Remove(self, requests: Iterable[pb.References], context: object) -> pb.ItemCount:
        references = _references(received := limits.reference_pages(requests))
        if received and received[0].skip_unknown:
            references = list(filter(self._is_known, references))
        return pb.ItemCount(items=self._library.remove(references))

    def RemoveMissing(self, request: common.Empty, context: object) -> pb.ItemCount:
        return pb.ItemCount(items=self._library.remove_missing())

    def Calibrate(self, request: common.Empty, context: object) -> pb.CalibrationVersion:
        return pb.CalibrationVersion(version=self._library.calibrate())

    def ListSchemes(self, request: common.Empty, context: object) -> Iterator[pb.NamedScheme]:
        for name, scheme in self._library.schemes().items():
            yield pb.NamedScheme(name=name, scheme=to_message(scheme, pb.Scheme))

    def SaveScheme(self, request: pb.NamedScheme, context: object) -> common.Empty:
        if request.HasField("scheme"):
            scheme = from_message(request.scheme, Scheme)
            self._library.save_scheme(request.name, scheme.weights, scheme.measures, scheme.scales)
        else:
            self._library.delete_scheme(request.name)
        return common.Empty()

    def GetRevision(self, request: common.Empty, context: object) -> pb.LibraryRevision:
        return pb.LibraryRevision(revision=self._library.revision())

    def GetStatus(self, request: common.Empty, context: object) -> Iterator[pb.LibraryStatus]:
        yield from pages(to_message(self._library.status(), pb.LibraryStatus))

    def ListProblems(self, request: common.Empty, context: object) -> Iterator[pb.ProblemPage]:
        for batch in batches(self._library.problems()):
            yield from pages(pb.ProblemPage(problems=[to_message(each, common.Problem) for each in batch]))

    def ListPlugins(self, request: common.Empty, context: object) -> Iterator[pb.PluginInfo]:
        for plugin in self._library.plugins():
            yield to_message(plugin, pb.PluginInfo)

    def _is_known(self, reference: Reference) -> bool:
        try:
            self._library.ids(reference)
        except NotFoundError:
            return False
        return True

    def _queries(self, requests: Iterable[pb.QueryBatch], most_results: int) -> list[Query]:
        queries = wire.queries_from(bounded(requests))
        limits.check_results(self._library, check_batch(queries), most_results)
        return queries


def _reference(message: pb.Reference) -> Reference:
    return Reference(os.fsdecode(message.name or message.path), os.fsdecode(message.path), message.exact)


def _references(requests: Iterable[pb.References | pb.LabelRequest]) -> list[Reference]:
    return [_reference(message) for request in requests for message in request.references]
