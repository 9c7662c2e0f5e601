"""Who should hold each shard, and who is asked for it. Every peer works these out for itself."""

import hashlib
from collections.abc import Collection, Mapping
from functools import lru_cache

from vizir.columns.block import ALL_SHARDS, Shards


def owners(shard: int, names: Collection[str], replicas: int) -> list[str]:
    """Rendezvous hashing: a peer that joins or leaves moves no shard between the others."""
    return sorted(names, key=lambda name: _scores(name)[shard], reverse=True)[:replicas]


def to_hold(name: str, held: Shards, others: Mapping[str, Shards], replicas: int) -> Shards:
    """A peer's own shards, and those that it holds until their owners have loaded them.

    A shard is given up only to peers that outrank this one for it. So its highest-ranking holder keeps it,
    however the peers differ about who is alive.
    """

    def is_needed(shard: int) -> bool:
        chosen = owners(shard, [name, *others], replicas)
        return name in chosen or (shard in held and any(shard not in others[owner] for owner in chosen))

    return frozenset(filter(is_needed, ALL_SHARDS))


@lru_cache(maxsize=64)
def share_out(shards: Shards, holdings: tuple[Shards, ...]) -> tuple[Shards, ...]:
    """For each holder, the shards to ask it for: each shard once if it is held, and the work even."""
    by_holders: dict[tuple[int, ...], list[int]] = {}
    for shard in sorted(shards):
        if holders := tuple(peer for peer, held in enumerate(holdings) if shard in held):
            by_holders.setdefault(holders, []).append(shard)
    quotas = {holders: dict.fromkeys(holders, 0) for holders in by_holders}
    loads = [0] * len(holdings)
    for holders, alike in by_holders.items():
        quotas[holders][holders[0]] = len(alike)
        loads[holders[0]] += len(alike)
    is_even = False
    while not is_even:
        is_even = True
        for holders, quota in quotas.items():
            busiest = max((peer for peer in holders if quota[peer]), key=loads.__getitem__)
            idlest = min(holders, key=loads.__getitem__)
            if loads[busiest] > loads[idlest] + 1:
                is_even = False
                for peer, change in ((busiest, -1), (idlest, 1)):
                    quota[peer] += change
                    loads[peer] += change
    # Neighbouring shards go to one peer, whose scan then reads long runs of rows.
    shares: list[list[int]] = [[] for _ in holdings]
    for holders, alike in by_holders.items():
        for peer, number in quotas[holders].items():
            shares[peer] += alike[:number]
            del alike[:number]
    return tuple(map(frozenset, shares))


@lru_cache(maxsize=1024)
def _scores(name: str) -> list[bytes]:
    return [hashlib.blake2s(bytes([shard]) + name.encode()).digest() for shard in range(len(ALL_SHARDS))]
