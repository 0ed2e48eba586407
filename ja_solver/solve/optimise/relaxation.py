"""The lower bound: floats propose multipliers, and integers prove what they are worth."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ja_solver.solve.control import checkpoint
from ja_solver.solve.kernels import ascent, chance, triangles
from ja_solver.solve.kernels import rows as row_kernels
from ja_solver.solve.optimise.problem import Problem, Start
from ja_solver.solve.rows import NO_ROWS, Longs, Point, Rows, Signs

_SWEEPS = 10
_STEP = 3.0
_FINEST_GRID = 40


@dataclass(frozen=True, eq=False)
class Dual:
    """An exact lower bound. `total`, the rows' prices and the reduced costs are in units of 2 ** -shift."""

    problem: Problem
    shift: int
    total: int
    prices: Longs
    reduced: Longs

    @classmethod
    def of(cls, problem: Problem) -> "Dual":
        """The bound of the problem's multipliers, floored to the finest grid on which nothing can overflow."""
        pool, multipliers = problem.start.pool, problem.start.multipliers
        mass = ascent.mass(pool, multipliers, problem.costs.astype(np.float64))
        shift = min(_FINEST_GRID, 59 - math.ceil(math.log2(mass)))
        prices = np.ldexp(multipliers, shift).astype(np.int64)
        reduced = _shifted(problem.costs, shift).astype(np.int64, copy=False)
        return cls(problem, shift, int(ascent.price(pool, prices, reduced, problem.fixed)), prices, reduced)

    @property
    def lower(self) -> int:
        """The least cost that a point can have."""
        grain = self.problem.grain
        return int(-(_shifted(-self.total, -self.shift) // grain) * grain)

    def budget(self, target: float) -> int:
        """The greatest penalty of a point that costs at most the target."""
        if target == math.inf:
            return 2**61
        grain = self.problem.grain
        return max(-1, min(2**61, int(_shifted(int(target) // grain * grain, self.shift)) - self.total))

    def settled(self, target: float) -> Signs | None:
        """The values that all points of at most the target cost share, as far as this bound shows them."""
        budget, fixed = self.budget(target), self.problem.fixed
        cheaper = (self.reduced < -budget).view(np.int8) - (self.reduced > budget).view(np.int8)
        fixed = fixed + cheaper * (fixed == 0)
        possible = budget >= 0 and row_kernels.propagate(self.problem.start.pool, self.prices, budget, fixed)
        return fixed if possible else None


def _shifted(number: "int | Longs", shift: int) -> "Longs":
    return number << shift if shift >= 0 else number >> -shift  # type: ignore[return-value]


class Relaxation:
    """Dual ascent over a pool of rows, which gains the rows that the values break and loses the idle ones."""

    def __init__(self, problem: Problem) -> None:
        self._problem, start = problem, problem.start
        self._costs = problem.costs.astype(np.float64)
        sample = np.abs(self._costs[:: max(1, problem.variables // 500)])
        typical = sample.sum() / np.count_nonzero(sample) if sample.any() else np.abs(self._costs).max(initial=1)
        self._step = _STEP / typical
        self._state = chance.new_state()
        self.values = np.sign(self._costs) * -0.5 if start.values is None else start.values.copy()
        self._pool, self._multipliers = start.pool, start.multipliers * self._step
        self._pull = ascent.pulls(self._pool, self._multipliers, self.values, self._costs, problem.fixed, self._step)
        self.estimate = -math.inf
        self._best = start.pool, start.multipliers

    def advance(self, member: Point | None) -> None:
        """One proximal step. With a family, `member` is any point of it; a good one saves time."""
        constraints = self._problem.constraints
        for _ in range(2):
            fresh = NO_ROWS
            if constraints.rows.size:
                fresh = constraints.rows.take(row_kernels.violated(constraints.rows, self._pull, 1e-6))
            if (family := constraints.family) and member is not None:
                broken = triangles.separate(self._pull, member, family.elements, family.mirror, self._state)
                fresh = Rows.join([fresh, broken])
            self._pool, self._multipliers = row_kernels.merge(self._pool, self._multipliers, fresh)
            ascent.ascend(self._pool, self._multipliers, self._pull, _SWEEPS)
            scanned = len(constraints.rows.literals) + self._problem.variables
            checkpoint(20 + scanned // 500 + len(self._pool.literals) // 40)
        estimate = ascent.recentre(self._pool, self._multipliers, self._pull, self.values, self._costs, self._step)
        if estimate > self.estimate:
            self.estimate, self._best = estimate, (self._pool, self._multipliers / self._step)

    def problem(self) -> Problem:
        """The problem, carrying the best multipliers so far."""
        return replace(self._problem, start=Start(*self._best, self.values))
