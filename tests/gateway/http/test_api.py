import base64
import io
import json
import os
import re
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image

from tests.support.pictures import draw
from tests.support.processes import wait_until
from vizir.serial import to_json


def plain(value):
    return json.loads(to_json(value))


def finished(served, **request):
    return ended(served, served.json("/api/jobs", request)["id"])


def ended(served, id):
    return wait_until(lambda: (job := served.json(f"/api/jobs/{id}"))["state"] != "running" and job)


def test_pages_are_those_of_the_library(served):
    page = served.json("/api/items", offset=2, limit=3)

    assert page == {"total": 8, "items": plain(served.library.items(offset=2, limit=3))}
    assert served.json("/api/sample", k=3, seed=1) == plain(served.library.sample(3, seed=1))
    assert served.json("/api/items", date="1990")["total"] == 0


def test_a_folder_that_is_not_utf8_can_be_filtered_on_and_listed(served):
    folder = os.fsencode(served.photos) + b"/caf\xe9"

    [item] = served.json(f"/api/items?folder={quote(folder)}")["items"]

    assert os.fsencode(item["path"]) == folder + b"/\xff.png"
    assert served.json(f"/api/folders?path={quote(folder)}")["path"] == os.fsdecode(folder)


def test_every_form_of_search_agrees_with_the_library(served):
    first, second, *_ = served.library.items()
    request = {
        "examples": [{"item": first.id}, {"item": second.id, "role": "unlike"}],
        "k": 5,
        "descriptors": ["color-layout", "edge-histogram"],
        "condition": "color-layout <= 0.9",
        "where": {"folder": str(served.photos), "width": "10.."},
        "coordinates": True,
    }
    options = {name: value for name, value in request.items() if name != "examples"}
    hits = served.library.search(first, unlike=second, **options)

    assert len(hits) > 1
    assert served.json("/api/search", request)["hits"] == plain(list(hits))
    assert served.json("/api/search/batch", {"queries": [request] * 2})[1]["hits"] == plain(list(hits))
    assert served.json("/api/rank", request | {"k": None})["ids"][:5] == [hit.id for hit in hits]


def test_an_expression_can_be_sent_back_as_a_search(served):
    request = {"examples": [{"item": served.library.items()[0].id}], "k": 3}

    found = served.json("/api/rank", served.json("/api/expression", request))

    assert set(found["ids"]) == set(served.json("/api/rank", request)["ids"])


def test_an_upload_is_an_example_and_has_a_preview(served):
    content = (served.photos / "1.png").read_bytes()
    upload = served.http.post("/api/uploads", content=content).json()

    for example in ({"upload": upload["upload"]}, {"content": base64.b64encode(content).decode()}):
        assert served.json("/api/search", {"examples": [example]})["hits"][0]["path"].endswith("/1.png")
    preview = served.http.get(f"/api/uploads/{upload['upload']}/preview").content
    assert Image.open(io.BytesIO(preview)).size == (upload["width"], upload["height"])
    assert served.http.post("/api/uploads", content=b"<svg/>").status_code == 422


def test_originals_are_served_as_pictures_whatever_their_names(served):
    for item in served.library.items():
        reply = served.http.get(f"/api/items/{item.id}/file")

        with open(item.path, "rb") as file:
            assert reply.content == file.read()
        assert reply.headers["content-type"] == "image/png"
        assert re.fullmatch(r"inline; filename\*=UTF-8''[\w.%]+", reply.headers["content-disposition"])


def test_thumbnails_are_cached(served):
    item = served.library.items()[0]
    reply = served.http.get(url := f"/api/items/{item.id}/thumbnail")

    assert reply.content == served.library.thumbnail(item)
    assert "immutable" in reply.headers["cache-control"]
    assert served.http.get(url, headers={"if-none-match": reply.headers["etag"]}).status_code == 304


