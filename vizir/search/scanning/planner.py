"""Orders the stages of a scan by measured cost and selectivity, and tells what became of the plan."""

import numpy as np

from vizir.arrays import Array
from vizir.search.plan import WHOLE, Step
from vizir.search.scanning.axes import Columns
from vizir.search.scanning.conditions import FREE
from vizir.search.scanning.program import Group, Program, Stage, Term

_SAMPLE = 256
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
    program.stages = [*terms, *groups]


def explained(program: Program, columns: Columns, tally: Array) -> tuple[Step, ...]:
    """`tally` has the rows that each step touched and kept."""
    actions = [(_action(program, stage), _cost(program, stage, columns)) for stage in program.stages]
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
        dimensions = ", ".join(f"#{dimension}" for dimension in stage.sum.weights)
        return f"add {stage.coefficient:+.3g} × the kernel of {dimensions}"
    label = program.axes.label(stage.dimension)
    action = f"add {stage.weight:.3g} × {label}" if stage.weight else f"measure {label}"
    if stage.bounds == FREE:
        return action
    cube = "" if program.undecided is None else " (bounding cube)"
    return f"{action}, keep {max(stage.bounds[0], 0):.4g} to {min(stage.bounds[1], 1):.4g}{cube}"
