"""The upper bound for a problem with a family: its local search, kept inside the problem's rows."""

from collections.abc import Iterator

import numpy as np

from ja_solver.solve.control import checkpoint, effort
from ja_solver.solve.families import Family
from ja_solver.solve.kernels import chance
from ja_solver.solve.kernels.moves import GRAIN, WALL
from ja_solver.solve.optimise.problem import Problem
from ja_solver.solve.rows import Floats, Longs, Point, Signs, to_literals, to_signs
from ja_solver.solve.sat import Oracle

# Costs are cut to this many bits, which leaves room in int64 for walls far higher than any sum of them.
_COST_BITS = 22
HOPELESS = 12
_FRUITLESS_WALKS = 4
_SATISFYING_EFFORT = 200_000


class LocalSearch:
    """Proposes points of the family. The pairs that rows mention get their values from SAT, and keep them."""

    def __init__(self, problem: Problem, family: Family) -> None:
        self._problem, self._family, self._state = problem, family, chance.new_state()
        costs = problem.costs[: family.variables]
        largest = max(int(costs.max(initial=0)), -int(costs.min(initial=0)))
        excess = max(0, largest.bit_length() - _COST_BITS)
        self._costs = (costs >> excess if excess else costs).astype(np.int64, copy=False) * GRAIN
        self._typical = min(problem.typical, largest) / 2**excess * GRAIN
        self._bound_columns = problem.constraints.rows.used()
        self._walls = np.zeros(0, np.int8)
        self._matrix = np.zeros((0, 0), np.int64)
        self._best: Longs | None = None
        checkpoint()

    def propose(self, values: Floats, passes: int, heat: float = 0.0) -> Point | None:
        """A good point, found from the values and the best earlier one; None if the rows allow no point.

        The search cools from `heat` times a typical cost. The point may still break a row or a fixed value.
        """
        problem, family = self._problem, self._family
        point, labels = np.where(problem.fixed == 0, problem.costs < 0, problem.fixed > 0), family.round(values)
        if len(self._bound_columns):
            if (meeting := self._meet_rows(values, labels)) is None:
                return None
            point[self._bound_columns] = meeting[self._bound_columns]
        self._raise_walls(point)
        labels = self._search(labels, passes, heat)
        self._best = labels if self._best is None else family.splice(self._matrix, self._best, labels)
        point[: family.variables] = family.point(self._best)
        return point

    def wander(self, optimum: Point) -> Iterator[Point]:
        """Other points as good as an optimal one, until a few walks in a row find nothing new."""
        family = self._family
        labels = family.labels(optimum[: family.variables]).astype(np.int64)
        cost, seen, fruitless = self._problem.cost(optimum), {optimum.tobytes()}, 0
        self._raise_walls(optimum)
        while fruitless < _FRUITLESS_WALKS:
            point = optimum.copy()
            point[: family.variables] = family.point(self._search(labels, fruitless, 0))
            fruitless += 1
            if (key := point.tobytes()) not in seen and self._problem.cost(point) == cost:
                seen.add(key)
                if self._problem.constraints.rows.hold(point):
                    fruitless = 0
                    yield point

    def _meet_rows(self, values: Floats, labels: Longs) -> Point | None:
        """A point near the values that obeys the rows if SAT finds one in time; None if there is none."""
        problem, columns, point = self._problem, self._bound_columns, values > 0
        rounded = np.concatenate([self._family.point(labels), point[self._family.variables :]])
        if problem.constraints.rows.hold(rounded) and (problem.fixed[columns] * to_signs(rounded[columns]) >= 0).all():
            return rounded
        with effort(_SATISFYING_EFFORT), Oracle(problem.constraints) as oracle:
            oracle.prefer(((columns + 1) * to_signs(point[columns])).tolist())
            return oracle.solve(to_literals(problem.fixed))
        return point

    def _search(self, labels: Longs, passes: int, heat: float) -> Longs:
        family = self._family
        heats = (GRAIN + heat * self._typical / max(passes, 1) * np.arange(passes, 0, -1)).astype(np.int64)
        family.improve(self._matrix, labels, heats, int(HOPELESS * self._typical) + GRAIN, self._state)
        checkpoint(20 + family.variables // 300 + (passes + 3) * family.elements // 5)
        return labels

    def _raise_walls(self, point: Point) -> None:
        """Make the search keep the fixed values, and those that the point gives to the rows' pairs."""
        walls: Signs = self._problem.fixed.copy()
        walls[self._bound_columns] = to_signs(point[self._bound_columns])
        if not np.array_equal(walls, self._walls):
            costs, self._walls, self._best = self._costs, walls, None
            if walls.any() and (closed := self._family.close(walls)) is not None:
                costs = costs - closed.astype(np.int64) * WALL
            checkpoint()
            self._matrix = self._family.matrix(costs)
            checkpoint()
