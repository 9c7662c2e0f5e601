"""How a video lies in a store: one record for the file, one for each shot, and one for each key frame.

The ids of a video's parts begin like its own, and end with the shot's number and the key frame's. So they
sort in order of time, lie in one shard, and can be filtered and folded without a lookup. Each record also has
a row of one byte that marks its level, which gives every level its own blocks and its own count.
"""

from collections.abc import Container, Iterable, Sequence

from vizir.store.interface import Profile, Store
from vizir.store.records import LEVELS, ItemRecord, Level, StoredDescriptor

VIDEO_DIGITS, SHOT_DIGITS = 22, 27  # Of an id: those that the records of a video, and of a shot, share.
MOST_PARTS = 16**5 - 1
MARKS: dict[Level, str] = {level: f"vizir-{level}" for level in LEVELS}
_PART_MARKS = {MARKS["shot"], MARKS["key-frame"]}
MARK_DESCRIPTORS = [StoredDescriptor(mark, mark, mark, "uint8", 1) for mark in MARKS.values()]


def part_id(video: str, shot: int, key_frame: int = 0) -> str:
    """Both are numbered from 1. Key frame 0 is the shot itself."""
    return f"{video[:VIDEO_DIGITS]}{shot:05x}{key_frame:05x}"


def shot_id(part: str) -> str:
    return part[:SHOT_DIGITS].ljust(len(part), "0")


def marked(rows: dict[str, bytes], level: Level) -> dict[str, bytes]:
    return rows | {MARKS[level]: b"\1"}


def level_of(identities: Container[str]) -> Level | None:
    """From the keys of a record's rows or a block's columns. `None` is not video."""
    return next((level for level, mark in MARKS.items() if mark in identities), None)


def is_part(identities: Container[str]) -> bool:
    return level_of(identities) in ("shot", "key-frame")


def count_whole(items: Iterable[ItemRecord]) -> int:
    return sum(_PART_MARKS.isdisjoint(item.rows) for item in items)


def whole_counts(store: Store) -> dict[Profile, int]:
    """`profile_counts`, with each video counted once."""
    return {profile: items for profile, items in store.profile_counts().items() if not is_part(profile)}


def parts_of(store: Store, ids: Sequence[str]) -> list[str]:
    """The shots and key frames of those `ids` that are videos."""
    videos = {id: facts.parts for id, facts in store.facts(ids).items() if facts.video == id}
    shots = {part_id(id, n): n for id, count in videos.items() for n in range(1, count + 1)}
    found = store.facts(list(shots)) if shots else {}
    return [part_id(id, shots[id], n) for id, facts in found.items() for n in range(facts.parts + 1)]


def wholes_of(store: Store, ids: Sequence[str]) -> list[str]:
    """The ids, each once, with the video's in place of a shot's or a key frame's."""
    videos = {id: facts.video for id, facts in store.facts(ids).items()}
    return list(dict.fromkeys(videos.get(id) or id for id in ids))
