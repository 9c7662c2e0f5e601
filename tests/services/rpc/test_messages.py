import os

import pytest
from msgspec import Struct

import vizir
from vizir.search.where import where_from
from vizir_services.rpc.messages import from_message, to_message
from vizir_services.v1 import common_pb2


@pytest.mark.parametrize(
    ("value", "message_type"),
    [
        (vizir.Where(), common_pb2.Where),
        (
            where_from({"folder": os.fsdecode(b"/\xff"), "kind": "image", "size": "0..", "missing": False}),
            common_pb2.Where,
        ),
        (vizir.Problem(os.fsdecode(b"a\xff"), "not-applicable", "", ""), common_pb2.Problem),
    ],
)
def test_values_survive_the_wire(value, message_type):
    sent = to_message(value, message_type).SerializeToString()

    assert from_message(message_type.FromString(sent), type(value)) == value


def test_an_unknown_enum_value_is_refused():
    with pytest.raises(vizir.InvalidArgumentError, match="kind"):
        from_message(common_pb2.Where(kind=[99]), vizir.Where)


def test_a_field_that_only_one_side_has_is_an_error():
    class Ids(Struct):
        ids: list[str]
        more: int = 0

    with pytest.raises(TypeError, match="more"):
        from_message(common_pb2.Ids(), Ids)
