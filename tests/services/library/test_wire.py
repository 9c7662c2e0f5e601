import datetime as dt
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vizir.errors import InvalidArgumentError
from vizir.items import Hit, Hits, Item
from vizir.search.plan import Step
from vizir_services.library import wire
from vizir_services.rpc import paging
from vizir_services.v1 import library_pb2 as pb

names = st.binary(max_size=8).map(os.fsdecode)
words = st.lists(st.text(max_size=4), max_size=2).map(tuple)
sides = st.integers(0, 2**32 - 1)
numbers = st.floats(0, 1)
FIELDS = {
    "id": st.just("0" * 32),
    "path": names,
    "paths": st.lists(names, max_size=2).map(tuple),
    "missing": st.booleans(),
    "kind": st.sampled_from(["image", "video", "description"]),
    "time": st.none() | numbers,
    "video": st.none() | st.just("1" * 32),
    "start": st.none() | numbers,
    "end": st.none() | numbers,
    "date": st.none() | st.datetimes(dt.datetime.min),
    "size": st.integers(0, 2**63 - 1),
    "width": sides,
    "height": sides,
    "format": st.text(max_size=4),
    "frames": sides,
    "damaged": st.booleans(),
    "notes": st.lists(names, max_size=2).map(tuple),
    "tags": words,
    "collections": words,
}
shares = st.builds(dict, b=numbers, a=numbers).map(lambda found: dict(sorted(found.items(), reverse=True)))


def test_no_field_of_an_item_is_left_behind():
    assert set(FIELDS) == set(Item.__struct_fields__) == set(pb.Item.DESCRIPTOR.fields_by_name)


@pytest.mark.parametrize("may_pack", [False, True])
@given(st.lists(st.builds(Item, **FIELDS), max_size=4))
def test_items_survive_the_wire(may_pack, items):
    assert wire.items_from(wire.item_pages(items, may_pack)) == items


@pytest.mark.parametrize("path", ["short", pytest.param("long" * 2**18, id="long")])
def test_only_what_fits_a_page_is_packed(path):
    hits = Hits([Hit(id="0" * 32, path=path, distance=0.5, parts={}, outline=((0.5, 1.0),) * 4)] * 3)
    sent = [part for page in wire.hit_pages(hits, True) for part in paging.pages(page)]
    assert {bool(page.packed) for page in sent} == {path == "short"}
    assert wire.hits_from(sent) == [hits]


@pytest.mark.parametrize("may_pack", [False, True])
@given(
    st.lists(st.builds(Hit, **FIELDS, distance=numbers, parts=shares, coordinates=shares), max_size=4), names
)
def test_hits_survive_the_wire(may_pack, listed, note):
    hits = Hits(listed, [note], [Step("scan", 2, 1, 0.5)], "a < 1")
    [found] = wire.hits_from(wire.hit_pages(hits, may_pack))
    assert (found, vars(found)) == (hits, vars(hits))


@given(st.lists(st.integers(0, 6), max_size=8), st.integers(0, 3))
def test_pages_are_small_and_merge_into_the_whole(sizes, tags):
    whole = pb.LibraryStatus(items=3, folders=[bytes([size]) * size * 2**18 for size in sizes])
    whole.tags.extend(pb.LibraryStatus.Tally(name=str(tag) * 2**19) for tag in range(tags))
    merged = pb.LibraryStatus()
    for page in paging.pages(whole):
        assert page.ByteSize() <= paging.PAGE_BYTES
        merged.MergeFrom(page)
    assert merged == whole


def test_a_stream_is_not_read_past_the_limit_on_queries():
    stream = iter([pb.QueryBatch(queries=[{"examples": [{"item": "0" * 32}]}] * 1000)] * 20)
    with pytest.raises(InvalidArgumentError, match="at most 10,000 queries"):
        wire.queries_from(stream)
    assert len(list(stream)) == 9
