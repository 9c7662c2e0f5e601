import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

import vizir
from tests.support.pictures import draw
from vizir.plugin import Picture, find_descriptor
from vizir.xml import LARGEST_XML

REFERENCE = {
    "color-layout": "photo_coffee_384x256",
    "color-structure(bins=32)": "photo_coffee_384x256",
    "scalable-color": "photo_coffee_384x256",
    "dominant-color": "photo_coffee_384x256",
    "edge-histogram": "photo_coffee_384x256",
    "homogeneous-texture": "photo_coffee_384x256",
    "texture-browsing": "grey_brick_256x256",
    "region-shape": "shape_star_221x217",
    "contour-shape": "shape_star_221x217",
}
SPELLINGS = [
    *REFERENCE,
    "color-layout(y_coefficients=64, chroma_coefficients=10)",
    "color-structure(bins=256)",
    "scalable-color(coefficients=16, bitplanes_discarded=8)",
    "dominant-color(variance=false, spatial_coherency=false)",
    "dominant-color(max_colors=3)",
    "edge-histogram(edge_threshold=40)",
    "homogeneous-texture(layer=base)",
    "texture-browsing(layer=base)",
    "group-of-frames-color",
    "group-of-frames-color(aggregation=intersection, coefficients=32, bitplanes_discarded=2)",
]
EDGES = f'<Descriptor xsi:type="EdgeHistogramType">\n<BinCounts>{"3 " * 80}</BinCounts></Descriptor>'
COLOR = "<Value><Percentage>1</Percentage><Index>1 2 3</Index></Value>"
COLORS = '<Descriptor xsi:type="DominantColorType"><SpatialCoherency>0</SpatialCoherency>{}</Descriptor>'


def document(body):
    spaces = 'xmlns="urn:mpeg:mpeg7:schema:2001" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
    return f"<Mpeg7 {spaces}><DescriptionUnit>\n{body}</DescriptionUnit></Mpeg7>"


def outline(element):
    children = [outline(child) for child in element]
    # The order of dominant colours carries no meaning.
    if any(child[0].endswith("}Value") for child in children):
        children.sort()
    return element.tag, sorted(element.attrib.items()), (element.text or "").split(), children


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    for seed in (1, 2):
        draw(folder / f"{seed}.png", seed)
    return sorted(folder.iterdir())


@pytest.mark.parametrize("spelling", REFERENCE)
def test_the_reference_files_load_and_equal_ours(shared_data, spelling):
    folder = shared_data / "mpeg7-reference"
    file = folder / "xml" / f"{spelling.partition('(')[0].replace('-', '_')}.xml"
    with Image.open(folder / "images" / f"{REFERENCE[spelling]}.png") as image:
        pixels = np.array(image.convert("RGB"))
    if spelling == "homogeneous-texture":
        pixels = pixels[:128, :128].copy()  # The reference reads only this corner.
    ours = vizir.describe(Picture(pixels).grey >= 128 if "shape" in spelling else pixels, spelling)
    (theirs,) = vizir.from_xml(file)
    assert theirs.descriptor == ours.descriptor
    assert vizir.distance(ours, theirs) == 0
    for written in (ours, theirs):
        assert outline(etree.fromstring(vizir.to_xml(written))) == outline(etree.parse(file).getroot())


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_round_trip_keeps_parameters_and_distances(pictures, spelling):
    before = [vizir.describe(picture, spelling) for picture in pictures]
    after = vizir.from_xml(vizir.to_xml(before))
    assert [d.descriptor for d in after] == [d.descriptor for d in before]
    assert vizir.distance(*after) == vizir.distance(*before)
    assert vizir.to_xml(after) == vizir.to_xml(before)


def test_a_contour_without_peaks_has_no_prototype():
    disc = vizir.describe(np.hypot(*np.ogrid[-50:51, -50:51]) < 45, "contour-shape")
    content = vizir.to_xml(disc)
    assert b"Prototype" not in content
    assert vizir.from_xml(content)[0].values.tolist() == disc.values.tolist()


@pytest.mark.parametrize(
    "content",
    [
        document(EDGES).replace("\n", "\r\n").encode("utf-8-sig"),
        document(EDGES).replace("3 3", "3<!-- é -->\t+03<?note?>").encode("utf-16"),
        f"<?xml version='1.0' encoding='ISO-8859-1'?><!--é-->{document(EDGES)}".encode("latin-1"),
        re.sub("(</?)", r"\1m:", document(EDGES)).replace("xmlns=", "xmlns:m=").replace("xsi", "i").encode(),
        document(f"<Image>{EDGES.replace('Descriptor', 'VisualDescriptor')}</Image>").encode(),
    ],
)
def test_variants_read_the_same(content):
    (found,) = vizir.from_xml(content)
    assert found.values.tolist() == [3] * 80


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "line 1: not well-formed"),
        ("<Mpeg7/>", "the root must be Mpeg7 in the namespace"),
        (document(""), "holds no Descriptor"),
        (document(EDGES.replace("3 ", "", 1)), "line 3: BinCounts holds 79 numbers, not 80"),
        (document(EDGES.replace("3 ", "8 ", 1)), "line 3: .* from 0 to 7, not '8'"),
        (document(EDGES.replace("3 ", "٣ ", 1)), "whole numbers"),
        (document(EDGES.replace("Edge", "Odd")), "line 2: the xsi:type 'OddHistogramType'"),
        (document(EDGES.replace("\n", "<?vizir descriptor='color-layout'?>")), "not values of color-layout"),
        (document(COLORS.format("")), "lacks Value"),
        (document(COLORS.format(COLOR * 9)), "Value is not expected"),
        (document('<Descriptor xsi:type="ColorStructureType"/>'), "colorQuant must be one of 1, 2, 3, 4"),
        ('<!DOCTYPE Mpeg7 [<!ENTITY e "3">]>' + document(EDGES.replace("3", "&e;")), "entities"),
        ('<!DOCTYPE Mpeg7 [<!ENTITY e "Edge">]>' + document(EDGES.replace("Edge", "&e;")), "entities"),
    ],
)
def test_a_bad_document_is_refused_with_its_reason(text, reason):
    with pytest.raises(vizir.InvalidArgumentError, match=reason):
        vizir.from_xml(text.encode())


def test_the_size_is_limited():
    with pytest.raises(vizir.InvalidArgumentError, match="at most 16 MiB"):
        vizir.from_xml(document(EDGES).encode().ljust(LARGEST_XML + 1))


def test_other_descriptors_have_no_form(pictures):
    name = next(p.name for p in vizir.plugins() if p.name.startswith("test-") and not p.error)
    descriptor = find_descriptor(name)
    with pytest.raises(vizir.InvalidArgumentError, match="no form for test-"):
        vizir.to_xml(vizir.Description(descriptor, np.zeros(descriptor.length)))


@pytest.fixture(scope="module")
def whole(pictures):
    return vizir.to_xml(vizir.describe(pictures[0], spelling) for spelling in SPELLINGS)


@given(st.lists(st.tuples(st.floats(0, 0.999), st.sampled_from([b"", b"9", b"-", b" ", b"x"])), max_size=2))
def test_a_changed_document_is_refused_or_gives_valid_rows(whole, changes):
    content = bytearray(whole)
    for share, replacement in changes:
        content[(at := int(share * len(content))) : at + 1] = replacement
    try:
        found = vizir.from_xml(content)
    except vizir.InvalidArgumentError as error:
        assert str(error).startswith("line ")
        return
    for description in found:
        low, high = description.descriptor.value_range
        assert description.values.shape == (description.descriptor.length,)
        assert low <= description.values.min() and description.values.max() <= high
