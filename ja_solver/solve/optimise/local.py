"""The upper bound for a problem with a family: its local search, kept inside the problem's rows."""

from collections.abc import Iterator

import numpy as np

from ja_solver.solve.control import checkpoint
from ja_solver.solve.families import Family
from ja_solver.solve.kernels import chance
from ja_solver.solve.optimise.problem import Problem
from ja_solver.solve.rows import Floats, Longs, Point, Signs, to_literals, to_signs
from ja_solver.solve.sat import Oracle

_DESCENTS = 50
# The search adds costs up in int64, with room for walls far higher than any of them.
_COST_BITS = 34
_FRUITLESS_WALKS = 4


class LocalSearch:
    """Proposes points of the family. The pairs that rows mention get their values from SAT, and keep them."""

    def __init__(self, problem: Problem, family: Family) -> None:
        self._problem, self._family, self._state = problem, family, chance.new_state()
        costs = problem.costs[: family.variables]
        excess = max(int(costs.max(initial=0)), -int(costs.min(initial=0))).bit_length() - _COST_BITS
        self._costs = (costs >> excess if excess > 0 else costs).astype(np.int64, copy=False)
        self._bound_columns = np.unique(problem.constraints.rows.columns())
        self._walls: Signs | None = None
        self._matrix: Longs | None = None

    def propose(self, values: Floats, walks: int) -> Point | None:
        """A good point near the values, or None if the rows allow none. It may still break a row."""
        problem, family = self._problem, self._family
        point = np.where(problem.fixed == 0, problem.costs < 0, problem.fixed > 0)
        if len(self._bound_columns):
            known = np.zeros_like(problem.fixed)
            known[self._bound_columns] = to_signs(values[self._bound_columns] > 0)
            with Oracle(problem.constraints) as oracle:
                oracle.prefer(to_literals(known))
                if (solved := oracle.solve(to_literals(problem.fixed))) is None:
                    return None
            point[self._bound_columns] = solved[self._bound_columns]
        return self._search(point, family.round(values), _DESCENTS, walks)

    def wander(self, optimum: Point) -> Iterator[Point]:
        """Other points as good as an optimal one, until a few walks in a row find nothing new."""
        labels = self._family.labels(optimum[: self._family.variables]).astype(np.int64)
        cost, seen, fruitless = self._problem.cost(optimum), {optimum.tobytes()}, 0
        while fruitless < _FRUITLESS_WALKS:
            point = self._search(optimum.copy(), labels, 0, 1 + fruitless)
            fruitless += 1
            if (key := point.tobytes()) not in seen and self._problem.cost(point) == cost:
                seen.add(key)
                if self._problem.constraints.rows.hold(point):
                    fruitless = 0
                    yield point

    def _search(self, point: Point, labels: Longs, descents: int, walks: int) -> Point:
        family = self._family
        family.improve(self._cost_matrix(point), labels, descents, walks, self._state)
        point[: family.variables] = family.point(labels)
        checkpoint(20 + family.variables * min(descents, 4) // 300 + walks * family.elements // 10)
        return point

    def _cost_matrix(self, point: Point) -> Longs:
        walls = self._problem.fixed.copy()
        walls[self._bound_columns] = to_signs(point[self._bound_columns])
        if self._matrix is None or not np.array_equal(walls, self._walls):  # type: ignore[arg-type]
            costs, self._walls = self._costs, walls
            if walls.any() and (closed := self._family.close(walls)) is not None:
                costs = costs - (closed.astype(np.int64) << _COST_BITS + 14)
            self._matrix = self._family.matrix(costs)
        return self._matrix
