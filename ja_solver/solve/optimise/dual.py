"""What multipliers prove, in exact integers."""

import math
from dataclasses import dataclass

import numpy as np

from ja_solver.solve.kernels import ascent
from ja_solver.solve.kernels import rows as row_kernels
from ja_solver.solve.optimise.problem import Problem
from ja_solver.solve.rows import Longs, Signs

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
    def of(cls, problem: Problem, finest: int = _FINEST_GRID) -> "Dual":
        """The bound of the problem's multipliers, floored to the finest grid on which nothing can overflow."""
        pool, multipliers = problem.start.pool, problem.start.multipliers
        mass = ascent.mass(pool, multipliers, problem.ceiling - problem.floor + 0.0)
        shift = min(finest, 59 - math.ceil(math.log2(mass)))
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
