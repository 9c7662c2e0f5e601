import vizir

USED = ["color-layout", "edge-histogram"]


def test_xml_goes_in_and_out_through_every_door(fresh_pair, photos, tmp_path):
    with vizir.open(tmp_path / "source") as source, fresh_pair() as pair:
        source.index(photos, USED, workers=1)
        source.export_xml(tmp_path / "first")
        report = pair.door.import_xml(tmp_path / "first")
        assert (report.items, report.files, report.problems) == (12, 12, [])
        query = str(photos / "03.png")
        expected, found = (library.search(query, descriptors=USED) for library in (source, pair.door))
        assert [(hit.path, hit.distance) for hit in found] == [(hit.path, hit.distance) for hit in expected]
        assert {hit.kind for hit in found} == {"description"}
        assert pair.door.export_xml(tmp_path / "second").items == 12
    for folder, is_marked in (("first", False), ("second", True)):
        marks = {b'computed="elsewhere"' in file.read_bytes() for file in (tmp_path / folder).iterdir()}
        assert marks == {is_marked}
