"""Writes a sample of what this version stores: `python -m tests.stored.writing /photos FOLDER [--assessed]`.

Add a sample when a format changes or a new thing is stored. Never write an old one again: it stands for
the libraries that users have.
"""

import gzip
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import msgspec
from bson import json_util
from pymongo import MongoClient

import vizir
from tests.support.clips import write_cuts
from tests.support.pictures import draw
from tests.support.servers import mongod
from vizir.library.restoring import restore
from vizir.library.transfer import read_export
from vizir.thumbnails import ThumbnailFolder
from vizir_services.persistence.mongo import MongoStore


def fill(library, root):
    """Returns the options of some searches."""
    for seed in range(8):
        draw(root / ("sea", "land")[seed % 2] / f"{seed}.png", seed)
    draw(root / "sea" / "copy of 0 é.png", 0)
    (root / "land" / "empty.jpg").touch()
    write_cuts(root / "sea" / "clip.mp4", (1, 2))
    library.index(root, workers=1)
    (root / "land" / "7.png").unlink()
    library.index(root, workers=1)
    library.tag([root / "sea" / "0.png", root / "sea" / "clip.mp4"], "summer")
    library.add_to_collection(root / "land", "fields")
    library.save_scheme("mine", {"color-layout": 2, "edge-histogram": 1}, {"edge-histogram": "euclidean"})
    library.calibrate()
    library.evaluate("mine")
    return [
        {},
        {"descriptors": "mine"},
        {"descriptors": "edge-histogram", "measure": "mahalanobis"},
        {"where": {"tag": "summer"}},
        {"where": {"collection": "fields"}},
    ]


def fill_assessed(library, root):
    from PIL import Image

    from tests.support.scenes import scene, view_of
    from tests.support.study import DESCRIPTORS, answer

    for seed in range(64):
        draw(root / f"class-{seed % 8}" / f"{seed}.png", seed, (24, 16))
    library.index(root, DESCRIPTORS, workers=1)
    library.analyze()
    library.advise(k=5)
    library.tune(folds=2)
    library.plan_study(DESCRIPTORS)
    trial = library.next_trial("first")
    library.hand_in(trial, answer(trial))
    library.next_trial("first")
    library.save_scheme("scaled", DESCRIPTORS, scales={"color-layout": 4})
    (root / "scenes").mkdir()
    small = scene(0, (160, 120))
    for name, rgb in {"0": small, "1": scene(1, (160, 120)), "view": view_of(small, size=(240, 180))}.items():
        Image.fromarray(rgb).save(root / "scenes" / f"{name}.png")
    library.index(root / "scenes", [*DESCRIPTORS, "object"], workers=1)
    return [{"descriptors": "scaled"}, {"descriptors": "object", "rerank": True}]


def answers(library, like, searches, assessed):
    """What a user sees of a library, as plain values."""
    found = {
        "items": library.items(),
        "shots": library.items({"level": "shot"}),
        "problems": library.problems(),
        "schemes": {name: s for name, s in library.schemes().items() if name in ("mine", "scaled")},
        "evaluations": library.evaluations(),
        "hits": [list(library.search(like, 5, **options)) for options in searches],
    }
    if assessed:
        kinds = vizir.Analysis, vizir.Advice, vizir.Tuning
        found |= {"assessments": [library.assessments(kind) for kind in kinds]}
        found |= {"judgements": library.judgements()}
    return msgspec.json.decode(msgspec.json.encode(found))


def mongo_dump(export, scratch):
    with mongod(scratch) as server:
        with closing(MongoStore(server.url)) as store:
            restore(store, ThumbnailFolder(scratch), read_export(export, export.name))
        with MongoClient(server.url) as client:
            database = client.get_default_database("vizir")
            dump = {name: list(database[name].find()) for name in database.list_collection_names()}
    return json_util.dumps(dump, json_options=json_util.CANONICAL_JSON_OPTIONS).encode()


def write(root, sample, assessed, scratch):
    root.mkdir()
    sample.mkdir()
    with vizir.open(scratch / "library") as library:
        searches = (fill_assessed if assessed else fill)(library, root)
        like = library.item(root / ("scenes" if assessed else "sea") / "0.png").id
        asked = {"like": like, "searches": searches, "assessed": assessed}
        recorded = msgspec.json.encode({"asked": asked, "answers": answers(library, **asked)})
        library.export(sample / "export.vizir")
    with closing(sqlite3.connect(database := scratch / "library" / "library.sqlite")) as connection:
        connection.execute("VACUUM")
    (sample / "library.sqlite.gz").write_bytes(gzip.compress(database.read_bytes()))
    (sample / "answers.json.gz").write_bytes(gzip.compress(recorded))
    (sample / "mongodb.json.gz").write_bytes(gzip.compress(mongo_dump(sample / "export.vizir", scratch)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(sys.argv[1]), Path(sys.argv[2]), "--assessed" in sys.argv, Path(scratch))
