"""Duplicate search on a large library of blended photos, some of which have a planted copy.

A million thumbnails would fill 15 GB. So a blend's fingerprint is blended from its parents', its thumbnail
is drawn when the search asks for it, and the time to read and fingerprint thumbnails is measured on corel1k.
"""

import io
import json
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

import vizir
from benchmarks.support.copies import copy_of
from benchmarks.support.datasets import corel_photos, dataset, indexed
from benchmarks.support.table import Row
from benchmarks.support.timing import milliseconds, run
from vizir.arrays import Array
from vizir.columns.block import id_array
from vizir.duplicates.fingerprints import LENGTH, fingerprint
from vizir.duplicates.memory import ENTRY, FILE, UNCHECKED, Memory
from vizir.duplicates.previews import decoded
from vizir.library.embedded import CACHE, EmbeddedLibrary
from vizir.media.still import open_still
from vizir.media.thumbnail import thumbnail
from vizir.store.records import Change, Facts, FileRecord, ItemRecord, StoredDescriptor

_SIZE = 384, 256
_PLANTED_EVERY = 500
_AT_ONCE = 20_000
_MARK = StoredDescriptor("blend", "blend", "blend", "uint8", 1)


class _Blends:
    """Item n is a weighted mean of three photos. Every 500th is instead a copy of the one before."""

    def __init__(self, count: int) -> None:
        pictures = (Image.open(io.BytesIO(file.read_bytes())) for file in corel_photos())
        self.files = [
            file for file, picture in zip(corel_photos(), pictures, strict=True) if picture.size == _SIZE
        ]
        choose = np.random.default_rng(0)
        self.parents = choose.integers(len(self.files), size=(count, 3))
        self.weights = choose.dirichlet([4, 4, 4], count).astype(np.float32)

    def content(self, number: int) -> bytes:
        is_copy, choose = _is_copy(number), random.Random(number)
        parents = [open_still(self.files[n]).at(None).rgb for n in self.parents[number - is_copy]]
        rgb = np.tensordot(self.weights[number - is_copy], np.array(parents), 1).round().astype(np.uint8)
        scale, quality = (choose.uniform(0.25, 1), choose.randint(30, 90)) if is_copy else (1, 95)
        return copy_of(Image.fromarray(rgb), scale, quality, choose)


class _Library(EmbeddedLibrary):
    blends: _Blends
    drawing = 0.0  # CPU seconds, which a real library would not spend.
    drawn = 0

    def _thumbnail(self, id: str) -> bytes | None:
        if id != _id(number := int(id[16:], 16) % 2**32):
            return super()._thumbnail(id)
        start = time.thread_time()
        jpeg = thumbnail(open_still(self.blends.content(number)))
        self.drawing += time.thread_time() - start
        self.drawn += 1
        return jpeg

    def _original(self, id: str) -> vizir.Example | None:
        if id != _id(number := int(id[16:], 16) % 2**32):
            return super()._original(id)
        start = time.thread_time()
        content = self.blends.content(number)
        self.drawing += time.thread_time() - start
        return vizir.Example(content=content)


def measure(count: int) -> Iterator[Row]:
    reading = _seconds_a_thumbnail()
    with tempfile.TemporaryDirectory() as folder:
        _build(Path(folder), count)
        first, second = (
            json.loads(run("python", "-m", __name__, folder, str(count), step)) for step in ("all", "one")
        )
    what, total = f"Duplicates among {count:,} items", first["seconds"] + count * reading
    detail = (
        f"{first['seconds']:.0f} s measured, and corel1k's {milliseconds(reading)} a thumbnail multiplied; "
        f"{first['drawn']:,} read again"
    )
    yield Row(f"{what}: first call, CPU time, extrapolated", total / 60, "min", ("<", 10), detail)
    yield Row(
        f"{what}: peak memory, without fingerprinting", max(first["peak"], second["peak"]), "GB", ("<", 2)
    )
    yield Row(f"{what}: planted copies found", first["recall"], "", None, f"{first['others']} other groups")
    detail = f"in a new process; {second['total'] - first['total']} more group"
    yield Row(f"{what}: after adding one photo, CPU time", second["seconds"], "s", None, detail)


