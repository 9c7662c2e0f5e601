"""Adding folders."""

from msgspec import Struct

from vizir.descriptors.catalogue import DESCRIPTORS, find_descriptor
from vizir.errors import InvalidArgumentError
from vizir.labels import label_name
from vizir.library.interface import Library
from vizir.parameters import parse
from vizir.registry import unknown_name
from vizir.search.schemes import weights_from
from vizir_gateway.http.api.searching import Descriptors
from vizir_gateway.http.endpoints import Endpoints
from vizir_gateway.http.gateway import Gateway
from vizir_gateway.http.jobs import FolderJob
from vizir_gateway.http.roots import NO_ROOTS

api = Endpoints()


class Place(Struct, forbid_unknown_fields=True):
    path: str = ""


class Folders(Struct):
    """Full paths. Without a path, the folders are the roots. `note` says what to do if there are none."""

    roots: list[str]
    path: str
    folders: list[str]
    note: str = ""


class JobRequest(Struct, forbid_unknown_fields=True):
    """The options are those of `Library.index`."""

    path: str
    collection: str | None = None
    descriptors: Descriptors = None
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    retry: bool = False


class WhoseJobs(Struct, forbid_unknown_fields=True):
    remote: bool = False


@api("GET", "/folders")
def folders(gateway: Gateway, query: Place) -> Folders:
    """The folders under the roots."""
    roots = gateway.roots.all()
    if not query.path:
        return Folders(roots, "", roots, "" if roots else NO_ROOTS)
    path = gateway.roots.folder(query.path)
    return Folders(roots, path, gateway.roots.subfolders(path))


@api("POST", "/jobs")
def start_job(gateway: Gateway, body: JobRequest) -> FolderJob:
    """Index a folder under the roots, in the background. Links that lead outside them are not followed."""
    return gateway.jobs.start(
        gateway.roots.folder(body.path),
        descriptors=None if body.descriptors is None else _known(gateway.library, body.descriptors),
        collection=label_name(body.collection) if body.collection else None,
        exclude=body.exclude,
        include=body.include,
        retry=body.retry,
        links_within=gateway.roots.all(),
    )


def _known(library: Library, descriptors: Descriptors) -> dict[str, float]:
    """Refuses a misspelling before there is a job. A remote library may have plugins that are not here."""
    weights, schemes = weights_from(descriptors), library.schemes()
    for spelling in weights:
        name, parameters = parse(spelling)
        if name in DESCRIPTORS.entry_points:
            find_descriptor(spelling)
        elif parameters or name not in schemes:
            installed = [plugin.name for plugin in library.plugins() if plugin.kind == "descriptor"]
            if name not in installed:
                raise InvalidArgumentError(unknown_name("descriptor or scheme", name, [*schemes, *installed]))
    return weights


@api("GET", "/jobs")
def jobs(gateway: Gateway, query: WhoseJobs) -> list[FolderJob]:
    """The jobs started here, newest first; with `remote`, those that a remote library lists."""
    return gateway.jobs.of_the_library() if query.remote else gateway.jobs.started_here()


@api("GET", "/jobs/{id}")
def job(gateway: Gateway, id: str) -> FolderJob:
    """One job, with its report so far."""
    return gateway.jobs.get(id)


@api("POST", "/jobs/{id}/cancel")
def cancel_job(gateway: Gateway, id: str) -> FolderJob:
    """Stop a job soon. What was done is kept."""
    return gateway.jobs.cancel(id)


@api("POST", "/jobs/{id}/resume")
def resume_job(gateway: Gateway, id: str) -> FolderJob:
    """Go on with a cancelled or failed job. The answer may have a new id."""
    return gateway.jobs.resume(id)
