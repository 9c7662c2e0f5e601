from hypothesis import given
from hypothesis import strategies as st

from vizir.columns.block import ALL_SHARDS
from vizir_services.query.sharding import owners, share_out, to_hold

names = st.lists(st.text("abcdef", min_size=1, max_size=6), min_size=2, max_size=7, unique=True)
replicas = st.integers(1, 3)
shard_sets = st.frozensets(st.sampled_from(sorted(ALL_SHARDS)))


def settled(peers, replicas):
    nothing = frozenset()
    return {p: to_hold(p, nothing, {o: nothing for o in peers if o != p}, replicas) for p in peers}


@given(names, replicas)
def test_every_shard_has_its_replicas(peers, replicas):
    held = settled(peers, replicas).values()
    assert {sum(shard in each for each in held) for shard in ALL_SHARDS} == {min(replicas, len(peers))}


@given(names, replicas)
def test_a_newcomer_moves_shards_only_to_itself(peers, replicas):
    for shard in ALL_SHARDS:
        assert set(owners(shard, peers, replicas)) - set(owners(shard, peers[1:], replicas)) <= {peers[0]}


@given(names, replicas, st.randoms(use_true_random=False))
def test_no_shard_is_dropped_by_all_whatever_they_believe(peers, replicas, random):
    """All act at once, each on a view that may lack peers and may be out of date."""
    held = {peer: ALL_SHARDS if peer == peers[0] else frozenset() for peer in peers}
    for _ in range(4):
        views = {p: {o: held[o] for o in peers if o != p and random.random() < 0.7} for p in peers}
        held = {peer: to_hold(peer, held[peer], views[peer], replicas) for peer in peers}
        assert frozenset().union(*held.values()) == ALL_SHARDS


@given(shard_sets, st.lists(shard_sets, max_size=5))
def test_each_held_shard_is_asked_of_one_holder(wanted, holdings):
    shares = share_out(wanted, tuple(holdings))
    assert all(share <= held for share, held in zip(shares, holdings, strict=True))
    assert sorted(shard for share in shares for shard in share) == sorted(wanted & set().union(*holdings))


@given(names)
def test_replicas_share_the_work_evenly(peers):
    sizes = [len(share) for share in share_out(ALL_SHARDS, tuple(settled(peers, 2).values()))]
    assert max(sizes) - min(sizes) <= 2
