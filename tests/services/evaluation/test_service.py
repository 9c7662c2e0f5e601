import time
from contextlib import nullcontext

import pytest

import vizir
from tests.support.evaluations import repeatable
from tests.support.mesh import Mesh
from tests.support.rows import random_columns
from vizir_services.evaluation import servicer
from vizir_services.rpc.channels import connect
from vizir_services.running import serving
from vizir_services.settings import Settings
from vizir_services.v1.evaluation_pb2 import EvaluationId, EvaluationOptions
from vizir_services.v1.evaluation_pb2_grpc import EvaluationServiceStub


def label(library):
    names = [f"class-{number % 3}/{number}" for number in range(200)]
    library.add_descriptions(names, random_columns(["edge-histogram"], len(names)))


def check_against(embedded, remote):
    label(embedded)
    label(remote)
    ours, theirs = (library.evaluate(k=7, sample=150, seed=3) for library in (remote, embedded))
    assert repeatable(ours) == repeatable(theirs)
    assert remote.evaluations() == [ours]
    with pytest.raises(vizir.InvalidArgumentError, match="No item has color-layout"):
        remote.evaluate("color-layout")


def test_on_a_thread(library, tmp_path):
    with (
        serving("embedded", Settings(data=tmp_path / "served")) as server,
        vizir.open(f"grpc://{server.address}") as remote,
    ):
        check_against(library, remote)


def test_in_the_mesh_and_when_the_queue_is_away(library, tmp_path):
    with (
        Mesh(tmp_path / "mesh", extractors=0, store="sqlite") as mesh,
        vizir.open(mesh.address) as remote,
        connect(mesh.address) as channel,
    ):
        check_against(library, remote)
        stub = EvaluationServiceStub(channel)
        with pytest.raises(vizir.NotFoundError):
            stub.GetEvaluation(EvaluationId(id="none"))

        mesh.kill("evaluation")
        mesh.kill("nats")
        job = EvaluationId(id=stub.StartEvaluation(EvaluationOptions()).id)
        time.sleep(0.3)
        assert remote.evaluations()[-1].state == "queued"
        mesh.start("nats", "evaluation")
        assert list(stub.WatchEvaluation(job, timeout=90))[-1].answered == 200


def test_waiting_ends_when_nobody_takes_the_evaluation(tmp_path, monkeypatch):
    monkeypatch.setattr(servicer, "_PATIENCE", 0)
    monkeypatch.setattr(servicer, "working_locally", lambda runner: nullcontext(lambda id: None))
    with (
        serving("embedded", Settings(data=tmp_path / "served")) as server,
        vizir.open(f"grpc://{server.address}") as remote,
        pytest.raises(vizir.errors.UnavailableError, match="No evaluation service"),
    ):
        remote.evaluate()


def test_the_watch_moves_on_when_its_peer_dies(tmp_path):
    with Mesh(tmp_path / "mesh", extractors=0, store="sqlite") as mesh:

        def kill_while_it_waits(evaluation):
            if "query-0" in mesh.pids:
                assert evaluation.state == "queued"
                mesh.kill("query-0")
                mesh.start("evaluation")

        with vizir.open(",".join(map(mesh.address_of, mesh.names("query")))) as remote:
            label(remote)
            mesh.stop("evaluation")
            evaluation = remote.evaluate(sample=20, progress=kill_while_it_waits)
            assert evaluation.answered == 20
            assert remote.evaluations() == [evaluation]
