"""The entry to the optimiser: cut a problem into blocks, solve each, and answer questions about the optima."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ja_solver.exact import Integers, narrow
from ja_solver.solve.constraints import Constraints
from ja_solver.solve.control import Reason, Stopped, effort, overtime, progress
from ja_solver.solve.optimise.incumbent import Incumbent
from ja_solver.solve.optimise.libraries import CoreGuided
from ja_solver.solve.optimise.problem import Problem, Start
from ja_solver.solve.rows import Indices, Point, Rows
from ja_solver.solve.sat import Oracle
from ja_solver.solve.solutions import Solutions, distinct

# RC2 solves problems up to these sizes sooner than the compiled kernels load.
SMALL_VARIABLES = 200
SMALL_FAMILY = 7
SMALL_WEIGHTED_ROWS = 16
SMALL_EFFORT = 8_000
_WORK_FOR_ANY_POINT = 200_000


def _is_small(problem: Problem) -> bool:
    rows, family = problem.constraints.rows, problem.constraints.family
    return (
        problem.variables <= SMALL_VARIABLES
        and (not family or family.elements <= SMALL_FAMILY)
        and (not rows.size or rows.lengths[~rows.clause_mask()].sum() <= SMALL_WEIGHTED_ROWS)
    )


class Optimum(Solutions):
    """The least total cost of the true variables, and the points that have it.

    The time limit or Ctrl-C does not raise here: `stopped` says which came, `point` is the best so far (if any),
    and `lower` is proven. Only a `proven` optimum can be listed or searched.
    """

    def __init__(
        self,
        constraints: Constraints,
        costs: Integers,
        shown: int | None = None,
        *,
        scale: tuple[float, float] = (0, 1),
    ) -> None:
        """`costs` may stop short of the last variables. Progress shows a cost as `scale[0] + scale[1] * cost`."""
        self.constraints, self._scale = constraints, scale
        self.shown = constraints.variables if shown is None else shown
        costs = _padded(narrow(np.asarray(costs)), constraints.variables)
        self._problem = Problem(constraints, costs, np.zeros(len(costs), np.int8), self.shown)
        self._blocks: list[tuple[Indices, Incumbent]] = []
        self.stopped: Reason | None = None
        base = self._cut_into_blocks()
        try:
            self._solve_blocks()
        except Stopped as stop:
            if stop.reason == "effort":
                raise
            self.stopped = stop.reason
        self.point = self._assemble(base)
        self.cost = None if self.point is None else self._problem.cost(self.point)
        self.lower = self._total(upper=False)

    @property
    def proven(self) -> bool:
        """Whether `cost` is the least, or, where it is None, no point exists."""
        return self.lower == (math.inf if self.cost is None else self.cost)

    def _cut_into_blocks(self) -> Point:
        """Fill `_blocks`, and return a point that is optimal outside them."""
        problem, family, rows = self._problem, self.constraints.family, self.constraints.rows
        point = problem.costs < 0
        if not family or _is_small(problem):
            self._blocks.append((np.arange(problem.variables), Incumbent(problem)))
            return point
        pairs, tied = family.variables, self.constraints.elements_in_rows()
        wishes = point.view(np.int8) - (problem.costs > 0).view(np.int8)
        groups, labels = family.blocks(wishes[:pairs], tied)
        point[:pairs] = family.point(labels)
        has_extras = problem.variables > pairs or rows.size > 0
        for group in groups:
            has_rows = tied[0] in group if len(tied) else group is groups[0] and has_extras
            if len(group) < 3 and not has_rows:
                continue
            whole = self.constraints if has_rows else Constraints(pairs, family=family)
            constraints, columns = whole.among(np.array(group))
            block = Problem(constraints, problem.costs[columns], np.zeros(len(columns), np.int8), len(columns))
            self._blocks.append((columns, Incumbent(block)))
        self._blocks.sort(key=lambda block: len(block[0]))
        return point

    def _solve_blocks(self) -> None:
        for number, (columns, block) in enumerate(self._blocks):
            problem = block.problem
            if _is_small(problem):
                with effort(SMALL_EFFORT), CoreGuided(problem) as solver:
                    block.offer(next(solver.optima(), None))
                    block.prove(math.inf)
            elif not problem.constraints.family:
                block.offer(problem.costs < 0)
            if not block.closed:
                from ja_solver.solve.optimise.search import Search

                search = Search(problem, tell=self._tell)
                self._blocks[number] = columns, search
                search.run()

    def _total(self, upper: bool) -> float:
        bounds = [block.upper if upper else block.lower for _, block in self._blocks]
        if math.inf in bounds:
            return math.inf
        return self._problem.floor + sum(bounds) - sum(block.problem.floor for _, block in self._blocks)

    def _tell(self) -> None:
        offset, factor = self._scale
        low, high = sorted(offset + factor * self._total(upper) for upper in (False, True))
        progress(f"{low:,.12g} ≤ score ≤ {high:,.12g}")

    def _assemble(self, point: Point) -> Point | None:
        for columns, block in self._blocks:
            if block.point is None and not block.closed:
                block.offer(_any_point(block.problem))
            if block.point is None:
                return None
            point[columns] = block.point
        if not self.constraints.hold(point):
            raise AssertionError("the optimiser's point breaks a constraint")
        return point

    @cached_property
    def _bounded(self) -> Problem:
        """The whole problem with the blocks' multipliers, and with the values that every optimum has."""
        assert self.point is not None
        problem = self._problem
        fixed = (problem.costs < 0).view(np.int8) - (problem.costs > 0).view(np.int8)
        values, starts = np.where(self.point, 0.5, -0.5), []
        for columns, block in self._blocks:
            if block.upper > block.problem.floor:
                fixed[columns] = 0
                start = getattr(block, "bounded", block.problem).start
                starts.append(replace(start, pool=start.pool.renamed(columns + 1)))
        multipliers = np.concatenate([np.zeros(0), *(start.multipliers for start in starts)])
        return replace(problem, fixed=fixed, start=Start(Rows.join(s.pool for s in starts), multipliers, values))

    @cached_property
    def _solved_by_cores(self) -> bool:
        return _is_small(self._problem) and type(self._blocks[0][1]) is Incumbent

    def __iter__(self) -> Iterator[Point]:
        return distinct(self._optima(), self.shown)

    def _optima(self) -> Iterator[Point]:
        if self.point is None or self.cost is None:
            return
        yield self.point
        if self._solved_by_cores:
            with CoreGuided(self._problem) as solver:
                yield from solver.optima()
            return
        from ja_solver.solve.optimise.local import LocalSearch
        from ja_solver.solve.optimise.ties import ties

        if family := self.constraints.family:
            yield from LocalSearch(self._problem, family).wander(self.point)
        yield from ties(self._bounded, self.cost, self.point)

    def find(self, extra: Constraints) -> Point | None:
        assert self.cost is not None
        constraints = self.constraints.with_rows(extra.rows, extra.variables)
        if self._solved_by_cores:
            other = Optimum(constraints, self._problem.costs, self.shown)
            if other.stopped:
                raise Stopped(other.stopped)
            return other.point if other.cost == self.cost else None
        from ja_solver.solve.optimise.ties import member_of

        bounded, count = self._bounded, constraints.variables
        assert bounded.start.values is not None
        start = replace(bounded.start, values=_padded(bounded.start.values, count))
        problem = Problem(constraints, _padded(bounded.costs, count), _padded(bounded.fixed, count), self.shown, start)
        return member_of(problem, self.cost)

    def largest(self) -> Point:
        if self._solved_by_cores:
            return super().largest()
        from ja_solver.solve.optimise.ties import ties

        assert self.cost is not None
        return next(ties(self._bounded, self.cost, self.point, in_order=True))


def _padded(values: Integers, length: int) -> Integers:
    return values if len(values) == length else np.concatenate([values, np.zeros(length - len(values), values.dtype)])


def _any_point(problem: Problem) -> Point | None:
    """A point for a block that the search had no time for, from a moment's work past the limit."""
    constraints, family = problem.constraints, problem.constraints.family
    point = problem.costs < 0
    if family:
        point[: family.variables] = family.point(family.guess(problem.costs))
    if constraints.hold(point):
        return point
    with overtime(_WORK_FOR_ANY_POINT), Oracle(constraints) as oracle:
        columns = np.unique(constraints.rows.columns())
        oracle.prefer(((columns + 1) * np.where(point[columns], 1, -1)).tolist())
        return oracle.solve()
    return None
