"""The `object` scheme: covers photographed at an angle, wholes from crops, and what it costs."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import process_time

import cv2
import numpy as np

import vizir
from benchmarks.support.datasets import CACHE, cached, corel_photos, dataset, descriptors_key, indexed
from benchmarks.support.pair_matching import matching_every_picture
from benchmarks.support.table import Options, Row, Target
from benchmarks.support.timing import cpu_seconds, milliseconds

_SHARES = 0.1, 0.25, 0.5
_CROPS = 100
_QUERIES = 150
_TIMED = 8
_ACROSS = 4  # Photos along each side of a large picture.


def measure(_: Options) -> Iterator[Row]:
    cv2.setNumThreads(1)
    covers, views = dataset("dvd-covers"), dataset("ukbench-slice")
    with vizir.open(CACHE / f"objects-covers-{descriptors_key('object')}") as library:
        library.index(covers, "object")
        yield _quality("dvd-covers", library, ("≥", 0.93))
        yield from _costs(library, sorted(covers.glob("*/*.jpg")))
    with vizir.open(CACHE / f"objects-views-{descriptors_key('object')}") as library:
        library.index(views, "object")
        yield _quality("ukbench-slice", library)
    with vizir.open(CACHE / f"objects-all-{descriptors_key('object')}") as library:
        large = _large_pictures()
        # Some silhouettes have no keypoints, and are left out.
        others = [views, dataset("corel1k"), dataset("brodatz"), dataset("mpeg7-shape"), large]
        library.index([covers, *others], "object")
        yield from _among_distractors(library, covers)
        yield from _crops("photo", library, corel_photos()[:: 1000 // _CROPS])
        yield from _crops("large picture", library, sorted(large.glob("*.jpg")))
    with vizir.open(indexed(dataset("corel1k"))) as library:
        yield from _crops("photo", library, corel_photos()[:: 1000 // _CROPS], "default")


def _quality(name: str, library: vizir.Library, target: Target | None = None) -> Row:
    before, after = (
        m.mean_average_precision.mean for m in library.evaluate("object", compare="object:rerank").methods
    )
    return Row(f"{name}, re-ranked", after, "mAP", target, f"{before:.3f} without")


def _costs(library: vizir.Library, files: list[Path]) -> Iterator[Row]:
    """Queries start from stored features on both sides."""
    chosen = range(0, len(files), len(files) // _TIMED + 1)
    items = [library.item(files[n]) for n in chosen]
    peer = matching_every_picture(files)
    seconds = cpu_seconds(
        {
            "ours": lambda: [library.search(item, descriptors="object", rerank=True) for item in items],
            "peer": lambda: [peer(n) for n in chosen],
            "extraction": lambda: [vizir.describe(files[n], "object") for n in chosen],
        },
        rounds=3,
    )
    ours, theirs, extraction = (time / len(chosen) for time in seconds.values())
    detail = f"{milliseconds(ours)} against {milliseconds(theirs)}"
    yield Row("Query, against matching every picture", theirs / ours, "× faster", ("≥", 10), detail)
    yield Row("Extraction", 1000 * extraction, "ms", detail="decoding included")
    described = [vizir.describe(files[n], "object") for n in chosen]
    row, payload = described[0].values.nbytes, np.mean([len(found.payload) for found in described])
    yield Row("Stored for an item", (row + payload) / 1000, "kB", detail=f"{row:,} bytes of it are scanned")


def _among_distractors(library: vizir.Library, covers: Path) -> Iterator[Row]:
    """Only the covers have labels, so the rest is ranked but never relevant."""
    files = sorted(covers.glob("*/*.jpg"))
    truth = {str(file): file.parent.name for file in files}
    depths = ["object:rerank=100", "object:rerank"]
    result = library.evaluate("object", compare=depths, truth=truth, sample=_QUERIES)
    none, few, usual = (method.mean_average_precision.mean for method in result.methods)
    what = f"dvd-covers among {library.status().descriptors[0].items:,} pictures"
    yield Row(what, usual, "mAP", detail=f"{few:.3f} with 100 checked; {none:.3f} with none")
    start, strays, queries = process_time(), 0, files[:: len(files) // _QUERIES + 1]
    for file in queries:
        hits = library.search(file, descriptors="object", rerank=True, k=100)
        strays += sum(bool(hit.outline) and not Path(hit.path).is_relative_to(covers) for hit in hits)
    detail = f"in {len(queries)} queries of {milliseconds((process_time() - start) / len(queries))}"
    yield Row("Outlines on distractors", strays, detail=detail)


def _crops(kind: str, library: vizir.Library, files: Sequence[Path], scheme: str = "object") -> Iterator[Row]:
    """A crop with too little detail counts as a miss."""
    random, items = np.random.default_rng(0), [library.item(file) for file in files]
    # A large picture holds the photos, and a crop of it may hold one of them, so each ignores the other.
    is_large = kind != "photo"
    for share in _SHARES:
        first, errors = 0, []
        for item in items:
            size = np.array([item.width, item.height])
            side = np.rint(size * share**0.5).astype(int)
            corner = random.integers(size - side + 1)
            example = vizir.Example(item=item.id, crop=(*corner.tolist(), *(corner + side).tolist()))
            try:
                hits = library.search(example, descriptors=scheme, rerank=scheme == "object", k=50)
            except vizir.InvalidArgumentError:
                continue
            best = next(hit for hit in hits if not _is_other_kind(Path(hit.path), is_large))
            first += best.id == item.id
            if best.id == item.id and best.outline:
                truth = (corner + side * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])) / size
                errors.append(np.abs(best.outline - truth).max())
        detail = f"{len(errors)} of {len(items)} outlined"
        if errors:
            detail += f"; median error {np.median(errors):.2%} of a side"
        yield Row(
            f"{scheme}: whole {kind} from {share:.0%} of its area", first / len(items), "first", detail=detail
        )


def _is_other_kind(path: Path, is_large: bool) -> bool:
    return path.is_relative_to(dataset("corel1k") if is_large else _large_pictures())


def _large_pictures() -> Path:
    """Mosaics of 1,536 × 1,024 pixels. An enlarged photo would lack the fine detail that misleads."""

    def paste(folder: Path) -> None:
        photos = np.random.default_rng(0).permutation(np.array(corel_photos()))
        wide = (pixels for file in photos if (pixels := cv2.imread(file)) is not None and len(pixels) == 256)
        for number in range(40):
            rows = [np.hstack(list(itertools.islice(wide, _ACROSS))) for _ in range(_ACROSS)]
            cv2.imwrite(folder / f"{number:02}.jpg", np.vstack(rows))

    return cached("large-pictures", paste)
