"""Cutting a problem with a family into blocks of elements, and putting their points together again."""

from dataclasses import dataclass

import numpy as np

from ja_solver.exact import Integers
from ja_solver.solve.constraints import Constraints
from ja_solver.solve.families import Family, Rankings
from ja_solver.solve.optimise.incumbent import Incumbent
from ja_solver.solve.optimise.problem import Problem
from ja_solver.solve.rows import Indices, Longs, Point

# Smaller blocks are solved together up to this size, since setting a search up takes longer than running it.
_JOINT_ELEMENTS = 60
_MOST_WRITTEN = 300_000
SPARSE_ELEMENTS = 20
SPARSE_SHARE = 0.3


@dataclass
class Block:
    """Some `elements` of the family, the `columns` of their variables, and the search for their best values."""

    elements: Indices
    columns: Indices | slice
    incumbent: Incumbent


def _is_overgrown(constraints: Constraints) -> bool:
    """Whether linear rows shape the problem more than its family, which is small enough to write out."""
    rows, family = constraints.rows, constraints.family
    assert family is not None
    return bool(
        rows.size and family.clauses <= _MOST_WRITTEN and rows.lengths[~rows.clause_mask()].sum() > 2 * family.variables
    )


def is_sparse(constraints: Constraints, costs: Integers) -> bool:
    """Whether this is a ranking in which so few pairs matter that cycles through them beat triangles."""
    if not isinstance(family := constraints.family, Rankings) or family.elements < SPARSE_ELEMENTS:
        return False
    used = np.count_nonzero(costs[: family.variables]) + len(constraints.rows.literals)
    return bool(used < SPARSE_SHARE * family.variables)


def _without_idle_pairs(constraints: Constraints, costs: Integers) -> tuple[Constraints, Indices]:
    from ja_solver.solve.families.sparse import SparseRankings

    family, matters = constraints.family, costs != 0
    assert family is not None
    matters[constraints.rows.columns()] = matters[family.variables :] = True
    kept = np.flatnonzero(matters)
    return constraints.over(kept, SparseRankings(family.elements, *family.pair(kept[kept < family.variables]))), kept


class Blocks:
    """The parts of a problem that need a search, smallest first. Every other variable can have its cheaper value."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._whole = problem, Incumbent(problem)
        self._numbers: Longs | None = None
        self.each = [Block(np.zeros(0, np.int64), slice(None), self._whole)]

    def split(self, family: Family) -> None:
        """Replace the whole by its blocks, which inherit its point and its multipliers."""
        problem, constraints = self._problem, self._problem.constraints
        tied = constraints.elements_in_rows()
        self._numbers = numbers = family.blocks(problem.wishes[: family.variables], tied)
        sizes = np.bincount(numbers)
        # The block that takes the rows and the variables beyond the family's, if there are any.
        has_more = not constraints.only_family
        bearer = int(numbers[tied[0] if len(tied) else 0]) if has_more else -1
        batches, filled = list[list[int]](), _JOINT_ELEMENTS
        for number in sorted(np.flatnonzero(sizes > 2).tolist(), key=lambda number: sizes[number]):
            if number != bearer:
                if filled + sizes[number] > _JOINT_ELEMENTS:
                    batches.append([])
                    filled = 0
                batches[-1].append(number)
                filled += sizes[number]
        pairs_only = Constraints(family.variables, family=family)
        self.each = [self._block(pairs_only, batch) for batch in batches]
        self.each += [self._block(constraints, [bearer])] if has_more else []

    def _block(self, constraints: Constraints, numbers: list[int]) -> Block:
        assert self._numbers is not None
        chosen = np.zeros(len(self._numbers), bool)
        chosen[numbers] = True
        elements = np.flatnonzero(chosen[self._numbers])
        own, columns = constraints.among(elements)
        if _is_overgrown(own):
            own = own.written_out()
        elif is_sparse(own, costs := self._problem.costs[columns]):
            own, kept = _without_idle_pairs(own, costs)
            columns = columns[kept]
        problem = Problem(own, self._problem.costs[columns], np.zeros(own.variables, np.int8), own.variables)
        block = Block(elements, columns, Incumbent(problem))
        if self._whole.point is not None:
            block.incumbent.offer(self._whole.point[columns])
            block.incumbent.bounded = problem.having(start=self._whole.bounded.start.within(columns))
        return block

    def assemble(self, points: list[Point]) -> Point:
        """The whole problem's point, from one for each block."""
        family = self._problem.constraints.family
        if self._numbers is None or family is None:
            return points[0]
        point, inner = self._problem.costs < 0, np.zeros(family.elements, np.int64)
        # In a block of two, the second element moves only if the pair's cheaper value asks for it.
        order = self._numbers.argsort(kind="stable")
        couples = order[np.bincount(self._numbers)[self._numbers[order]] == 2]
        first, second = couples[::2], couples[1::2]
        related = point[family.column(first, second)]
        inner[second] = np.where(related, family.mirror < 0, -1)
        for block, own in zip(self.each, points, strict=True):
            smaller = block.incumbent.problem.constraints.family or type(family)(len(block.elements))
            inner[block.elements] = smaller.labels(own[: smaller.variables])
            if len(own) > smaller.variables:
                point[family.variables :] = own[smaller.variables :]
        keys = self._numbers * (family.elements + 1) + inner
        point[: family.variables] = family.point(np.sort(keys).searchsorted(keys))
        return point
