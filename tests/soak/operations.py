"""The calls of one client. It keeps to its own folder, so the answers do not depend on the other clients."""

import random
import shutil

from PIL import Image

from tests.support.clips import write_cuts
from tests.support.pictures import draw

TAGS = ("red", "green", "blue")
DESCRIPTORS = ("color-layout", "edge-histogram", "scalable-color", "color-structure")
SHARES = {
    "index_pictures": 10,
    "index_clip": 2,
    "index_again": 3,
    "search": 20,
    "search_by_file": 8,
    "search_everything": 6,
    "feedback": 10,
    "browse": 6,
    "read": 5,
    "label": 12,
    "remove": 6,
    "scheme": 5,
    "duplicates": 4,
    "evaluate": 2,
}
_SEEDS = 2**48  # So many that two clients never draw the same picture.


class Operations:
    """Each method prepares one call, a function of a library. `reference` says what there is to work on."""

    def __init__(self, folder, seed, reference):
        self._folder, self._reference = folder, reference
        self._random = random.Random(f"{seed} {folder.name}")
        self._own = {"folder": folder}
        self._batches = []

    def next(self):
        """The name of an operation, and its call."""
        [name] = self._random.choices(list(SHARES), list(SHARES.values()))
        if self._reference.count(self._own) < 8:
            name = "index_pictures"
        return name, getattr(self, name)()

    def index_pictures(self):
        batch, count = self._new_batch(), self._random.randint(2, 12)
        first, *_ = [draw(batch / f"{n}.png", self._seed()) for n in range(count)]
        if self._random.random() < 0.3:
            shutil.copy(first, batch / "same.png")
        if self._random.random() < 0.3:
            with Image.open(first) as picture:
                picture.save(batch / "recompressed.jpg", quality=90)
        if self._random.random() < 0.1:
            (batch / "broken.jpg").write_bytes(b"\xff\xd8\xff" + self._random.randbytes(100))
        return self._index(batch)

    def index_clip(self):
        batch = self._new_batch()
        write_cuts(batch / "clip.mp4", [self._seed(), self._seed()], frames=20)
        return self._index(batch)

    def index_again(self):
        return self._index(self._random.choice(self._batches))

    def search(self):
        [example] = self._ids(1)
        where = self._own | self._random.choice([{}, {}, {"tag": self._random.choice(TAGS)}])
        scheme = self._random.choice([None, *self._schemes()])
        return lambda library: list(library.search(example, descriptors=scheme, where=where))

    def search_by_file(self):
        example = draw(self._folder.with_suffix(".png"), self._seed())
        return lambda library: list(library.search(example, where=self._own))

    def search_everything(self):
        [example], own = self._ids(1), set(self._reference.ids_where(self._own | {"kind": "image"}))

        def own_ranking(library):
            ids, distances = library.rank(library.query(example, k=None))
            return [each for each in zip(ids, distances.tolist(), strict=True) if each[0] in own]

        return own_ranking

    def feedback(self):
        ids, model = self._ids(5), self._random.choice(["svm", "rocchio", "merge"])
        return lambda library: list(library.search(ids[:3], unlike=ids[3:], model=model, where=self._own))

    def browse(self):
        where = self._own | {"tag": self._random.choice(TAGS)}
        return lambda library: (library.count(self._own), library.items(where, limit=50))

    def read(self):
        [id] = self._ids(1)
        return lambda library: (library.descriptions(id), b"".join(library.read_original(id)))

    def label(self):
        ids, name = self._ids(self._random.randint(1, 6)), self._random.choice(TAGS)
        method = self._random.choice(["tag", "tag", "untag", "add_to_collection", "remove_from_collection"])
        return lambda library: getattr(library, method)(ids, name)

    def remove(self):
        [id] = self._ids(1)
        target = self._random.choice([id, self._reference.item(id).path])
        return lambda library: library.remove(target)

    def scheme(self):
        name = f"{self._folder.name}-{self._random.randrange(3)}"
        if name in self._schemes() and self._random.random() < 0.4:
            return lambda library: library.delete_scheme(name)
        weights = {each: self._random.randint(1, 4) for each in self._random.sample(DESCRIPTORS, 2)}
        return lambda library: library.save_scheme(name, weights)

    def duplicates(self):
        return lambda library: [list(group) for group in library.duplicates(self._own)]

    def evaluate(self):
        seed = self._random.randrange(1000)

        def scores(library):
            found = library.evaluate(where=self._own, sample=8, seed=seed)
            return found.items, found.answered, found.precision, found.recall, found.mean_average_precision

        return scores

    def _index(self, batch):
        def outcome(library):
            report = library.index(batch, workers=1)
            # What an interrupted try added counts as unchanged in the next.
            return report.total, report.done, report.cancelled, library.items({"folder": batch})

        return outcome

    def _new_batch(self):
        self._batches.append(batch := self._folder / str(len(self._batches)))
        batch.mkdir(parents=True)
        return batch

    def _seed(self):
        return self._random.randrange(_SEEDS)

    def _ids(self, count):
        return self._random.sample(self._reference.ids_where(self._own), count)

    def _schemes(self):
        return sorted(name for name in self._reference.schemes() if name.startswith(f"{self._folder.name}-"))
