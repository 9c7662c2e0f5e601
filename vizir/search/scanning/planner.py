"""Orders the stages of a scan by measured cost and selectivity, and tells what became of the plan."""

from collections.abc import Iterable

import numpy as np

from vizir.arrays import Array
from vizir.measures.bound import BYTES_A_NANOSECOND
from vizir.search.plan import WHOLE, Step, WeightedSum
from vizir.search.scanning.axes import Columns
from vizir.search.scanning.conditions import FREE
from vizir.search.scanning.program import Group, Program, Stage, Term

_SAMPLE = 256
_MOST_GROUPS_IN_ROUNDS = 4096  # Each keeps its sums for a chunk of rows.
_WORTH_A_ROUND = 8  # Nanoseconds a row.
_SCALING = 0.3  # Nanoseconds that a step spends on a row besides measuring it.


def plan(program: Program, columns: Columns, size: int) -> None:
    """Puts first what takes rows nearest to being dropped for its time, judged on a sample of one block."""
    # Groups go by their coefficients: those of positive examples are what unrelated rows pay for.
    groups = sorted((s for s in program.stages if isinstance(s, Group)), key=lambda group: -group.coefficient)
    terms = [stage for stage in program.stages if isinstance(stage, Term)]
    if len(terms) > 1:
        # Rows are in order of id, which is a hash, so the first ones are a fair sample.
        sample = program.axes.distances(columns, np.arange(min(size, _SAMPLE)))
        sample = sample[:, [term.dimension for term in terms]]
        weights, lows, highs = np.array([(term.weight, *term.bounds) for term in terms]).T
        shares = sample * weights
        limit = max(min(program.limit / WHOLE, shares.sum(axis=1).min()), 1 / WHOLE)
        progress = np.maximum(np.minimum(shares / limit, 1), (sample < lows) | (sample > highs)).mean(axis=0)
        costs = [_cost(program, term, columns) for term in terms]
        terms = [terms[place] for place in np.argsort(-progress / costs, kind="stable")]
    program.stages = [*terms, *_in_rounds(program, groups, columns)]


def _in_rounds(program: Program, groups: list[Group], columns: Columns) -> list[Group]:
    """Leaves costly descriptors to later rounds, by when the bounds of the sum have dropped many rows."""
    if not groups or max(group.number for group in groups) >= _MOST_GROUPS_IN_ROUNDS:
        return groups
    entries = program.axes.entries
    samples = {entries[dimension][0::2]: dimension for group in groups for dimension in group.sum.weights}
    costs = {kind: _cost(program, Term(dimension, 0), columns) for kind, dimension in samples.items()}
    round_of, last, spent = {}, 0, 0.0
    for kind in sorted(costs, key=costs.__getitem__):
        last += spent > 0 and costs[kind] > max(spent / 3, _WORTH_A_ROUND)
        round_of[kind], spent = last, spent + costs[kind]
    rounds: list[list[Group]] = [[] for _ in range(last + 1)]
    for group in groups:
        parts: dict[int, dict[int, float]] = {}
        for dimension, weight in group.sum.weights.items():
            parts.setdefault(round_of[entries[dimension][0::2]], {})[dimension] = weight
        unseen_before, unseen = 0, sum(map(_most_added, parts.values()))
        for number, weights in sorted(parts.items()) or [(0, {})]:
            unseen -= _most_added(weights)
            part = WeightedSum(weights, group.sum.exponential)
            rounds[number].append(Group(group.number, part, group.coefficient, unseen_before, unseen))
            unseen_before = unseen
    for later in rounds[1:]:
        later.sort(key=lambda group: -abs(group.coefficient))
    return [group for groups in rounds for group in groups]


def _most_added(weights: dict[int, float]) -> int:
    return sum(int(weight * WHOLE * (1 + 2**-23)) + 1 for weight in weights.values())


def explained(program: Program, columns: Columns, tally: Array) -> tuple[Step, ...]:
    """`tally` has the rows that each step touched and kept."""
    actions = [(_action(program, stage), _cost(program, stage, columns)) for stage in program.stages]
    if program.sieve:
        sifting = f"sift by {_named(program, program.sieve.sketches)}"
        actions.insert(0, (sifting, program.sieve.row_bytes / BYTES_A_NANOSECOND))
    return tuple(
        Step(action, int(tally[2 * first]), int(tally[2 * last + 1]), cost)
        for (action, cost), (first, last) in zip(
            [*actions, ("test the condition", 0)], program.spans, strict=False
        )
    )


def _cost(program: Program, stage: Stage, columns: Columns) -> float:
    total = _SCALING
    for dimension in [stage.dimension] if isinstance(stage, Term) else stage.sum.weights:
        if (column := columns.arrays[program.axes.entries[dimension][2]]) is not None:
            total += program.axes.measures[dimension].cost(column)
    return total


def _action(program: Program, stage: Stage) -> str:
    if isinstance(stage, Group):
        verb = "bound" if stage.unseen else "add"
        dimensions = _named(program, stage.sum.weights)
        return f"{verb} {stage.coefficient:+.3g} × kernel {stage.number + 1} of {dimensions}"
    label = _named(program, [stage.dimension])
    action = f"add {stage.weight:.3g} × {label}" if stage.weight else f"measure {label}"
    if stage.bounds == FREE:
        return action
    cube = "" if program.undecided is None else " (bounding cube)"
    return f"{action}, keep {max(stage.bounds[0], 0):.4g} to {min(stage.bounds[1], 1):.4g}{cube}"


def _named(program: Program, dimensions: Iterable[int]) -> str:
    origins = program.scan.origins
    labels: dict[str, list[str]] = {}
    for dimension in dimensions:
        origin = f"to {origins[dimension]}" if dimension < len(origins) else f"in dimension {dimension}"
        labels.setdefault(origin, []).append(program.axes.label(dimension))
    return "; ".join(f"{', '.join(group)} {origin}" for origin, group in labels.items())
