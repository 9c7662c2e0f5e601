"""Changing and moving a library."""

from itertools import chain
from pathlib import Path

from msgspec import Struct
from starlette.responses import Response

from vizir.library.transfer import ImportReport
from vizir.library.xml_files import export_document, import_document
from vizir.search.schemes import Scheme
from vizir.store.records import ItemId, LabelKind
from vizir_gateway.http.api.browsing import Keys
from vizir_gateway.http.api.searching import Descriptors
from vizir_gateway.http.downloads import download_headers
from vizir_gateway.http.endpoints import Endpoints
from vizir_gateway.http.gateway import Gateway
from vizir_gateway.http.keys import key
from vizir_gateway.http.replies import Streamed

api = Endpoints()


class ItemCount(Struct):
    items: int


class LabelRequest(Keys):
    kind: LabelKind
    name: str
    attach: bool = True


class SchemeRequest(Struct, forbid_unknown_fields=True):
    weights: Descriptors
    measures: dict[str, str] = {}
    scales: dict[str, float] = {}


class NewDescriptions(Struct, forbid_unknown_fields=True):
    """By descriptor, one row of values for each name."""

    names: list[str]
    descriptions: dict[str, list[list[float]]]


class PictureName(Struct, forbid_unknown_fields=True):
    name: str | None = None


class ItemNames(Struct):
    names: list[str]


class CalibrationVersion(Struct):
    version: int


@api("POST", "/labels")
def label(gateway: Gateway, body: LabelRequest) -> ItemCount:
    """Attach or detach a tag or collection."""
    library = gateway.library
    detach, attach = {
        "tag": (library.untag, library.tag),
        "collection": (library.remove_from_collection, library.add_to_collection),
    }[body.kind]
    return ItemCount((attach if body.attach else detach)(list(map(key, body.items)), body.name))


@api("GET", "/schemes")
def schemes(gateway: Gateway) -> dict[str, Scheme]:
    """Built-in and saved."""
    return gateway.library.schemes()


@api("PUT", "/schemes/{name}")
def save_scheme(gateway: Gateway, name: str, body: SchemeRequest) -> dict[str, Scheme]:
    """Name a weighted set of descriptors or schemes."""
    gateway.library.save_scheme(name, body.weights, body.measures, body.scales)
    return gateway.library.schemes()


@api("DELETE", "/schemes/{name}")
def delete_scheme(gateway: Gateway, name: str) -> dict[str, Scheme]:
    """Forget a saved scheme."""
    gateway.library.delete_scheme(name)
    return gateway.library.schemes()


@api("POST", "/descriptions")
def add_descriptions(gateway: Gateway, body: NewDescriptions) -> ItemCount:
    """Add rows that were computed elsewhere."""
    gateway.library.add_descriptions(body.names, body.descriptions)
    return ItemCount(len(body.names))


@api("POST", "/descriptions/xml")
def add_xml(gateway: Gateway, query: PictureName, body: bytes) -> ItemNames:
    """Add an MPEG-7 XML document, under `name` or else the name that it states."""
    return ItemNames(import_document(gateway.library, body, query.name))


@api("GET", "/items/{id}/descriptions/xml", "application/xml")
def item_xml(gateway: Gateway, id: ItemId) -> Response:
    """An item's MPEG-7 descriptions as XML. Those of other descriptors are left out."""
    content = export_document(gateway.library, gateway.library.item(key(id)))
    return Response(content, media_type="application/xml")


@api("POST", "/remove")
def remove(gateway: Gateway, body: Keys) -> ItemCount:
    """Forget items. No file is touched."""
    return ItemCount(gateway.library.remove(list(map(key, body.items))))


@api("POST", "/remove-missing")
def remove_missing(gateway: Gateway) -> ItemCount:
    """Forget the items whose files were all missing when last looked for."""
    return ItemCount(gateway.library.remove_missing())


@api("POST", "/calibrate")
def calibrate(gateway: Gateway) -> CalibrationVersion:
    """Take afresh the statistics that some measures use."""
    return CalibrationVersion(gateway.library.calibrate())


@api("GET", "/export", "application/octet-stream")
def export(gateway: Gateway) -> Response:
    """Everything but the original files."""
    pieces = gateway.library.export_stream()
    headers = download_headers("library.vizir")
    # The first piece is taken now, while a failure can still have a status.
    return Streamed(chain([next(pieces)], pieces), 200, headers, "application/octet-stream")


@api("POST", "/import")
def import_(gateway: Gateway, body: Path) -> ImportReport:
    """Add an export to the library."""
    gateway.roots.pin()
    return gateway.library.import_from(body, name="The upload")
