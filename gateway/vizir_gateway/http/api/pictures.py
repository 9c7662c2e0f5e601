"""Thumbnails, previews, originals and uploads. An id is a hash of the content, so none of them goes stale."""

import io
import os
from typing import Annotated
from urllib.parse import quote

from msgspec import Meta, Struct
from starlette.datastructures import Headers
from starlette.responses import Response

from vizir.errors import InvalidArgumentError, NotFoundError
from vizir.media.video_formats import is_video
from vizir.paths import shown
from vizir.store.records import ItemId
from vizir_gateway.http.endpoints import Endpoints
from vizir_gateway.http.gateway import Gateway
from vizir_gateway.http.keys import key
from vizir_gateway.http.ranges import requested_range
from vizir_gateway.http.replies import Streamed, error_reply
lazy from vizir.media.picture import Picture
lazy from vizir.media.still import Still, open_still
lazy from vizir.media.thumbnail import jpeg_of
lazy from vizir.sources import naming_errors
lazy from vizir.video.reading import Video, open_video

api = Endpoints()

PREVIEW_SIZE = 1600
_BINARY = "application/octet-stream"
# By the format that decoding found, never by the file's name. None of these can run a script.
_MEDIA_TYPES = {name: f"image/{name.lower()}" for name in ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP")}
# Browsers play Matroska as WebM, where they know its codecs.
_MEDIA_TYPES |= {"MP4": "video/mp4", "Matroska": "video/webm", "Ogg": "video/ogg", "AVI": "video/x-msvideo"}
_MEDIA_TYPES |= {"MPEG": "video/mpeg", "MPEG-PS": "video/mpeg", "MPEG-TS": "video/mp2t"}


class Upload(Struct):
    upload: ItemId
    width: int
    height: int


class Moment(Struct, forbid_unknown_fields=True):
    time: Annotated[float, Meta(ge=0)] | None = None
    size: Annotated[int, Meta(ge=1, le=PREVIEW_SIZE)] = 640


@api("GET", "/items/{id}/frame", "image/jpeg")
def frame(gateway: Gateway, id: ItemId, query: Moment) -> Response:
    """What a video shows at a time in seconds, by default the item's own."""
    with gateway.decoding():
        return Response(
            gateway.library.frame(key(id), query.time, query.size), 200, _lasting(id), "image/jpeg"
        )


@api("GET", "/items/{id}/micon", "image/jpeg")
def micon(gateway: Gateway, id: ItemId) -> Response:
    """A video or shot as a cube: its first frame, and the edges of later ones as the sides."""
    with gateway.decoding():
        return Response(gateway.library.micon(key(id)), 200, _lasting(id), "image/jpeg")


@api("GET", "/items/{id}/thumbnail", "image/jpeg")
def thumbnail(gateway: Gateway, id: ItemId, headers: Headers) -> Response:
    """At most 256 pixels on its long side."""
    if _is_cached(id, headers):
        return Response(None, 304, _lasting(id))
    if (jpeg := gateway.library.thumbnail(key(id))) is None:
        raise NotFoundError(f"{id} has no thumbnail, and no file to make one from.")
    return Response(jpeg, 200, _lasting(id), "image/jpeg")


@api("GET", "/items/{id}/preview", "image/jpeg")
def preview(gateway: Gateway, id: ItemId, headers: Headers) -> Response:
    """Upright, in sRGB, and at most 1600 pixels on its long side."""
    if _is_cached(id, headers):
        return Response(None, 304, _lasting(id))
    item = gateway.library.item(key(id))
    if item.video:
        return frame(gateway, id, Moment(size=PREVIEW_SIZE))
    if item.kind != "image":
        raise NotFoundError(f"{id} is not a picture, so it has no preview.")
    with gateway.decoding():
        still = _still(b"".join(gateway.library.read_original(item)), item.path)
        return _preview(id, still.at(PREVIEW_SIZE))


@api("GET", "/items/{id}/file", "*/*")
def original(gateway: Gateway, id: ItemId, headers: Headers) -> Response:
    """The original, or one byte range of it."""
    item, lasting = gateway.library.item(key(id)), _lasting(id)
    if _is_cached(id, headers):
        return Response(None, 304, lasting)
    is_same = headers.get("if-range", lasting["etag"]) == lasting["etag"]
    part = requested_range(headers.get("range", ""), item.size) if is_same else None
    if part is not None and not part:
        error = InvalidArgumentError(f"The file has {item.size:,} bytes, and none in that range.")
        return error_reply(error, 416, {"content-range": f"bytes */{item.size}"})
    span = part or range(item.size)
    pieces = gateway.library.read_original(item, span.start, span.stop)
    media_type = _MEDIA_TYPES.get(item.format, _BINARY)
    name = quote(shown(os.path.basename(item.path)), safe="")
    disposition = "attachment" if media_type == _BINARY else "inline"
    sent = lasting | {
        "accept-ranges": "bytes",
        "content-length": str(len(span)),
        "content-disposition": f"{disposition}; filename*=UTF-8''{name}",
    }
    if part:
        sent["content-range"] = f"bytes {part.start}-{part.stop - 1}/{item.size}"
    return Streamed(pieces, 206 if part else 200, sent, media_type)


@api("POST", "/uploads")
def upload(gateway: Gateway, body: bytes, headers: Headers) -> Upload:
    """Keep a picture or a clip for a while, to use as an example. It does not join the library."""
    if headers.get("content-type", "").lower().startswith("multipart/"):
        raise InvalidArgumentError("Send the picture itself, not a form: curl --data-binary @FILE.")
    if is_video("", body):
        with _clip(body) as clip:
            return Upload(gateway.uploads.add(body), clip.width, clip.height)
    still = _still(body)
    return Upload(gateway.uploads.add(body), still.width, still.height)


@api("GET", "/uploads/{id}/preview", "image/jpeg")
def upload_preview(gateway: Gateway, id: ItemId) -> Response:
    """Like an item's preview. A clip shows its middle frame."""
    content = gateway.uploads.get(id)
    with gateway.decoding():
        if is_video("", content):
            with _clip(content) as clip:
                return _preview(id, clip.frame_at(clip.duration / 2).picture(PREVIEW_SIZE))
        return _preview(id, _still(content).at(PREVIEW_SIZE))


def _clip(content: bytes) -> Video:
    with naming_errors("The upload"):
        return open_video(io.BytesIO(content))


def _still(content: bytes, name: str = "") -> Still:
    with naming_errors(name or "The upload"):
        return open_still(content, name=name)


def _preview(id: str, picture: Picture) -> Response:
    return Response(jpeg_of(picture.rgb, 90), 200, _lasting(id), "image/jpeg")


def _lasting(id: str) -> dict[str, str]:
    return {"etag": f'"{id}"', "cache-control": "private, max-age=31536000, immutable"}


def _is_cached(id: str, headers: Headers) -> bool:
    return f'"{id}"' in headers.get("if-none-match", "")
