"""The two bounds of a search, which stay true whenever it is stopped."""

import math

from ja_solver.solve.optimise.problem import Problem
from ja_solver.solve.rows import Point


class Incumbent:
    """The best point known that costs less than a cutoff, and a bound below the cost of any such point."""

    def __init__(self, problem: Problem, cutoff: float = math.inf) -> None:
        self.problem = problem
        # The problem with the multipliers of its first bound, from which its ties are listed.
        self.bounded = problem
        self.point: Point | None = None
        # Integers, or infinity.
        self.upper: float = cutoff
        self.lower: float = problem.floor

    @property
    def closed(self) -> bool:
        """Whether nothing better can exist."""
        return self.lower >= self.upper

    def offer(self, point: Point | None) -> None:
        """Keep the point if it is better and allowed."""
        if point is not None and (cost := self.problem.cost(point)) < self.upper and self.problem.allows(point):
            self.point, self.upper = point, cost

    def prove(self, lower: float) -> None:
        """Take note of a lower bound."""
        self.lower = max(self.lower, min(lower, self.upper))
