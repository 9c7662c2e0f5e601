"""The labelled sets, and cached libraries of them. In every set, a picture's folder is its class."""

import fcntl
import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

import cv2
import platformdirs

import vizir
from vizir.descriptors.catalogue import identity
from vizir.search.schemes import Scheme, Weights, flatten, weights_from
from vizir_gateway.demo import draw_collection

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
CACHE = platformdirs.user_cache_path("vizir") / "benchmarks"
MPEG7 = (
    "color-layout",
    "color-structure",
    "scalable-color",
    "edge-histogram",
    "homogeneous-texture",
    "dominant-color",
)
DEFAULT = (*MPEG7, "local-binary-pattern", "brightness-histogram")  # The default scheme's descriptors.
FIXED_LENGTH = [name for name in MPEG7 if name != "dominant-color"]
_TILE = 128


class UnavailableError(Exception):
    """This machine lacks something that a benchmark needs."""


def dataset(name: str) -> Path:
    if not (DATA / name).is_dir():
        raise UnavailableError(f"the evaluation data is absent: {DATA / name}")
    return DATA / name


def corel_photos() -> list[Path]:
    return sorted(dataset("corel1k").glob("*/*.jpg"))


def cached(name: str, build: Callable[[Path], object]) -> Path:
    """A folder that `build` fills once. One that was left unfinished is never used."""
    folder, finished = CACHE / name, CACHE / f"{name}.finished"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Another run may be building it.
        if not (finished.exists() and folder.exists()):
            finished.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            finished.touch()
    return folder


def descriptors_key(held: Weights = None) -> str:
    """Changes with the version or parameters of these descriptors or schemes, or else of any installed."""
    if held is None:
        identities = [
            repr((p.name, p.version, p.parameters)) for p in vizir.plugins() if p.kind == "descriptor"
        ]
    else:
        identities = [identity(member.descriptor) for member in flatten(Scheme(weights_from(held)), {})]
    return hashlib.sha256(repr(sorted(identities)).encode()).hexdigest()[:12]


def index_all(library: vizir.Library, folder: Path, held: Weights = None) -> vizir.IndexReport:
    """A figure would flatter if pictures were left out."""
    report = library.index(folder, held)
    if report.failed or report.skipped:
        raise RuntimeError(f"Indexing {folder} gave {report}: {report.problems[0]}")
    return report


def indexed(folder: Path, held: Weights = "default") -> Path:
    """Where an up-to-date library of the folder is."""
    place = hashlib.sha256(bytes(folder)).hexdigest()[:6]
    location = CACHE / f"{folder.name}-{place}-{descriptors_key(held)}"
    with vizir.open(location) as library:
        index_all(library, folder, held)
        library.remove_missing()
    return location


def brodatz_tiles() -> Path:
    def cut(folder: Path) -> None:
        for file in dataset("brodatz").glob("*.png"):
            texture = cv2.imread(file, cv2.IMREAD_GRAYSCALE)
            assert texture is not None
            (folder / file.stem).mkdir()
            for top in range(0, texture.shape[0], _TILE):
                for left in range(0, texture.shape[1], _TILE):
                    tile = texture[top : top + _TILE, left : left + _TILE]
                    cv2.imwrite(folder / file.stem / f"{top}-{left}.png", tile)

    return cached("brodatz-tiles", cut)


def demo_collection() -> Path:
    # Drawn anew each time, so that the figure follows changes to the drawings.
    folder = CACHE / "demo"
    shutil.rmtree(folder, ignore_errors=True)
    draw_collection(folder)
    return folder
