"""Each door is started once, and emptied for every user."""

from contextlib import contextmanager

import pytest

import vizir
from tests.contract.comparing import DOORS, Pair
from tests.support.command import COMMAND
from tests.support.mesh import Mesh
from vizir.store.records import Change, Document
from vizir_services.local.process import Process, free_port
from vizir_services.persistence.remote_store import RemoteStore
from vizir_services.rpc.channels import connect


@pytest.fixture(scope="package", params=DOORS)
def address(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "embedded":
        yield None
    elif request.param == "grpc":
        listen = f"127.0.0.1:{free_port()}"
        command = [*COMMAND, "serve", "--grpc", listen, "--library", folder / "library"]
        with Process(command, folder / "serve.log", '"message": "Serving"'):
            yield f"grpc://{listen}"
    else:
        with Mesh(folder, peers=3) as mesh:
            yield mesh.address


@pytest.fixture(scope="package")
def fresh_pair(address, tmp_path_factory):
    @contextmanager
    def opening():
        folder = tmp_path_factory.mktemp("pair")
        if address:
            empty(address)
        with vizir.open(folder / "reference") as reference, vizir.open(address or folder / "door") as door:
            yield Pair(reference, door)

    return opening


def empty(address):
    with connect(address) as channel:
        store = RemoteStore(channel)
        for held in list(store.dump()):
            store.write(
                Change(
                    documents=[Document(document.kind, document.name) for document in held.documents],
                    dropped_files=held.files,
                    dropped_labels=held.labels,
                    dropped_items=[item.id for item in held.items] + [found.item for found in held.troubles],
                )
            )
