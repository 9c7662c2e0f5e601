"""The table of features: what each asks of a door, and the bare work that it cannot do without."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import methodcaller as call

from benchmarks.doors.clients import Door, Search
from benchmarks.doors.floor import Floor
from benchmarks.doors.stage import COLLECTION, IMPORTED, Stage

_TOP, _PAGE, _BATCH, _SAMPLE = 20, 100, 20, 5
BY_ITEM, BY_FILE, PAGE = "Search by item", "Search by file", "A page of 100, and the count"


@dataclass(frozen=True)
class Feature:
    name: str
    use: Callable[[Door], object]  # Every door must give the same answer.
    limit: Callable[[], float]  # Seconds, for Python.
    before: Callable[[Door], object] | None = None  # Before each use, and not timed.
    is_heavy: bool = False  # It takes seconds on a large library, where it runs once.


def features(stage: Stage, floor: Floor) -> Iterator[Feature]:
    """In order: those that write come late, and video, which changes every search, comes last."""
    ids = stage.examples

    def searching(name: str, *searches: Search, more: Callable[[], float] = lambda: 0) -> Feature:
        examples = sum(len(search.like + search.unlike) or 1 for search in searches)
        hits = _TOP * len(searches)
        return Feature(
            name, call("search", *searches), lambda: examples * floor.columns + floor.records(hits) + more()
        )

    def forget(items: list[str], door: Door) -> None:
        if known := [item for item in items if stage.library.look_up(item)]:
            stage.library.remove(known)
        door.catch_up(ids[0])

    def write(door: Door) -> None:
        stage.library.tag(ids[0], f"written at {stage.library.revision()}")
        door.catch_up(ids[0])

    one, middle = ids[:1], stage.size // 2
    yield searching(BY_ITEM, Search(one))
    yield searching(BY_FILE, Search(file=stage.photo), more=partial(floor.describing, stage.photo))
    yield searching("Three examples", Search(ids[:3]))
    yield searching("Filtered to a hundredth", Search(one, collection=COLLECTION))
    yield searching("Logical, two bounds", Search(one, bounds=stage.bounds(_TOP)))
    yield searching("Feedback, 3 and 2 marks", Search(ids[:3], unlike=ids[3:5]))
    yield searching("Re-ranked", Search(one, rerank=True), more=floor.neighbours)
    yield searching(f"Batch of {_BATCH}", *(Search([id]) for id in ids[:_BATCH]))
    yield Feature(PAGE, call("page", middle, _PAGE), lambda: floor.records(_PAGE))
    yield Feature(
        "That page after a write",
        call("page", middle, _PAGE),
        lambda: floor.ids + floor.records(_PAGE),
        write,
    )
    yield Feature("Duplicates, again", call("duplicates"), lambda: floor.ids + floor.records(2))
    yield Feature(
        f"Evaluation, {_SAMPLE} queries",
        call("evaluate", _SAMPLE),
        lambda: floor.table("id, facts") + _SAMPLE * (floor.columns + floor.sorting),
        is_heavy=True,
    )
    exported = stage.folder / "export"
    yield Feature("Export", call("export", exported), partial(floor.exporting, exported), is_heavy=True)
    yield Feature(
        f"Import {len(IMPORTED):,} items",
        call("import_from", stage.export),
        partial(floor.importing, stage.export, len(IMPORTED)),
        partial(forget, IMPORTED),
    )
    new = sorted(stage.new_photos.iterdir())
    yield Feature(
        f"Index {len(new)} photos",
        call("index", stage.new_photos),
        lambda: floor.describing(*new),
        partial(forget, list(map(str, new))),
    )
    yield searching("Video search, by a shot", Search([stage.add_video()]))
