"""Turns a scan into stages that can be taken in any order, and those into steps for the kernels."""

import math
from typing import NamedTuple, cast

import numpy as np

from vizir.columns.block import ID, id_array
from vizir.errors import InvalidArgumentError
from vizir.search.plan import WHOLE, AllOf, AnyOf, Condition, KernelSum, Scan, WeightedSum
from vizir.search.scanning import steps
from vizir.search.scanning.axes import Axes
from vizir.search.scanning.conditions import FREE, Cube, Test, bounding_cube, checked, conjuncts, tests_of
from vizir.search.scanning.sieve import Sieve, sifting

_Row = tuple[float, ...]
_NO_AXIS = (0, 0, 0, 0.0)
_ROUNDING = 1e-5  # More than float32 can add to a score, as a fraction of 1.
_LARGEST_GAMMA = 1e30


class Term(NamedTuple):
    """Adds a dimension's share to the score, and drops the rows outside its bounds."""

    dimension: int
    weight: float
    bounds: tuple[float, float] = FREE


class Group(NamedTuple):
    """Adds one example's share of a kernel sum, or a lower bound if later stages have more of its sum."""

    number: int
    sum: WeightedSum
    coefficient: float
    unseen_before: int = 0
    unseen: int = 0


Stage = Term | Group


class Program:
    """One scan on its way through the blocks. A planner may reorder `stages` before `assemble`."""

    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self.axes = Axes(scan.dimensions)
        _check(scan)
        self.pinned = id_array(scan.pinned)
        self.exponential = isinstance(scan.score, WeightedSum) and scan.score.exponential
        self._only_repels = isinstance(scan.score, KernelSum) and scan.score.only_repels
        self.limit = steps.NO_LIMIT if scan.limit is None else min(max(scan.limit, -1), steps.NO_LIMIT)
        self.undecided: Condition | None = None
        self.sieve: Sieve | None = None
        cube: Cube = {}
        if scan.condition is not None:
            self.undecided = condition = checked(scan.condition, len(self.axes))
            if scan.shortcuts:
                cube = self._bounded(condition)
        self.stages = self._stages(cube)

    def _bounded(self, condition: Condition) -> Cube:
        """Leaves only the disjunctions to be tested, and lowers the limit to what the condition allows."""
        choices = tuple(part for part in conjuncts(condition) if isinstance(part, AnyOf))
        self.undecided = AllOf(choices) if choices else None
        if isinstance(score := self.scan.score, WeightedSum):
            for choice in choices:
                corners = [_highest_score(score, bounding_cube(part)) for part in choice.parts]
                self.limit = min(self.limit, max(corners, default=-1))
        return bounding_cube(condition)

    def _stages(self, cube: Cube) -> list[Stage]:
        score = self.scan.score
        weights = score.weights if isinstance(score, WeightedSum) else {}
        groups = []
        if isinstance(score, KernelSum):
            groups = [
                Group(number, score.groups[number], coefficient)
                for number, coefficient in enumerate(score.coefficients)
                if coefficient
            ]
        if self.scan.shortcuts:
            measured = {*cube, *(dimension for dimension, weight in weights.items() if weight)}
        else:
            measured = set(range(len(self.axes))).difference(*(group.sum.weights for group in groups))
        # Without a plan, the slow measures at least come last.
        order = sorted(measured, key=lambda dimension: (self.axes.measures[dimension].effort, dimension))
        return [*(Term(d, weights.get(d, 0), cube.get(d, FREE)) for d in order), *groups]

    def take_sieve(self) -> Sieve | None:
        """Puts a sieve before the stages, if sketches bound any of them. Each block then needs its table."""
        terms = [stage for stage in self.stages if isinstance(stage, Term)]
        sieve = Sieve(self.axes, {term.dimension: (term.weight, term.bounds[1]) for term in terms})
        self.sieve = sieve if sieve.sketches else None
        return self.sieve

    def assemble(self) -> None:
        """Sets `steps`, and for each stage in `spans` the numbers of its first and last step."""
        self.workspace = steps.WORKSPACE
        self.spans: list[tuple[int, int]] = []
        rows = []
        if self.sieve:
            self.spans.append((0, 0))
            rows.append(_step((0, 0, len(self.axes.spellings), 0), sifting(self.exponential)))
        for stage in self.stages:
            first = len(rows)
            rows += [self._term_step(stage)] if isinstance(stage, Term) else self._group_steps(stage)
            self.spans.append((first, len(rows) - 1))
        if self.undecided is not None and (tests := tests_of(self.undecided)):
            self.spans.append((len(rows), len(rows)))
            rows.append(self._test_step(tests))
        # Without a step every score is 0, and still has to be held against the limit.
        self.steps = np.array(rows or [_step(_NO_AXIS, steps.adding(False, False))], steps.STEP)
        if not self.scan.shortcuts:
            self.steps["prunes"][:-1] = False
        self.steps_at = self.steps.ctypes.data

    def _term_step(self, term: Term) -> _Row:
        axis = self.axes.entries[term.dimension]
        return _step(axis, steps.adding(self.exponential, term.bounds != FREE), term.weight, term.bounds)

    def _group_steps(self, group: Group) -> list[_Row]:
        gather, saved = steps.gathering(group.sum.exponential, self._only_repels), 0
        if group.unseen_before or group.unseen:
            saved = steps.WORKSPACE + group.number * steps.SHARED_CHUNK
            self.workspace = max(self.workspace, saved + steps.SHARED_CHUNK)
        gamma, rounds = cast(KernelSum, self.scan.score).gamma, (saved, group.unseen_before, group.unseen)
        return [
            *(
                _step(self.axes.entries[dimension], gather, weight)
                for dimension, weight in group.sum.weights.items()
                if weight or not self.scan.shortcuts
            ),
            _step(_NO_AXIS, steps.closing(), group.coefficient, gamma=gamma, rounds=rounds),
        ]

    def _test_step(self, tests: list[Test]) -> _Row:
        entries = self.axes.entries
        slots = {dimension: slot for slot, dimension in enumerate({at.dimension for at, _, _ in tests})}
        self._tests = np.array(
            [
                (*entries[at.dimension], at.low, at.high, slots[at.dimension], *onward)
                for at, *onward in tests
            ],
            steps.TEST,
        )
        # This step measures nothing itself, so its `column` is free to hold the number of slots.
        return _step((0, 0, len(slots), 0), steps.testing(), tests=(self._tests.ctypes.data, len(tests)))


