"""Looks for a slow leak. A growing library would hide one, so this makes many calls that add nothing."""

import os
import random
import statistics
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import vizir
from tests.support.processes import children_of

STRETCHES = 10
ROUNDS = 250  # Of each stretch.
MOST_BYTES_A_ROUND = 1024


def leaks(mesh, seed):
    chance, names = random.Random(f"{seed} leaks"), mesh.names("query", "persistence")
    samples = {name: [] for name in names}
    with ExitStack() as stack:
        peers = [stack.enter_context(vizir.open(mesh.address_of(name))) for name in mesh.names("query")]
        ids = peers[0].ids_where({"kind": "image"})
        for _ in range(STRETCHES):
            for _ in range(ROUNDS):
                one_round(peers, ids, chance)
            for name in names:
                samples[name].append(private_bytes(mesh.pids[name]))
    print(f"Private memory over {STRETCHES * ROUNDS:,} rounds of calls that add nothing:")
    for name, own in samples.items():
        print(f"  {name:12} {own[0] / 1e6:.1f} to {own[-1] / 1e6:.1f} MB, {growth(own):.0f} bytes a round")
    return [
        f"{name} leaks {growth(own):.0f} bytes a round"
        for name, own in samples.items()
        if growth(own) > MOST_BYTES_A_ROUND
    ]


def one_round(peers, ids, chance):
    """Each write makes a new revision, and with it everything that a peer keeps for one."""
    example, tag = chance.choice(ids), f"passing {chance.random()}"
    chance.choice(peers).tag(example, tag)
    for peer in peers:
        peer.search(vizir.Example(item=example), where=chance.choice([None, {"tag": tag}]))
    chance.choice(peers).items(offset=chance.randrange(len(ids)), limit=10)
    chance.choice(peers).untag(example, tag)


def growth(samples):
    """Bytes a round, in the median stretch. A cache that fills or a kernel that is loaded is no leak."""
    return statistics.median(late - early for early, late in pairwise(samples)) / ROUNDS


def private_bytes(pid):
    """With its workers, and without mapped files."""
    try:
        _, resident, shared, *_ = map(int, Path(f"/proc/{pid}/statm").read_text().split())
    except OSError:
        return 0
    return (resident - shared) * os.sysconf("SC_PAGE_SIZE") + sum(map(private_bytes, children_of(pid)))
