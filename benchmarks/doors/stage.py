"""A library to write to, and the files that the features use."""

import shutil
from pathlib import Path
from typing import Self

import numpy as np

import vizir
from benchmarks.support.datasets import corel_photos, dataset, index_all
from benchmarks.support.synthetic import blends, large_library, real_descriptions

COLLECTION = "some"
IMPORTED = [f"imported-{number}" for number in range(1000)]


class Stage:
    """A copy of the cached blends, with 100 photos and a copy of one of them."""

    def __init__(self, folder: Path, size: int) -> None:
        real, photos = real_descriptions()[1], corel_photos()
        self.folder, self.size = folder, size
        # Under this name, the mesh serves it too.
        self.location = shutil.copytree(large_library(blends, real, size), folder / "persistence")
        self.library = vizir.open(self.location)
        self.photo = min(dataset("ukbench-slice").glob("*/*.jpg"))
        self.new_photos = _copied(photos[1::100], folder / "new")
        index_all(self.library, held := _copied(photos[::10], folder / "photos"))
        index_all(self.library, _copied(photos[10:11], folder / "copies"))
        self.examples = [self.library.item(held / photo.name).id for photo in photos[::50]]  # In no blend.
        some = [f"item-{number}" for number in range(0, size, 100)]
        self.library.add_to_collection([*some, *self.examples[:1]], COLLECTION)
        self.export = folder / "more.vizir"
        with vizir.open(folder / "more") as more:
            more.add_descriptions(IMPORTED, blends(real, len(IMPORTED), np.random.default_rng(1)))
            more.export(self.export)

    def bounds(self, hits: int) -> dict[str, float]:
        """The box around the first example that holds so many hits."""
        names = ["color-layout", "edge-histogram"]
        found = self.library.search(self.examples[0], hits, descriptors=names, coordinates=True)
        return {name: round(max(hit.coordinates[name] for hit in found), 4) for name in names}

    def add_video(self) -> str:
        """Returns the id of a shot."""
        self.library.index(clip := dataset("clips") / "bikes.mp4")
        return self.library.shots(clip)[0].id

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.library.close()


def _copied(files: list[Path], folder: Path) -> Path:
    folder.mkdir()
    for file in files:
        shutil.copy(file, folder)
    return folder
