import pytest

from tests.support.clips import write_cuts


def test_pictures_are_mapped(served):
    found = served.json("/api/maps/content?kind=image")

    assert (found["rows"], found["columns"], found["path"]) == (6, 8, "")
    assert sorted(cell["item"] for cell in found["cells"]) == served.library.ids_where()
    assert all(cell["cell"] == cell["row"] * 8 + cell["column"] for cell in found["cells"])
    assert served.json("/api/maps/content?tag=none")["cells"] == []


def test_a_video_is_browsed_through_both_trees(served):
    served.library.index(file := write_cuts(served.photos / "film.mp4"))
    try:
        id = served.library.item(file).id
        top = served.json(f"/api/maps/time/{id}")
        cell = next(cell for cell in top["cells"] if cell["has_children"])
        detail = served.json(f"/api/maps/time/{id}?path={cell['cell']}")
        shots = {each["cell"]: each["item"] for each in served.json(f"/api/maps/content?video={id}")["cells"]}
        match = served.json(f"/api/maps/switch?video={id}&tree=time&cell={cell['cell']}")
    finally:
        served.library.remove(file)
        file.unlink()

    assert (top["start"], top["end"], len(top["cells"]), len(shots)) == (0, 3, 48, 3)
    assert (detail["start"], detail["end"]) == (cell["start"], cell["end"])
    assert (match["tree"], shots[match["cell"]]) == ("content", cell["item"])


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ("content?path=a", 400),
        ("content?path=1..2", 400),
        ("content?path=99", 404),
        ("content?path=1" + ".1" * 149, 404),
        ("content?video=PICTURE&tag=a", 400),
        ("time/PICTURE", 400),
        ("time/" + "0" * 32, 404),
        ("switch?video=PICTURE&tree=oak&cell=1", 400),
    ],
)
def test_bad_requests_are_refused(served, request_, status):
    picture = served.library.ids_where()[0]

    assert served.http.get("/api/maps/" + request_.replace("PICTURE", picture)).status_code == status