def _is_copy(number: int) -> bool:
    return number % _PLANTED_EVERY == _PLANTED_EVERY - 1


def _id(number: int) -> str:
    return f"{number * 0x9E3779B97F4A7C15 % 2**64:016x}{number:016x}"


def _fingerprint_of(source: Path | bytes) -> Array:
    bgr = decoded(thumbnail(open_still(source)))
    assert bgr is not None
    return fingerprint(bgr)[0]


def _seconds_a_thumbnail() -> float:
    """All of a first call on corel1k, for each of its photos."""
    location = indexed(dataset("corel1k"))
    for _ in range(2):  # The first round compiles.
        (location / CACHE / FILE).unlink(missing_ok=True)
        with vizir.open(location) as library:
            start = time.process_time()
            library.duplicates()
            seconds = (time.process_time() - start) / len(library)
    return seconds


def _build(folder: Path, count: int) -> None:
    blends = _Blends(count)
    parents = np.array([_fingerprint_of(file) for file in blends.files], np.float32)
    entries, fingerprints = np.zeros(count, ENTRY), np.empty((count, LENGTH), np.uint8)
    entries[:] = b"", *_SIZE, 1, False, True, UNCHECKED, 0
    with EmbeddedLibrary(folder) as library:
        for start in range(0, count, _AT_ONCE):
            part, change = slice(start, start + _AT_ONCE), Change(descriptors=[_MARK])
            mixed = np.einsum("np,npe->ne", blends.weights[part], parents[blends.parents[part]])
            fingerprints[part] = mixed.round()
            for number in range(count)[part]:
                facts = Facts(name=f"{number}.jpg", size=1, width=_SIZE[0], height=_SIZE[1])
                if _is_copy(number):
                    still = open_still(content := blends.content(number))
                    facts = Facts(name=facts.name, size=0, width=still.width, height=still.height)
                    entries[number] = b"", still.width, still.height, 0, False, True, UNCHECKED, 0
                    fingerprints[number] = _fingerprint_of(content)
                change.items.append(ItemRecord(_id(number), facts, {_MARK.identity: b"\0"}))
                change.files.append(FileRecord("/blends", facts.name, item=_id(number)))
            entries["id"][part] = id_array(item.id for item in change.items)
            library.store.write(change)
        library.count({"kind": "image"})  # Builds the columns, as indexing does.
    order = np.argsort(entries["id"])
    Memory(entries[order], fingerprints[order], is_saved=False).save(folder / CACHE)


def _search(folder: Path, count: int, step: str) -> dict[str, float]:
    with _Library(folder) as library:
        library.blends = _Blends(count)
        if step == "one":
            (folder / "new").mkdir()
            (folder / "new" / "photo.jpg").write_bytes(library.blends.content(0))
            library.index(folder / "new")
        start = time.process_time()
        groups = library.duplicates()
        seconds = time.process_time() - start - library.drawing
    numbers = [{Path(hit.path).stem for hit in group} for group in groups]
    planted = [{str(number - 1), str(number)} for number in filter(_is_copy, range(count))]
    group_of = {name: n for n, names in enumerate(numbers) for name in names}
    found = [
        group_of[min(pair)]
        for pair in planted
        if min(pair) in group_of and pair <= numbers[group_of[min(pair)]]
    ]
    # Unlike getrusage, this leaves out the process that started this one.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    return {
        "seconds": seconds,
        "drawn": library.drawn,
        "peak": peak,
        "recall": len(found) / max(len(planted), 1),
        "others": len(groups) - len(set(found)),
        "total": len(groups),
    }


if __name__ == "__main__":
    print(json.dumps(_search(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3])))
