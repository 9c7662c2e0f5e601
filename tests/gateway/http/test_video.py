import io

from PIL import Image

from tests.support.clips import write_cuts


def test_a_video_is_listed_shown_and_played(served):
    served.library.index(film := write_cuts(served.photos / "film.mp4"))
    video = served.library.item(film)
    try:
        shots = served.json(f"/api/items/{video.id}/shots")
        assert [(shot["video"], shot["start"]) for shot in shots] == [(video.id, n) for n in range(3)]
        route = f"/api/items/{shots[1]['id']}"
        for path, width in (("frame?time=1.5&size=80", 80), ("micon", 256), ("preview", 160)):
            assert Image.open(io.BytesIO(served.http.get(f"{route}/{path}").content)).width == width
        part = served.http.get(f"{route}/file", headers={"range": "bytes=4-99"})
        assert (part.headers["content-type"], part.content) == ("video/mp4", film.read_bytes()[4:100])
        for query in ("time=-1", "time=nan", "size=0", "size=9999"):
            assert served.http.get(f"{route}/frame?{query}").status_code == 400
        search = {"examples": [{"item": shots[1]["id"]}], "where": {"kind": "video"}, "fold": "video"}
        assert [hit["id"] for hit in served.json("/api/search", search)["hits"]] == [shots[1]["id"]]
    finally:
        film.unlink()
        served.library.remove(film)
