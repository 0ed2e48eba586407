"""A minimisation problem, and the smaller problems that stand for parts of it."""

import math
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ja_solver.exact import Integers
from ja_solver.solve.constraints import Constraints
from ja_solver.solve.rows import NO_ROWS, Floats, Indices, Point, Rows, Signs, to_signs


@dataclass(frozen=True, eq=False)
class Start:
    """Where a dual ascent left off: implied rows, their multipliers, and the values of the variables."""

    pool: Rows = NO_ROWS
    multipliers: Floats = field(default_factory=lambda: np.zeros(0))
    values: Floats | None = None

    def within(self, columns: Indices) -> "Start":
        """The part that lies on these variables, under their positions as numbers."""
        assert self.values is not None
        renamed = np.zeros(len(self.values), np.int32)
        renamed[columns] = np.arange(1, len(columns) + 1)
        inside = self.pool.totals(renamed[self.pool.columns()] == 0) == 0
        return Start(self.pool.take(inside).renamed(renamed), self.multipliers[inside], self.values[columns])


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise the total cost of the true variables, some of which may be fixed."""

    constraints: Constraints
    costs: Integers
    fixed: Signs
    # Points that agree on this many first variables count as one.
    shown: int
    start: Start = field(default_factory=Start)
    # Whether the rows come from a family, whose relaxation is known to be strong.
    tight: bool = False

    @property
    def variables(self) -> int:
        """The number of variables."""
        return len(self.costs)

    def cost(self, point: Point) -> int:
        """The exact cost of a point."""
        return int(self.costs @ point.view(np.int8))

    def allows(self, point: Point) -> bool:
        """Whether the point has the fixed values and obeys the constraints."""
        return not (self.fixed.any() and (self.fixed * to_signs(point) < 0).any()) and self.constraints.hold(point)

    def fixing(self, columns: Indices | int, signs: Signs | int) -> "Problem":
        """The problem with more variables fixed."""
        fixed = self.fixed.copy()
        fixed[columns] = signs
        return self.having(fixed=fixed)

    def having(self, **changes: Signs | Start) -> "Problem":
        """The problem with other `fixed` values or another `start`, and what is known of its costs."""
        problem = copy(self)
        vars(problem).update(changes)
        return problem

    def with_units(self) -> Constraints:
        """The constraints, with a row for each fixed variable."""
        known = np.flatnonzero(self.fixed)
        return self.constraints.with_rows(Rows.of_units((known + 1) * self.fixed[known]))

    @cached_property
    def wishes(self) -> Signs:
        """Each variable's cheaper value."""
        signs: Signs = (self.costs < 0).view(np.int8) - (self.costs > 0).view(np.int8)
        return signs

    @cached_property
    def floor(self) -> int:
        """The cost if every variable could have its cheaper value."""
        return int(np.minimum(self.costs, 0).sum())

    @cached_property
    def ceiling(self) -> int:
        """The cost if every variable had its dearer value."""
        return int(self.costs.sum()) - self.floor

    @cached_property
    def typical(self) -> float:
        """The mean size of a sample of the costs that are not zero."""
        sample = self.costs[:: 1 + self.variables // 500]
        sample = sample if np.count_nonzero(sample) > 20 else self.costs
        return max(1.0, float(np.abs(sample).sum()) / max(1, int(np.count_nonzero(sample))))

    @cached_property
    def grain(self) -> int:
        """The greatest number that divides every cost, and so every total."""
        divisor = math.gcd(*self.costs[:: max(1, self.variables // 24)].tolist())
        if divisor != 1 and (divisor == 0 or (self.costs // divisor * divisor != self.costs).any()):
            divisor = abs(int(np.gcd.reduce(self.costs))) if self.variables else 0
        return divisor or 1


@dataclass(frozen=True, eq=False)
class Piece:
    """A problem over some `columns` of a larger one, whose other variables have their values in `base`."""

    problem: Problem
    columns: Indices | None = None
    base: Point | None = None
    offset: int = 0

    def lift(self, point: Point) -> Point:
        """The larger problem's point."""
        if self.base is None:
            return point
        whole = self.base.copy()
        whole[self.columns] = point
        return whole

    def project(self, values: NDArray[Any]) -> NDArray[Any]:
        """Of a value for each variable of the larger problem, those of this one."""
        return values if self.columns is None else values[self.columns]

    def then(self, inner: "Piece") -> "Piece":
        """A piece of this piece's problem, as a piece of the larger one."""
        if inner.base is None:
            return replace(self, problem=inner.problem)
        columns = inner.columns if self.columns is None else self.columns[inner.columns]
        return Piece(inner.problem, columns, self.lift(inner.base), self.offset + inner.offset)