def test_ranges_of_a_file_of_several_pieces(served):
    (folder := served.photos / "large").mkdir()
    noise = np.random.default_rng(0).integers(0, 256, (700, 1700, 3), np.uint8)
    Image.fromarray(noise).save(file := folder / "noise.tiff")
    content = file.read_bytes()
    assert finished(served, path=str(folder))["report"]["added"] == 1
    [id] = served.json("/api/ids", {"items": [str(file)]})
    url = f"/api/items/{id}/file"

    whole = served.http.get(url)
    assert whole.content == content
    assert whole.headers["content-disposition"].startswith("attachment")
    assert served.http.head(url).headers["content-length"] == str(len(content))
    for asked, part in {"5-2500000": slice(5, 2500001), "-9": slice(-9, None), "7-": slice(7, None)}.items():
        reply = served.http.get(url, headers={"range": f"bytes={asked}"})
        assert (reply.status_code, reply.content) == (206, content[part])
    assert served.http.get(url, headers={"range": f"bytes={len(content)}-"}).status_code == 416
    assert served.http.get(url, headers={"range": "bytes=0-1", "if-range": '"other"'}).status_code == 200
    assert Image.open(io.BytesIO(served.http.get(f"/api/items/{id}/preview").content)).width == 1600
    assert served.json("/api/remove", {"items": [id]}) == {"items": 1}


@pytest.mark.parametrize("swap", ["rewritten", "link"])
def test_a_file_that_changed_is_not_served(served, swap, tmp_path):
    file = served.photos / "2.png"
    content, before, id = file.read_bytes(), file.stat(), served.library.item(file).id
    assert served.http.get(f"/api/items/{id}/file").status_code == 200
    try:
        if swap == "link":
            file.unlink()
            file.symlink_to(tmp_path / "private")
        file.write_bytes(b"x" * len(content))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

        for route in ("file", "preview"):
            assert served.http.get(f"/api/items/{id}/{route}").status_code == 404
    finally:
        file.unlink()
        file.write_bytes(content)


def test_jobs_stay_within_the_roots(served, tmp_path):
    draw(tmp_path / "private" / "secret.png", 50)
    draw((folder := served.photos / "new") / "fine.png", 51)
    (folder / "folder").symlink_to(tmp_path / "private")
    (folder / "file.png").symlink_to(tmp_path / "private" / "secret.png")

    for path in (tmp_path / "private", folder / "folder", folder / ".." / ".."):
        served.json("/api/jobs", {"path": str(path)}, status=403)
        served.json("/api/folders", path=str(path), status=403)
    assert served.json("/api/folders", path=str(folder))["folders"] == []
    job = finished(served, path=str(folder), collection="new")

    assert (job["state"], job["report"]["added"], job["report"]["skipped"]) == ("done", 1, 2)
    assert served.json("/api/jobs")[0] == job
    assert served.json("/api/items", collection="new")["total"] == 1
    assert served.json("/api/remove", {"items": [str(folder)]}) == {"items": 1}


@pytest.mark.parametrize("spelling", ["colour-layout", "color-structure(bins=7)", "grid-layout(of=nothing)"])
def test_a_job_with_a_wrong_descriptor_is_refused_at_once(served, spelling):
    before = served.json("/api/jobs")

    served.json("/api/jobs", {"path": str(served.photos), "descriptors": spelling}, status=400)

    assert served.json("/api/jobs") == before


def test_a_job_is_cancelled_and_resumed(served):
    # The descriptor hangs on a picture of this size, so the job cannot end by itself.
    stuck = draw((folder := served.photos / "slow") / "stuck.png", 53, (71, 40))
    id = served.json("/api/jobs", {"path": str(folder), "descriptors": "test-hangs"})["id"]
    served.json(f"/api/jobs/{id}/resume", {}, status=400)

    assert served.json(f"/api/jobs/{id}/cancel", {})["id"] == id
    assert ended(served, id)["state"] == "cancelled"
    draw(stuck, 53)
    job = ended(served, served.json(f"/api/jobs/{id}/resume", {})["id"])

    assert (job["state"], job["report"]["added"]) == ("done", 1)
    assert served.json("/api/remove", {"items": [str(folder)]}) == {"items": 1}
    served.json("/api/jobs/unknown/cancel", {}, status=404)


