"""Which files are pictures, judged by name and first bytes. No decoder is imported here."""

import os
import re
from dataclasses import dataclass
from importlib.util import find_spec

from vizir.errors import MediaError, NotMediaError, SkippedMediaError

HEAD_BYTES = 512


@dataclass(frozen=True)
class Format:
    """`reader` names the Pillow class that reads it; `package` is the optional decoder that it needs."""

    name: str
    signature: bytes
    extensions: str
    reader: str = ""
    package: str = ""


JPEG = Format("JPEG", rb"\xff\xd8\xff", "jpg jpeg jpe jfif mpo", "PIL.JpegImagePlugin.JpegImageFile")
PNG = Format("PNG", rb"\x89PNG\r\n\x1a\n", "png apng", "PIL.PngImagePlugin.PngImageFile")
TIFF = Format("TIFF", rb"II[*+]\0|MM\0[*+]", "tif tiff", "PIL.TiffImagePlugin.TiffImageFile")
RAW = Format(
    "RAW",
    rb"II\*\0.{4}CR\x02|.{4}ftypcrx |FUJIFILMCCD-RAW|IIR[OS]\x08\0|MMOR\0\0|IIU\0.\0\0\0|\0MRM|.{6}HEAPCCDR",
    "3fr arw cr2 cr3 crw dcr dng erf iiq kdc mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw",
    package="rawpy",
)
# The first match wins: some RAW files begin like a TIFF, and an AVIF may carry HEIF's brand.
FORMATS = (
    JPEG,
    PNG,
    RAW,
    TIFF,
    Format("GIF", rb"GIF8[79]a", "gif", "PIL.GifImagePlugin.GifImageFile"),
    Format("WEBP", rb"RIFF.{4}WEBP", "webp", "PIL.WebPImagePlugin.WebPImageFile"),
    Format(
        "AVIF",
        rb"\0\0..ftyp(avi[fs]|m[is]f1(.{4}){1,6}avi[fs])",
        "avif",
        "PIL.AvifImagePlugin.AvifImageFile",
    ),
    Format(
        "HEIC",
        rb"\0\0..ftyp(he[iv][cxms]|m[is]f1)",
        "heic heif hif",
        "pillow_heif.as_plugin.HeifImageFile",
        "pillow-heif",
    ),
    # "BM" and "P1" also begin ordinary text, so more of those headers is matched.
    Format("BMP", rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", "bmp", "PIL.BmpImagePlugin.BmpImageFile"),
    Format(
        "PNM",
        rb"P[1-6f]\s(\s|#[^\r\n]*[\r\n])*\d+\s(\s|#[^\r\n]*[\r\n])*\d+\s",
        "pbm pgm ppm pnm pfm",
        "PIL.PpmImagePlugin.PpmImageFile",
    ),
    Format(
        "JPEG2000",
        rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
        "jp2 j2k jpf jpx",
        "PIL.Jpeg2KImagePlugin.Jpeg2KImageFile",
    ),
    Format("PSD", rb"8BPS\0\x01", "psd", "PIL.PsdImagePlugin.PsdImageFile"),
)

_SIGNATURES = [(re.compile(format.signature, re.DOTALL), format) for format in FORMATS]
_BY_EXTENSION = {f".{extension}": format for format in FORMATS for extension in format.extensions.split()}
_UNSUPPORTED_EXTENSIONS = {".jxl", ".jxr", ".exr", ".tga", ".pcx", ".psb", ".qoi", ".xcf"}


def check_candidate(name: str, head: bytes) -> None:
    """Return if the file that begins with `head` should go to the decoder, or raise a `MediaError`."""
    identify(name, head)


def identify(name: str, head: bytes) -> tuple[Format, int]:
    """The file's format and the number of stray bytes before its signature."""
    head = head[:HEAD_BYTES]
    extension = os.path.splitext(name)[1].lower()
    claimed = _BY_EXTENSION.get(extension)
    for signature, format in _SIGNATURES:
        if signature.match(head):
            # Most cameras write RAW in a TIFF container, which the first bytes cannot tell from a TIFF.
            return require_decoder(RAW if format is TIFF and claimed is RAW else format), 0
    if extension in _UNSUPPORTED_EXTENSIONS:
        raise SkippedMediaError(f"{extension} pictures are not supported")
    if claimed is None:
        raise NotMediaError("not a picture in a supported format")
    if not head:
        raise MediaError("the file is empty")
    if claimed in (JPEG, PNG) and (found := re.search(claimed.signature, head)):
        return claimed, found.start()
    raise MediaError(f"named {extension}, but its content is not a picture")


def require_decoder(format: Format) -> Format:
    if format.package and find_spec(format.package.replace("-", "_")) is None:
        raise SkippedMediaError(f"{format.name} needs an optional decoder: pip install {format.package}")
    return format
