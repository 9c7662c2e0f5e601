import numpy as np
import pytest
from PIL import Image

import vizir
from tests.support.pictures import draw, pixels


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    for seed in range(8):
        draw(folder / "photos" / f"{seed}.png", seed)
    draw(folder / "photos" / "large.jpg", 8, (1700, 1100))
    with vizir.open(folder / "library") as library:
        library.index(folder / "photos", ["default", "test-text"])
        yield library, folder / "photos"


def test_every_form_of_an_example_gives_the_same_hits(indexed):
    library, photos = indexed
    expected = library.search(photos / "3.png")
    described = [vizir.describe(photos / "3.png", name) for name in expected[0].parts]
    forms = [str(photos / "3.png"), (photos / "3.png").read_bytes(), pixels(3), Image.fromarray(pixels(3))]

    assert (expected[0].path, expected[0].distance) == (str(photos / "3.png"), 0)
    for form in [*forms, expected[0], expected[0].id, [expected[0]], described]:
        assert library.search(form) == expected


def test_each_item_is_its_own_first_hit_by_every_descriptor(indexed):
    library, _ = indexed
    for item in library.items():
        for name in library.descriptions(item):
            first = library.search(item, 1, descriptors=name)[0]
            assert (first.id, first.distance) == (item.id, 0)


def test_a_query_sees_a_large_picture_as_indexing_did(indexed):
    library, photos = indexed
    same_pixels = (photos / "large.jpg").read_bytes() + b"\0"

    assert library.search(same_pixels, 1)[0].distance == 0


def test_a_cropped_example_is_that_part_alone(indexed):
    library, _ = indexed
    pair = np.hstack([pixels(1), pixels(2)])

    assert library.search(pair, crop=(96, 0, 192, 64)) == library.search(pixels(2))
    assert library.search(library.search(pixels(2))[0], crop=(0, 0, 40, 30)) == library.search(
        pixels(2)[:30, :40]
    )


def test_words_use_the_descriptors_that_understand_them(indexed):
    library, _ = indexed
    reddest = min(
        library.items(), key=lambda i: abs(library.descriptions(i)["test-text"].values - [1, 0, 0]).sum()
    )

    assert library.search(text="red", descriptors="test-text")[0].id == reddest.id
    assert library.search(text="red")[0].id == reddest.id


def test_an_item_gets_a_lacking_descriptor_from_its_file(library, photos):
    library.index(photos / "00.png", "test-mean")
    library.index(photos / "01.png", "color-layout")
    item = library.item(photos / "00.png")

    assert library.search(item, descriptors="color-layout") == library.search(
        pixels(0), descriptors="color-layout"
    )
    (photos / "00.png").unlink()
    assert library.search(photos / "00.png", descriptors="test-mean")[0].id == item.id
    with pytest.raises(vizir.InvalidArgumentError, match="color-layout was left out"):
        library.search(item, descriptors="color-layout")


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"like": "absent.jpg"}, vizir.NotFoundError, "absent.jpg: no such file"),
        ({"like": b"words"}, vizir.MediaError, "not a picture"),
        ({"like": []}, vizir.InvalidArgumentError, "1 to 1000 examples"),
        ({"like": 7}, vizir.InvalidArgumentError, "not int"),
        ({"like": np.zeros(5)}, vizir.InvalidArgumentError, "shape"),
        ({"k": -1}, vizir.InvalidArgumentError, "k is a whole number"),
        ({"offset": 1.5}, vizir.InvalidArgumentError, "offset is a whole number"),
        ({"max_distance": float("nan")}, vizir.InvalidArgumentError, "max_distance"),
        ({"crop": (0, 0, 999, 9)}, vizir.InvalidArgumentError, "outside the picture"),
        ({"descriptors": "colour-layout"}, vizir.InvalidArgumentError, "Did you mean 'color-layout'"),
        ({"descriptors": {"color": -1}}, vizir.InvalidArgumentError, "weights from 0 up"),
        ({"descriptors": "color-structure(bins=32)"}, vizir.InvalidArgumentError, "Index with it first"),
        ({"measure": "city-blok"}, vizir.InvalidArgumentError, "Did you mean 'city-block'"),
        ({"measure": {"test-mean": "city-block"}}, vizir.InvalidArgumentError, "not among the descriptors"),
        ({"descriptor": "color"}, vizir.InvalidArgumentError, "Did you mean 'descriptors'"),
    ],
)
def test_bad_arguments_are_named(indexed, arguments, error, message):
    with pytest.raises(error, match=message):
        indexed[0].search(**{"like": pixels(0), **arguments})


def test_a_buffer_is_one_example_and_an_open_file_is_refused(library, photos):
    content = (photos / "00.png").read_bytes()
    assert library.query(bytearray(content)) == library.query(memoryview(content)) == library.query(content)
    with (photos / "00.png").open("rb") as file, pytest.raises(vizir.VizirError, match="not BufferedReader"):
        library.search(file)


def test_slips_in_an_example_are_named(library, photos):
    with pytest.raises(vizir.InvalidArgumentError, match="path is empty"):
        library.search("")
    with pytest.raises(vizir.InvalidArgumentError, match="to 1e9"):
        library.example(photos / "00.png", weight=1e10)
    with pytest.raises(vizir.InvalidArgumentError, match="takes a query"):
        library.to_expression("00.png")