def _step(
    axis: _Row,
    finish: int,
    weight: float = 0,
    bounds: tuple[float, float] = FREE,
    *,
    gamma: float = 0,
    tests: tuple[int, int] = (0, 0),
    rounds: tuple[int, int, int] = (0, 0, 0),
) -> _Row:
    return (*axis, weight * WHOLE, *bounds, gamma, True, finish, *tests, *rounds)


def _highest_score(score: WeightedSum, cube: Cube) -> int:
    total = 0.0
    for dimension, weight in score.weights.items():
        high = min(cube.get(dimension, FREE)[1], 1)
        total += weight * max(math.expm1(-high) / math.expm1(-1) if score.exponential else high, 0)
    return int((total + _ROUNDING) * WHOLE) + len(score.weights)


def _check(scan: Scan) -> None:
    score = scan.score
    for merge in score.groups if isinstance(score, KernelSum) else (score,):
        if merge.weights and not 0 <= min(merge.weights) <= max(merge.weights) < len(scan.dimensions):
            raise InvalidArgumentError("A score names a dimension that its scan does not have.")
        if min(merge.weights.values(), default=0) < 0 or not sum(merge.weights.values()) <= 1 + _ROUNDING:
            raise InvalidArgumentError("The weights of a score cannot be negative or sum to more than 1.")
    if isinstance(score, KernelSum):
        if (
            len(score.groups) != len(score.coefficients)
            or not sum(map(abs, score.coefficients)) <= 1 + _ROUNDING
        ):
            raise InvalidArgumentError(
                "Each group needs a coefficient, and their magnitudes sum to at most 1."
            )
        if not 0 <= score.gamma <= _LARGEST_GAMMA:
            raise InvalidArgumentError(f"gamma cannot be {score.gamma}.")
    if scan.count < 0:
        raise InvalidArgumentError("A scan cannot ask for a negative number of rows.")
    for id in scan.pinned:
        if len(id) != 2 * ID.itemsize or id.strip("0123456789abcdef"):
            raise InvalidArgumentError(f"{id!r:.80} is not an id.")
