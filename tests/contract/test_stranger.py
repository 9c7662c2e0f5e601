"""A client that has nothing but the .proto files."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.contract.comparing import SERVED

HERE = Path(__file__).parent


@pytest.mark.parametrize("address", SERVED, indirect=True, scope="package")
def test_upload_index_watch_and_search(address, fresh_pair, photos, tmp_path):
    protos = shutil.copytree(HERE.parents[1] / "protos" / "vizir", tmp_path / "client" / "vizir")
    client = protos.parent
    # A regular package, so that it hides the installed one of the same name.
    (protos / "__init__.py").touch()
    sources = [str(proto.relative_to(client)) for proto in protos.rglob("*.proto")]
    compiler = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--python_out=.", "--grpc_python_out=."]
    subprocess.run([*compiler, *sources], cwd=client, check=True)
    shutil.copy(HERE / "stranger.py", client)

    with fresh_pair() as both:
        target = address.removeprefix("grpc://")
        done = subprocess.run(
            [sys.executable, "stranger.py", target, photos], cwd=client, capture_output=True, timeout=300
        )
        assert done.returncode == 0, done.stderr.decode()
        both.reference.index(photos)
        expected = [[hit.path, hit.distance] for hit in both.reference.search(photos / "00.png")]
    assert json.loads(done.stdout) == {"added": 12, "hits": expected, "unknown item": "NOT_FOUND"}
