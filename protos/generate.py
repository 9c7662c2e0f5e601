"""Writes the Python stubs of the .proto files. With --check, fails if those in the tree are stale."""

import sys
import tempfile
from importlib.resources import files
from pathlib import Path

from grpc_tools import protoc

PROTOS = Path(__file__).resolve().parent
STUBS = PROTOS.parent / "services" / "vizir_services" / "v1"


def generate() -> dict[str, str]:
    """The text of each stub, by file name."""
    plugins = Path(sys.executable).parent
    with tempfile.TemporaryDirectory() as folder:
        arguments = [
            f"-I{PROTOS}",
            f"-I{files('grpc_tools') / '_proto'}",
            *(f"--plugin={plugins / name}" for name in ("protoc-gen-mypy", "protoc-gen-mypy_grpc")),
            *(f"--{language}_out={folder}" for language in ("python", "grpc_python")),
            *(f"--{language}_out=quiet:{folder}" for language in ("mypy", "mypy_grpc")),
            *map(str, sorted(PROTOS.rglob("*.proto"))),
        ]
        if protoc.main(["protoc", *arguments]):
            sys.exit(1)
        return {stub.name: relocated(stub.read_text()) for stub in Path(folder, "vizir", "v1").iterdir()}


def relocated(stub: str) -> str:
    # Imports follow the .proto path, but the package `vizir` must stay free of gRPC.
    return stub.replace("from vizir.v1", "from vizir_services.v1")


def main() -> None:
    stubs = generate()
    present = {stub.name: stub.read_text() for stub in STUBS.glob("*_pb2*")}
    stale = sorted(name for name in stubs.keys() | present.keys() if stubs.get(name) != present.get(name))
    if "--check" in sys.argv and stale:
        sys.exit(f"Stale stubs: {', '.join(stale)}. Run: make protos")
    for name in stale:
        if name in stubs:
            (STUBS / name).write_text(stubs[name])
        else:
            (STUBS / name).unlink()


if __name__ == "__main__":
    main()
