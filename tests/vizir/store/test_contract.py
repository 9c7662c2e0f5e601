"""What every store must do."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from vizir.columns.block import id_list
from vizir.errors import InvalidArgumentError, StoreError
from vizir.serial import to_json
from vizir.store.records import (
    Change,
    ContentTrouble,
    Document,
    Facts,
    FileRecord,
    ItemRecord,
    Label,
    Revision,
    StoredDescriptor,
    Trouble,
)

DESCRIPTORS = [StoredDescriptor(key, key[0], key[0], "uint8", 2) for key in ("a1", "a2", "b1")]
ODD = "caf\udce9\n.png"
X, Y, Z = "00" * 16, "ab" + "00" * 15, "ff" * 16


def item(id, payloads=None, **rows):
    return ItemRecord(id, Facts(name=ODD, date=-5, notes=("a note",)), rows, payloads)


def put(store, *items):
    store.write(Change(descriptors=DESCRIPTORS, items=list(items)))


def everything():
    return Change(
        descriptors=DESCRIPTORS,
        items=[item(X, {"a1": b"\0payload"}, a1=b"xx"), item(Y, a1=b"yy", b1=b"YY")],
        troubles=[ContentTrouble(Z, Trouble("failed", "decode", ODD))],
        labels=[Label("tag", "été", X)],
        files=[FileRecord(f"/{ODD}", ODD, 1, -(2**63), X, missing=True, replaces=Z)],
        documents=[Document("note", "mine", {"a.b": [ODD], "$c": 1.5})],
    )


def test_an_empty_store_and_an_empty_write(store):
    store.write(Change())
    assert (store.revision(), store.profile_counts(), store.roots()) == (Revision(), {}, [])
    assert store.items([X]) == store.facts([X]) == store.profiles([X]) == {}


def test_records_come_back_whole_after_reopening_writing_twice_and_dumping(open_store):
    change = everything()
    with open_store() as store, open_store("copy") as copy:
        store.write(change)
        store.write(change)
        for part in store.dump():
            copy.write(part)
    for name in ("store", "copy"):
        with open_store(name) as store:
            assert store.items([X, Y, Z], payloads=True) == {item.id: item for item in change.items}
            assert store.profile_counts() == {("a1",): 1, ("a1", "b1"): 1}
            assert store.files_of([X]) == store.irregular_files() == change.files
            assert store.troubles() == store.troubles([Z]) == change.troubles
            assert (store.labels_of([X, Y]), store.documents()) == (change.labels, change.documents)
            assert sorted(store.descriptors()) == ["a1", "a2", "b1"]


def test_new_rows_join_the_others_and_replace_older_versions(store):
    put(store, item(X, {"a1": b"old", "b1": b"kept"}, a1=b"11", b1=b"bb"))
    put(store, item(X, a2=b"22"))
    assert store.items([X], payloads=True) == {X: item(X, {"b1": b"kept"}, a2=b"22", b1=b"bb")}
    assert store.profile_counts() == {("a2", "b1"): 1}


@pytest.mark.parametrize(
    "bad",
    [
        Change(items=[item(Y, a1=b"yy"), item(Z, a1=b"too long")]),
        Change(items=[item(Y, a1=b"yy"), item(Z, unknown=b"zz")]),
        Change(descriptors=[StoredDescriptor("a1", "a", "a", "int16", 1)]),
    ],
)
def test_a_refused_write_changes_nothing(store, bad):
    put(store, item(X, a1=b"xx"))
    before = store.revision()
    with pytest.raises(InvalidArgumentError):
        store.write(bad)
    assert (store.revision(), store.profiles([X, Y, Z])) == (before, {X: ("a1",)})


def test_a_row_ends_the_trouble_of_its_stage_and_of_decoding(store):
    store.write(
        Change(troubles=[ContentTrouble(X, Trouble("failed", s, "")) for s in ("decode", "a1", "b1")])
    )
    put(store, item(X, a1=b"xx"))
    assert [record.trouble.stage for record in store.troubles()] == ["b1"]


def test_dropping(store):
    store.write(change := everything())
    store.write(
        Change(dropped_items=[X, X, Z], dropped_files=change.files, documents=[Document("note", "mine")])
    )
    assert store.roots() == store.troubles() == store.documents() == []
    assert (store.label_counts("tag"), store.profile_counts()) == ({}, {("a1", "b1"): 1})
    put(store, item(X, b1=b"xx"))
    assert store.items([X], payloads=True) == {X: item(X, b1=b"xx")}
    assert (store.label_counts("tag"), store.labelled("tag", "été")) == ({"été": 1}, [X])
    store.write(Change(dropped_labels=change.labels))
    assert store.labels_of([X]) == []


def test_a_folder_is_not_confused_with_its_namesakes(store):
    names = ["a/1", "a/b/\udcff", "a.b/2", "a0", "ab/3", "A/4", "%/5"]
    store.write(Change(files=[FileRecord("/r", name) for name in names] + [FileRecord("/s", "a/6")]))
    for place, expected in {"a": names[:2], "a0": ["a0"], "%": ["%/5"], "": names}.items():
        assert {file.relative for file in store.files_under("/r", place)} == set(expected)
        assert store.file_at("/r", place) == (FileRecord("/r", place) if place in names else None)


def test_deltas_page_through_the_latest_changes(store):
    put(store, item(X, a1=b"xx"), item(Y, a1=b"yy"))
    start = store.revision()
    put(store, item(Z, a1=b"zz"), item(X, a1=b"XX"))
    store.write(Change(dropped_items=[Y]))
    first = store.delta(start.number, 2)
    [block] = first.blocks
    assert (id_list(block.ids), block.columns["a1"].tobytes()) == ([X, Z], b"XXzz")
    rest = store.delta(first.last, 2)
    assert (id_list(first.superseded), id_list(rest.superseded), rest.blocks) == ([X], [Y], [])
    assert rest.last == store.revision().number
    assert store.went_through(start) and not store.went_through(Revision(start.number, "a fork"))


def test_a_delta_can_keep_to_some_shards(store):
    put(store, item(X, a1=b"xx"), item(Y, a1=b"yy"), item(Z, a1=b"zz"))
    start = store.revision().number
    for shards, expected in {b"\0": [X], b"\xff\xab": [Y, Z], b"\x01": [], b"": []}.items():
        delta = store.delta(0, 3, shards)
        assert ([id for block in delta.blocks for id in id_list(block.ids)], delta.last) == (expected, start)
    store.write(Change(dropped_items=[X, Z]))
    assert id_list(store.delta(start, 3, b"\xff").superseded) == [Z]


def test_details_and_listeners(store):
    heard = []
    store.listeners += (heard.append,)
    store.write(change := everything())
    assert store.details([X]) == ({X: change.items[0].facts}, change.files, change.labels)
    assert heard == [change]


@pytest.mark.parametrize("name", ["plain", ODD])
def test_what_a_search_reads_at_once(store, name):
    video, shot = ItemRecord(X, Facts("video", name, video=X), {}), ItemRecord(Y, Facts("video", video=X), {})
    files, labels = [FileRecord("/", name, item=X)], [Label("tag", "red", X)]
    store.write(Change(items=[video, shot], files=files, labels=labels))
    assert store.details_with_videos([Y, Z]) == ({X: video.facts, Y: shot.facts}, files, labels)
    assert store.revision_and_items([X, Z]) == (store.revision(), {X: video})
    assert store.revision_and_items([]) == (store.revision(), {})


@pytest.mark.parametrize("value", [1.5, float("inf"), 2**70, ODD, None])
def test_a_document_by_its_name(store, value):
    mine, others = (
        Document("note", "a", {"value": value}),
        [Document("note", "b", {}), Document("x", "a", {})],
    )
    store.write(Change(documents=[mine, *others]))
    assert (store.document("note", "a"), store.document("note", "c")) == (mine, None)
    store.write(Change(documents=[Document("note", "a")]))
    assert store.document("note", "a") is None


def test_changes_written_together_are_one_write_or_none(store):
    heard = []
    store.listeners += (heard.append,)
    changes = [Change(DESCRIPTORS, [item(X, a1=b"xx")]), Change(), Change(DESCRIPTORS, [item(X, b1=b"XX")])]
    store.write_together([Change()])
    with pytest.raises(InvalidArgumentError, match="does not fit"):
        store.write_together(iter([*changes, Change(items=[item(Y, a1=b"long")])]))
    assert (store.revision(), store.items([X])) == (Revision(), {})
    store.write_together(iter(changes))
    assert store.items([X]) == {X: item(X, a1=b"xx", b1=b"XX")}
    assert (store.profile_counts(), len(heard)) == ({("a1", "b1"): 1}, 1)


def test_paths_are_those_of_present_files_and_the_names_of_descriptions(store):
    names = {f"{n:032x}": f"{n}/{ODD}" + "long" * 300 for n in range(1, 5000)}
    named = [ItemRecord(id, Facts("description", name), {}) for id, name in names.items()]
    files = [FileRecord("/", ODD, item=X), FileRecord("/a", "b/c", item=X), FileRecord("/a", "unread")]
    files.append(FileRecord("/a", "lost", item=Y, missing=True))
    store.write(Change(items=[item(X), item(Y), *named], files=files))
    store.write(Change(dropped_items=[names.popitem()[0]]))
    found = [pair for ids, paths in store.paths() for pair in zip(id_list(ids), paths, strict=True)]
    assert sorted(found) == sorted([(X, f"/{ODD}"), (X, "/a/b/c"), *names.items()])


def test_changes_and_answers_can_be_larger_than_any_message(store):
    wide = StoredDescriptor("w", "w", "w", "float32", 2**14)
    items = [item(f"{n:032x}", {"w": bytes([n]) * 2**17}, w=bytes([n]) * 2**16) for n in range(100)]
    store.write(Change(descriptors=[wide], items=items))
    assert store.items([each.id for each in items], payloads=True) == {each.id: each for each in items}
    [block] = store.delta(0, 1000).blocks
    assert block.columns["w"].tobytes() == b"".join(each.rows["w"] for each in items)


def test_threads_and_handles_write_at_once_and_lookups_take_any_number_of_ids(store, open_store):
    ids = [f"{number:032x}" for number in range(2400)]
    with open_store() as other, ThreadPoolExecutor(4) as threads:
        writes = [
            threads.submit(put, handle, *(item(id, a1=b"..") for id in ids[start::8]))
            for start, handle in enumerate([store, other] * 4)
        ]
        assert [write.exception() for write in writes] == [None] * 8
    assert (sorted(store.facts(ids)), store.profile_counts()) == (ids, {("a1",): 2400})


def test_a_dump_is_one_snapshot(store):
    store.write(change := everything())
    parts = store.dump()
    next(parts)
    store.write(Change(dropped_items=[X], dropped_files=change.files))
    rest = list(parts)
    assert (sum(len(part.items) for part in rest), sum(len(part.files) for part in rest)) == (2, 1)


def test_parts_of_a_dump_stay_small_when_payloads_are_large(store):
    put(store, *(item(f"{number:032x}", {"a1": bytes(2**16)}, a1=b"..") for number in range(100)))
    assert max(len(to_json(part)) for part in store.dump()) < 2**21


def test_a_closed_store_says_so(store):
    store.close()
    with pytest.raises(StoreError, match="closed"):
        store.revision()
