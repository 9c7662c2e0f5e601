import json
import os
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

import vizir
from tests.support.command import COMMAND
from tests.support.gateway import serving
from tests.support.pictures import draw
from tests.support.processes import wait_until
from vizir.evaluation.reports.writing import report_text
from vizir.serial import to_json
from vizir_services.local.process import Process, free_port

KINDS = {
    "evaluation": vizir.Evaluation,
    "analysis": vizir.Analysis,
    "advice": vizir.Advice,
    "tuning": vizir.Tuning,
}
FOLDERS = ["<script>", "=cmd()", os.fsdecode(b"caf\xe9")]
ITEMS = 36
LONG = {"each_descriptor": True, "each_measure": True, "rounds": 10}


@pytest.fixture(scope="module", params=["embedded", "grpc"])
def site(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    for seed in range(ITEMS):
        draw(folder / "photos" / FOLDERS[seed % 3] / f"{seed}.png", seed)
    with ExitStack() as stack:
        library = stack.enter_context(vizir.open(location := folder / "library"))
        library.index(folder / "photos")
        if request.param == "grpc":
            listen = f"127.0.0.1:{free_port()}"
            command = [*COMMAND, "serve", "--grpc", listen, "--library", location]
            stack.enter_context(Process(command, folder / "serve.log", '"message": "Serving"'))
            location = f"grpc://{listen}"
        gateway = stack.enter_context(serving(location))
        yield SimpleNamespace(json=gateway.json, http=gateway.http, library=library, photos=folder / "photos")


def ended(site, kind, body):
    path = f"/api/assessment-jobs/{site.json(f'/api/assessments/{kind}', body)['id']}"
    wait_until(lambda: site.json(path)["state"] not in ("queued", "running"))
    return site.json(path)


def result(site, kind, body):
    job = ended(site, kind, body)
    assert (job["state"], job["done"], job["error"]) == ("done", 1, "")
    return site.json(f"/api/assessments/{kind}/{job['result']}/report", format="json")


def uploaded(site, name, text):
    reply = site.http.post("/api/truth/uploads", params={"name": name}, content=text.encode())
    return {"upload": reply.json()["upload"], "name": name}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_stored_listed_and_reported(site, kind):
    found = result(site, kind, {"where": {"folder": str(site.photos)}})
    path = f"/api/assessments/{kind}/{found['id']}"
    stored = site.library.assessments(KINDS[kind])[-1]
    report = stored.report()

    page, sheet = (site.http.get(f"{path}/report", params={"format": name}) for name in ("html", "csv"))
    view, newest = site.json(f"{path}/view"), site.json("/api/assessments")[0]

    assert found == json.loads(to_json(stored))
    assert (newest["kind"], newest["id"], newest["where"]) == (
        kind,
        stored.id,
        {"folder": [str(site.photos)]},
    )
    assert page.headers["content-disposition"] == f'attachment; filename="vizir-{kind}-{stored.id}.html"'
    assert "<img" in page.text
    assert "<script" not in page.text
    assert sheet.content.splitlines()[0] == report_text(stored, "csv").encode().splitlines()[0]
    assert view["conclusions"] == list(report.conclusions)
    assert view["scheme"] == found.get("scheme")
    assert (view["scheme"] is not None) == (kind in ("advice", "tuning"))


def test_a_comparison_scores_as_the_library_does(site):
    options = {"compare": ["color", {"descriptors": "texture", "measure": "cosine"}], "rounds": 1, "marks": 5}

    ours, direct = result(site, "evaluation", options), site.library.evaluate(**options)

    assert [(each["name"], each["mean_average_precision"]["mean"]) for each in ours["methods"]] == [
        (each.name, pytest.approx(each.mean_average_precision.mean)) for each in direct.methods
    ]
    assert len(ours["methods"]) == 3
    assert ours["methods"][0]["rounds"]


def test_labels_come_as_an_uploaded_sheet_or_qrels(site):
    sheet = (
        "\ufefffile;label\n" + "".join(f"{seed}.png;{seed % 2}\n" for seed in range(ITEMS)) + "gone.png;1\n"
    )
    qrels = "0.png 0 1.png 1\n2.png 0 3.png 1\n"

    labelled = result(site, "evaluation", {"truth": uploaded(site, "mine.csv", sheet)})
    judged = result(site, "evaluation", {"truth": uploaded(site, "qrels.txt", qrels)})

    assert (labelled["classes"], labelled["unmatched"]) == (2, ["gone.png"])
    assert judged["queries"] == 2
    assert [each["truth"] for each in site.json("/api/assessments")[:2]] == ["qrels.txt", "mine.csv"]


@pytest.mark.parametrize(
    "path", ["/api/evaluations", "/api/assessments/evaluation", "/api/assessments/tuning"]
)
def test_no_field_names_a_file_on_the_server(site, tmp_path, path):
    (file := tmp_path / "labels.csv").write_text("0.png,a\n1.png,a\n")

    site.json(path, {"truth": str(file)}, status=400)
    site.json(path, {"truth": {"name": str(file)}}, status=400)
    lost = site.json(path, {"truth": {"upload": "0" * 32, "name": str(file)}}, status=404)

    assert lost["error"]["message"] == "The server no longer holds that file. Upload it again."


def test_a_path_among_uploaded_labels_is_not_followed(site, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "private")
    truth = uploaded(site, "mine.csv", f"0.png,a\n1.png,a\n2.png,b\n3.png,b\n{tmp_path}/link/x.png,a\n")

    assert result(site, "evaluation", {"truth": truth})["unmatched"] == [f"{tmp_path}/link/x.png"]


def test_mistakes_are_explained(site):
    failed = ended(site, "advice", {"descriptors": "colour-layout"})
    empty = site.http.post("/api/truth/uploads?name=empty.csv", content=b"\n")

    assert (failed["state"], failed["result"]) == ("failed", None)
    assert "color-layout" in failed["error"]
    assert (empty.status_code, "empty.csv" in empty.text) == (400, True)
    site.json("/api/evaluations", {"descriptors": "colour-layout"}, status=400)
    site.json("/api/assessments/advice/absent/view", status=404)
    site.json("/api/assessments/other/absent/view", status=400)
    site.json("/api/assessment-jobs/absent/cancel", {}, status=404)


def test_cancelling_stops_the_work_itself(site):
    path = f"/api/assessment-jobs/{site.json('/api/assessments/evaluation', LONG)['id']}"
    wait_until(lambda: site.json(path)["done"] > 0)

    assert site.json(f"{path}/cancel", {})["state"] == "cancelled"

    site.json("/api/evaluations", {})  # A remote library has one worker, which is free again.
    assert {each.state for each in site.library.evaluations() if each.options.each_measure} <= {"failed"}


def test_jobs_do_not_hold_up_requests_or_the_end(site, tmp_path):
    site.library.export(tmp_path / "export")
    with vizir.open(tmp_path / "library") as library:
        library.import_from(tmp_path / "export")
        before = library.evaluations()
        with serving(tmp_path / "library") as gateway:
            for _ in range(3):
                gateway.json("/api/assessments/evaluation", LONG)

            assert gateway.json("/api/status")["items"] == ITEMS
            assert "queued" in [job["state"] for job in gateway.json("/api/assessment-jobs")]

        assert library.evaluations() == before
