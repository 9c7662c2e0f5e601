import socket
import threading
from contextlib import contextmanager

import numpy as np
import pytest

import vizir
from tests.contract.comparing import Pair
from tests.support.clips import write_cuts
from tests.support.rows import fill, random_columns
from vizir.errors import PermissionDeniedError, UnavailableError
from vizir_services.library import limits, rows
from vizir_services.library.servicer import add_library
from vizir_services.rpc.channels import connect
from vizir_services.rpc.server import Server
from vizir_services.settings import Settings
from vizir_services.v1.library_pb2 import LabelRequest, References
from vizir_services.v1.library_pb2_grpc import LibraryServiceStub

NAMES = ["color-layout", "edge-histogram"]


@contextmanager
def serving(library, **settings):
    server = Server(Settings(listen="127.0.0.1:0", **settings))
    add_library(server, library)
    server.start()
    try:
        yield server.address
    finally:
        server.stop()


@pytest.fixture
def remote(library):
    with serving(library) as address, vizir.open(f"grpc://{address}") as remote:
        yield remote


@pytest.fixture
def silent_address():
    """Held, so that nothing else can listen there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_what_outgrows_a_message_is_streamed(library, remote):
    names = [f"{row:04}" * 1000 for row in range(2500)]
    remote.add_descriptions(names, random_columns(NAMES, len(names)))
    both, example = Pair(library, remote), remote.item(names[7])
    # The first is tried as a unary call.
    for k in (1000, None):
        assert both.search(example, k, descriptors=NAMES, coordinates=True)[0].id == example.id
    assert len(both.items()) == len(both.ids(names)) == remote.tag(names, "long") == 2500
    assert remote.remove(names) == 2500


def test_limits(library, remote, monkeypatch):
    fill(remote, NAMES, 50)
    remote.tag(["1", "2"], "few")
    for name in ("MOST_HITS", "MOST_RANKED"):
        monkeypatch.setattr(limits, name, 30)
    monkeypatch.setattr(limits, "LARGEST_REQUEST", 4000)
    everything, half = (remote.query("1", k, descriptors=NAMES) for k in (None, 25))
    for call in (
        remote.items,
        lambda: remote.run(everything),
        lambda: remote.rank(everything),
        lambda: remote.run_batch([half, half]),
        lambda: remote.search("1", None, descriptors=NAMES, max_distance=1),
        lambda: fill(remote, NAMES, 100),
        lambda: remote.tag(["1"] * 4000, "many"),
    ):
        with pytest.raises(vizir.InvalidArgumentError, match="One call"):
            call()
    assert len(library) == 50
    assert len(remote.search("1", None, descriptors=NAMES, where={"tag": "few"})) == 2
    assert len(remote.search("1", None, descriptors=NAMES, offset=20)) == len(remote.items(offset=20)) == 30


def test_too_many_references_are_refused_before_their_stream_ends(remote, monkeypatch):
    monkeypatch.setattr(limits, "MOST_REFERENCES", 3)
    refused = threading.Event()

    def unending(page):
        yield from [page(references=[{}, {}])] * 2
        refused.wait()

    with connect(remote.location) as channel:
        stub = LibraryServiceStub(channel)
        try:
            for call, page in (
                (stub.Resolve, References),
                (stub.Remove, References),
                (stub.SetLabel, LabelRequest),
            ):
                with pytest.raises(vizir.InvalidArgumentError, match="at most 3 references"):
                    list(call(unending(page), timeout=20))
        finally:
            refused.set()


def test_the_client_splits_references_and_nothing_else_changes(library, remote, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_REFERENCES", 2)
    fill(remote, NAMES, 6)
    (tmp_path / "clips").mkdir()
    library.index(clip := write_cuts(tmp_path / "clips" / "a.mp4"), NAMES, workers=1)
    shots = library.items({"kind": "video", "level": "shot"})
    named = ["1", "2", *shots, "1", clip.parent, "3", clip]
    assert len(shots) == 3 and remote.ids(named) == library.ids(named)
    for change in (remote.remove, lambda items: remote.tag(items, "new")):
        with pytest.raises(vizir.NotFoundError, match="absent"):
            change([*named, "absent"])
    assert (len(library), library.count({"tag": "new"})) == (7, 0)
    assert remote.tag(named, "new") == library.count({"tag": "new"}) == 4
    assert (remote.remove(named), len(library)) == (4, 3)


def test_a_plugin_is_needed_only_on_the_server(library, remote, monkeypatch):
    monkeypatch.setattr(rows, "DESCRIPTORS", type("Registry", (), {"entry_points": {}}))
    monkeypatch.setattr(rows, "installed_form", lambda stored: None)
    spelling = "color-structure(bins=32)"
    column = random_columns([spelling], 9)[spelling]
    remote.add_descriptions(list("abcdefghi"), {spelling: column.tolist()})
    [(label, description)] = remote.descriptions("c").items()
    assert label == spelling
    assert np.array_equal(description.values, column[2])
    assert remote.search(description, descriptors=spelling)[0].path == "c"
    with pytest.raises(vizir.InvalidArgumentError, match="lie between"):
        remote.add_descriptions(["j"], {spelling: [[300] * 32]})


def test_another_address_takes_over(library, silent_address):
    with serving(library) as second:
        with serving(library) as first:
            remote = vizir.open(f"grpc://{silent_address},{first},{second}")
            fill(remote, NAMES, 5)
        with remote:
            assert len(remote.search("1", descriptors=NAMES)) == 5
            assert remote.remove("1") == 1


def test_nothing_listens(silent_address):
    with (
        vizir.open(f"grpc://{silent_address}") as remote,
        pytest.raises(UnavailableError, match=silent_address),
    ):
        len(remote)


@pytest.mark.parametrize("location", ["grpc://", "grpc://127.0.0.1", "grpc://127.0.0.1:70000"])
def test_bad_addresses(location):
    with pytest.raises(vizir.InvalidArgumentError, match="address"):
        vizir.open(location)


def test_tokens(library, monkeypatch):
    token = "a-long-enough-token-for-a-test"
    with serving(library, token=token) as address:
        with vizir.open(f"grpc://{address}") as remote, pytest.raises(PermissionDeniedError):
            len(remote)
        with vizir.open(f"grpc://{address}", token=token) as remote:
            assert len(remote) == 0
        monkeypatch.setenv("VIZIR_TOKEN", token)
        with vizir.open(f"grpc://{address}") as remote:
            assert len(remote) == 0
