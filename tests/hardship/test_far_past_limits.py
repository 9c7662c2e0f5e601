import numpy as np
import pytest

import vizir
from tests.support import command
from tests.support.rows import random_columns
from vizir.evaluation.truth.reading import truth_in
from vizir_gateway.http.keys import filters

HUGE = 10**400  # No float holds it.


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda library: library.search("a", descriptors={"color-layout": HUGE}), "weights from 0"),
        (lambda library: library.search("a", max_distance=HUGE), "max_distance"),
        (lambda library: library.save_scheme("s", "color-layout", scales={"color-layout": HUGE}), "A scale"),
        (lambda library: library.count({"size": HUGE}), "Cannot read the size"),
        (lambda library: library.search("x" * 4097), "at most 4,096"),
        (lambda _: filters({"tag": ["a"] * 10_001}), "at most 10,000"),
        (lambda library: library.count({"folder": "x/" * 2049}), "at most 4,096"),
        (lambda library: library.index(".", exclude="[" * 1001), "at most 1,000"),
        (lambda _: truth_in(b"a," * 50_001, "wide.csv"), "over 100,000 characters"),
        (lambda _: truth_in(b"a.jpg,b" + b"\n" * 3_000_000, "empty.csv"), "too large"),
    ],
)
def test_it_is_refused(library, call, message):
    library.add_descriptions(["a"], random_columns(["color-layout"], 1))
    with pytest.raises(vizir.InvalidArgumentError, match=message):
        call(library)


def test_a_small_float_is_compared_without_overflow(library):
    library.add_descriptions(["a"], random_columns(["color-layout"], 1))
    assert library.search("a", descriptors={"color-layout": np.float32(1)}, max_distance=np.float16(1))


def test_an_endless_query_file_is_refused(library):
    assert "at most" in command.vizir("search", "--query", "/dev/zero", "-l", library.location, code=1).stderr


def test_the_empty_rows_of_a_whole_spreadsheet_are_passed_over():
    assert len(truth_in(b"file,label\na.jpg,b\n" + b",\n" * (2**20 - 2), "sheet.csv").labels) == 1
