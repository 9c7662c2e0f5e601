import subprocess
import sys

import pytest

from tests.vizir.media.pictures import difference, dng, encode, photo, pixels
from vizir.errors import MediaError, NotMediaError, SkippedMediaError
from vizir.media.formats import HEAD_BYTES, check_candidate
from vizir.media.still import open_still


@pytest.mark.parametrize("name", ["a.JPG", "a.png", "a.txt", "a.nef", "a"])
@pytest.mark.parametrize(
    "format", ["JPEG", "PNG", "GIF", "TIFF", "BMP", "WEBP", "AVIF", "HEIC", "JPEG2000", "PPM"]
)
def test_the_content_decides_the_format(format, name):
    data = encode(photo(), format)
    check_candidate(name, data[:HEAD_BYTES])
    still = open_still(data, name=name)
    assert still.format == format.replace("PPM", "PNM")
    assert difference(still.at(None).rgb, photo()) < 8
    assert (still.width, still.height, still.frames, still.damaged, still.notes) == (96, 64, 1, False, ())


def test_a_photoshop_file_gives_its_composite():
    header = b"8BPS\0\1" + bytes(6) + b"\0\3" + (64).to_bytes(4) + (96).to_bytes(4) + b"\0\x08\0\3"
    assert difference(pixels(header + bytes(14) + photo().transpose(2, 0, 1).tobytes()), photo()) == 0


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("cars.txt", b"BMW and other makes of car, listed by year"),
        ("todo", b"P1 fix the roof\nP2 paint it"),
        ("a.zip", b"PK\3\4" + bytes(40)),
        ("a.mp4", b"\0\0\0\x18ftypisom\0\0\2\0isomiso2"),
        ("a.avi", b"RIFF\0\0\0\0AVI LIST"),
        ("a.eps", b"%!PS-Adobe-3.0 EPSF-3.0\n"),
        ("empty.txt", b""),
    ],
)
def test_other_files_are_not_media(name, head):
    with pytest.raises(NotMediaError):
        check_candidate(name, head)


@pytest.mark.parametrize(
    ("head", "reason"), [(b"", "empty"), (b"<html>404", "not a picture"), (b"%!PS-Adobe", "not a picture")]
)
def test_a_false_picture_is_a_failure(head, reason):
    with pytest.raises(MediaError, match=reason) as caught:
        check_candidate("a.JPG", head)
    assert caught.type is MediaError


def test_a_known_but_unsupported_format_is_a_skip():
    with pytest.raises(SkippedMediaError, match="not supported"):
        check_candidate("a.jxl", b"\xff\x0a")


def test_an_absent_decoder_is_a_skip_with_the_install_hint(monkeypatch):
    heic, raw = encode(photo(), "HEIC"), dng(photo())
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    monkeypatch.setitem(sys.modules, "rawpy", None)
    with pytest.raises(SkippedMediaError, match="pip install pillow-heif"):
        check_candidate("a.jpg", heic)
    with pytest.raises(SkippedMediaError, match="pip install rawpy"):
        check_candidate("a.DNG", raw)
    with pytest.raises(SkippedMediaError, match="pip install rawpy"):
        open_still(raw)


def modules_after(code, *arguments):
    command = [sys.executable, "-c", f"import sys; {code}; print(*sys.modules)", *arguments]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_judging_files_imports_no_decoder():
    assert not modules_after("import vizir.media.formats") & {"PIL", "cv2", "numba"}


def test_a_jpeg_imports_only_its_own_plugin(tmp_path):
    (tmp_path / "a.jpg").write_bytes(encode(photo(), "JPEG"))
    code = "from vizir.media.still import open_still; open_still(sys.argv[1]).at(32)"
    modules = modules_after(code, tmp_path / "a.jpg")
    assert {name for name in modules if name.endswith("ImagePlugin")} == {"PIL.JpegImagePlugin"}
    assert not modules & {"cv2", "numba"}


def test_a_search_by_item_loads_no_library_for_pictures_or_plots(library, photos):
    library.index(photos, "color-layout")
    code = "import vizir; library = vizir.open(sys.argv[1]); library.search(library.items(limit=1))"
    assert not modules_after(code, library.location) & {"PIL", "cv2", "av", "matplotlib", "grpc"}
