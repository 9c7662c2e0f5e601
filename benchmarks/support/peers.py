"""Waiting for a mesh's peers."""

import time

from vizir.columns.block import ALL_SHARDS
from vizir_services.local.mesh import Mesh
from vizir_services.rpc.channels import connect
from vizir_services.v1.common_pb2 import Empty
from vizir_services.v1.peer_pb2_grpc import PeerServiceStub

_LOADING_SECONDS = 1800


def wait_for_shards(mesh: Mesh, *peers: str) -> None:
    """Until these peers have loaded every shard once between them."""
    deadline = time.monotonic() + _LOADING_SECONDS
    while sorted(shard for peer in peers for shard in _shards(mesh, peer)) != sorted(ALL_SHARDS):
        if time.monotonic() > deadline:
            raise RuntimeError(f"{peers[0]} did not load its shards:\n{mesh.logs(peers[0])}")
        time.sleep(0.5)


def _shards(mesh: Mesh, peer: str) -> bytes:
    with connect(mesh.address_of(peer)) as channel:
        return bytes(PeerServiceStub(channel).Probe(Empty()).shards)
