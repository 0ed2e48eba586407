"""The entry to the optimiser: cut a problem into blocks, solve each, and answer questions about the optima."""

import math
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from ja_solver.exact import Integers, narrow
from ja_solver.solve.constraints import Constraints
from ja_solver.solve.control import Reason, Stopped, checkpoint, current_listener, effort, overtime, progress
from ja_solver.solve.families import Rankings
from ja_solver.solve.optimise.blocks import Block, Blocks, is_sparse
from ja_solver.solve.optimise.incumbent import Incumbent
from ja_solver.solve.optimise.libraries import CoreGuided
from ja_solver.solve.optimise.problem import Problem, Start
from ja_solver.solve.rows import Point, Rows
from ja_solver.solve.sat import Oracle
from ja_solver.solve.solutions import Solutions, distinct

# RC2 solves problems up to these sizes sooner than the compiled kernels load.
SMALL_VARIABLES = 200
SMALL_FAMILY_CLAUSES = 500
SMALL_ENCODING = 4_000
SMALL_EFFORT = 8_000
# RC2 blocks each tie with a clause, which slows the next ones down.
MOST_BLOCKED = 5_000
# Below, the blocks are often small enough for RC2; above, one round is too long to go unchecked.
OPENING_ELEMENTS = range(20, 1001)
_WORK_FOR_ANY_POINT = 200_000


def _is_small(problem: Problem) -> bool:
    rows, family = problem.constraints.rows, problem.constraints.family
    return (
        problem.variables <= SMALL_VARIABLES
        and (not family or family.clauses <= SMALL_FAMILY_CLAUSES)
        and (not rows.size or _encoded_size(rows) <= SMALL_ENCODING)
    )


def _encoded_size(rows: Rows) -> float:
    """Roughly the gates that the rows other than clauses need."""
    widths = np.minimum(rows.degrees, 2 ** np.minimum(rows.lengths / 2, 60))
    return float((rows.lengths * widths)[~rows.clause_mask()].sum())


def _suits_opening(problem: Problem) -> bool:
    family = problem.constraints.family
    return (
        isinstance(family, Rankings)
        and family.elements in OPENING_ELEMENTS
        and problem.constraints.only_family
        and problem.costs.dtype == np.int64
        and problem.ceiling - problem.floor < 2**50
        and not is_sparse(problem.constraints, problem.costs)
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
        self._cut = Blocks(self._problem)
        self.stopped: Reason | None = None
        try:
            self._solve()
        except Stopped as stop:
            if stop.reason == "effort":
                raise
            self.stopped = stop.reason
        with overtime(None) if self.stopped else nullcontext():
            self.point = self._assemble()
        self.cost = None if self.point is None else self._problem.cost(self.point)
        self.lower = self._total(upper=False)

    @property
    def proven(self) -> bool:
        """Whether `cost` is the least, or, where it is None, no point exists."""
        return self.lower == (math.inf if self.cost is None else self.cost)

    def _solve(self) -> None:
        problem, family, whole = self._problem, self.constraints.family, self._cut.each[0].incumbent
        if _suits_opening(problem):
            from ja_solver.solve.optimise import opening

            assert family is not None
            opening.attempt(whole, family.elements)
        if family and not whole.closed and not _is_small(problem):
            self._cut.split(family)
        for block in self._cut.each:
            if not block.incumbent.closed:
                self._solve_block(block)

    def _solve_block(self, block: Block) -> None:
        incumbent, problem = block.incumbent, block.incumbent.problem
        if _is_small(problem):
            with effort(SMALL_EFFORT), CoreGuided(problem) as solver:
                incumbent.offer(next(solver.optima(), None))
                incumbent.prove(math.inf)
        elif not problem.constraints.family:
            incumbent.offer(problem.costs < 0)
        if not incumbent.closed:
            checkpoint()
            from ja_solver.solve.optimise.search import Search

            block.incumbent = search = Search(incumbent.bounded, tell=self._tell)
            search.offer(incumbent.point)
            search.prove(incumbent.lower)
            search.run()

    def _total(self, upper: bool) -> float:
        incumbents = [block.incumbent for block in self._cut.each]
        bounds = [incumbent.upper if upper else incumbent.lower for incumbent in incumbents]
        if math.inf in bounds:
            return math.inf
        return self._problem.floor + sum(bounds) - sum(incumbent.problem.floor for incumbent in incumbents)

    def _tell(self) -> None:
        if current_listener():
            offset, factor = self._scale
            low, high = sorted(offset + factor * self._total(upper) for upper in (False, True))
            progress(f"{low:,.12g} ≤ score ≤ {high:,.12g}".replace("inf", "∞"))

    def _assemble(self) -> Point | None:
        points = []
        for incumbent in (block.incumbent for block in self._cut.each):
            if incumbent.point is None and not incumbent.closed:
                incumbent.offer(_any_point(incumbent.problem))
            if incumbent.point is None:
                return None
            points.append(incumbent.point)
        point = self._cut.assemble(points)
        # The family's part was made from labels, and so obeys it.
        if not self.constraints.rows.hold(point):
            raise AssertionError("the optimiser's point breaks a constraint")
        return point

    @cached_property
    def _bounded(self) -> Problem:
        """The whole problem with the blocks' multipliers, and with the values that every optimum has."""
        assert self.point is not None
        fixed, starts = self._problem.wishes.copy(), []
        for block in self._cut.each:
            if block.incumbent.upper > block.incumbent.problem.floor:
                fixed[block.columns] = 0
                start = block.incumbent.bounded.start
                starts.append(replace(start, pool=start.pool.renamed(np.arange(1, len(fixed) + 1)[block.columns])))
        multipliers = np.concatenate([np.zeros(0), *(start.multipliers for start in starts)])
        start = Start(Rows.join(start.pool for start in starts), multipliers, np.where(self.point, 0.5, -0.5))
        return self._problem.having(fixed=fixed, start=start)

    @cached_property
    def _solved_by_cores(self) -> bool:
        return _is_small(self._problem) and type(self._cut.each[0].incumbent) is Incumbent

    def __iter__(self) -> Iterator[Point]:
        return distinct(self._optima(), self.shown)

    def _optima(self) -> Iterator[Point]:
        if self.point is None or self.cost is None:
            return
        yield self.point
        if self._solved_by_cores:
            with CoreGuided(self._problem) as solver:
                optima = solver.optima()
                yield from islice(optima, MOST_BLOCKED)
                if next(optima, None) is None:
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
        columns = constraints.rows.used()
        oracle.prefer(((columns + 1) * np.where(point[columns], 1, -1)).tolist())
        solved = oracle.solve()
        return None if solved is None else solved[: problem.variables]
    return None
