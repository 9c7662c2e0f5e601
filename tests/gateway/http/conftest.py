import os
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

import vizir
from tests.support.command import COMMAND
from tests.support.gateway import serving
from tests.support.pictures import draw
from vizir_services.local.process import Process, free_port

ODD_NAMES = ['<img src=x> "&%#?.png', "line\r\nbreak.png", os.fsdecode(b"caf\xe9/\xff.png"), "page.html"]


@pytest.fixture(scope="package", params=["embedded", "grpc"])
def served(request, tmp_path_factory):
    """A gateway to 8 pictures, and the same library opened directly. Tests undo their changes."""
    folder = tmp_path_factory.mktemp(request.param)
    photos = folder / "photos"
    for seed, name in enumerate(["0.png", "1.png", "2.png", "3.png", *ODD_NAMES]):
        draw(photos / "drawn.png", seed)
        (photos / name).parent.mkdir(exist_ok=True)
        (photos / "drawn.png").rename(photos / name)
    with ExitStack() as stack:
        library = stack.enter_context(vizir.open(location := folder / "library"))
        library.index(photos)
        if request.param == "grpc":
            listen = f"127.0.0.1:{free_port()}"
            command = [*COMMAND, "serve", "--grpc", listen, "--library", location]
            stack.enter_context(Process(command, folder / "serve.log", '"message": "Serving"'))
            location = f"grpc://{listen}"
        gateway = stack.enter_context(serving(location, "--root", photos))
        yield SimpleNamespace(
            gateway=gateway, json=gateway.json, http=gateway.http, library=library, photos=photos
        )