def test_a_newcomers_slips_are_explained(served):
    form = served.http.post("/api/uploads", files={"picture": (served.photos / "0.png").read_bytes()})

    assert (form.status_code, "--data-binary" in form.text) == (400, True)
    assert "'0.png' is not an id" in served.json("/api/items/0.png", status=400)["error"]["message"]


def test_a_condition_never_opens_the_file_that_it_names(served, tmp_path):
    draw(private := tmp_path / "private.png", 52)
    request = {"examples": [{"item": served.library.items()[0].id}]}

    served.json("/api/search", request | {"condition": f'color-layout to "{private}" <= 0.5'}, status=404)
    known = {"condition": f'color-layout to "{served.photos}/3.png" <= 0'}
    assert [hit["path"][-5:] for hit in served.json("/api/search", request | known)["hits"]] == ["3.png"]


def test_labels_schemes_and_descriptions(served):
    label = {"kind": "tag", "name": "<b>", "items": [served.library.items()[0].id]}
    served.json("/api/labels", label)
    assert served.json("/api/items", tag="<b>")["total"] == 1
    served.json("/api/labels", label | {"attach": False})
    assert served.json("/api/items", tag="<b>")["total"] == 0

    assert "mine" in served.json("/api/schemes/mine", {"weights": {"color-layout": 2}}, method="PUT")
    assert "mine" not in served.json("/api/schemes/mine", method="DELETE")

    served.json("/api/descriptions", {"names": ["row"], "descriptions": {"edge-histogram": [[3] * 80]}})
    [id] = served.json("/api/ids", {"items": ["row"]})
    assert served.json(f"/api/items/{id}/descriptions")["edge-histogram"]["values"] == [3] * 80
    assert served.http.get(f"/api/items/{id}/file").status_code == 404
    assert served.json("/api/remove", {"items": ["row"]}) == {"items": 1}


def test_calibration_and_evaluation(served):
    assert served.json("/api/calibrate", {})["version"] >= 1
    evaluation = served.json("/api/evaluations", {"k": 2})

    assert evaluation in served.json("/api/evaluations")


def test_an_export_brings_back_what_was_removed(served):
    export, item = served.http.get("/api/export").content, served.library.items()[0]
    served.json("/api/remove", {"items": [item.id]})
    served.json(f"/api/items/{item.id}", status=404)

    assert served.http.post("/api/import", content=export[:-20]).status_code in (400, 422)
    assert served.http.post("/api/import", content=export).status_code == 200
    assert served.json(f"/api/items/{item.id}") == plain(item)


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/api/items?limit=10001", None, 400),
        ("/api/items?offset=-1", None, 400),
        ("/api/items?offset=%ff", None, 400),
        ("/api/items?%ff=1", None, 400),
        ("/api/items?folder=~", None, 400),
        ("/api/items/0.png/file", None, 400),
        (f"/api/items/{'0' * 32}/thumbnail", None, 404),
        ("/api/folders?path=/%00", None, 400),
        ("/api/jobs/none", None, 404),
        ("/api/none", None, 404),
        ("/static/%2e%2e/doors.py", None, 404),
        ("/static/%00", None, 404),
        ("/api/search", None, 405),
        ("/api/search", [], 400),
        ("/api/search", {"examples": []}, 400),
        ("/api/search", {"examples": [{"upload": "0" * 32}]}, 404),
        ("/api/search", {"examples": [{"text": "a"}], "where": {"folder": 3}}, 400),
        ("/api/search", {"examples": [{"text": "a"}], "\udc80": 1}, 400),
        ("/api/remove", {"items": ["\ud800"]}, 400),
    ],
)
def test_bad_requests_get_a_message(served, path, body, status):
    assert served.json(path, body, status=status)["error"]["message"]
