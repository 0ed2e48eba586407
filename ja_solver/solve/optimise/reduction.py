"""Making a problem smaller: dropping its fixed variables, and cutting it into independent parts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ja_solver.solve.constraints import Constraints
from ja_solver.solve.control import checkpoint
from ja_solver.solve.kernels import rows as row_kernels
from ja_solver.solve.optimise.problem import Piece, Problem, Start
from ja_solver.solve.rows import Indices, Longs, Rows, Signs, by_label

# A family that leaves more clauses open stays a family, which finds the broken ones faster than a scan.
OPEN_CLAUSES = 20_000
OPEN_CLAUSES_PER_POOLED_ROW = 4
_NO_PRICES = np.zeros(0, np.int64)


def narrow(problem: Problem, fixed: Signs) -> Piece | None:
    """What is left of the problem under these values and all that they force; None if they clash."""
    rows, family, fixed = problem.constraints.rows, problem.constraints.family, fixed.copy()
    checkpoint(60 + len(rows.literals) // 100 + problem.variables // 100)
    if not row_kernels.propagate(rows, _NO_PRICES, 0, fixed):
        return None
    if family:
        if (closed := family.close(fixed)) is None:
            return None
        fixed[: family.variables] = closed
        checkpoint()
        most = OPEN_CLAUSES + OPEN_CLAUSES_PER_POOLED_ROW * problem.start.pool.size
        if (clauses := family.open_clauses(closed, most)) is None:
            return Piece(problem.having(fixed=fixed))
        rows = Rows.join([rows, clauses])
        if not row_kernels.propagate(rows, _NO_PRICES, 0, fixed):
            return None
    columns = np.flatnonzero(fixed == 0)
    renamed = np.empty(problem.variables, np.int64)
    renamed[columns] = np.arange(1, len(columns) + 1)
    rows, _ = row_kernels.restrict(rows, fixed, renamed)
    pool, origins = row_kernels.restrict(problem.start.pool, fixed, renamed)
    if not (rows.lengths.all() and pool.lengths.all()):
        return None
    base = fixed > 0
    smaller = _over(problem, columns, rows, pool, origins)
    return Piece(replace(smaller, tight=problem.tight or bool(family)), columns, base, problem.cost(base))


def _over(problem: Problem, columns: Indices, rows: Rows, pool: Rows, origins: Indices) -> Problem:
    values = problem.start.values
    return Problem(
        Constraints(len(columns), rows),
        problem.costs[columns],
        np.zeros(len(columns), np.int8),
        int(np.searchsorted(columns, problem.shown)),
        Start(pool, problem.start.multipliers[origins], None if values is None else values[columns]),
        problem.tight,
    )


class Parts:
    """The independent parts of a problem that has no family and no fixed variable."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        # The pool comes first, so that a dual's prices line up with these rows.
        self.rows = Rows.join([problem.start.pool, problem.constraints.rows])
        self.labels = row_kernels.components(self.rows, problem.variables)
        self.sizes = np.bincount(self.labels)

    def __len__(self) -> int:
        return len(self.sizes)

    def owners(self, rows: Rows) -> Longs:
        """The part that each row lies in."""
        return self.labels.take(np.abs(rows.literals[rows.starts[:-1]]) - 1)

    def pieces(self, chosen: Indices) -> Iterator[tuple[Indices, Problem]]:
        """The columns and the problem of each chosen part."""
        problem = self._problem
        if len(self) == 1:
            yield from ((np.arange(problem.variables), problem) for _ in chosen)
            return
        columns, column_starts = by_label(self.labels, len(self))
        renamed = np.empty(problem.variables, np.int64)
        renamed[columns] = np.arange(1, problem.variables + 1) - column_starts[self.labels[columns]]
        rows, pool = problem.constraints.rows, problem.start.pool
        row_numbers, row_starts = by_label(self.owners(rows), len(self))
        pool_numbers, pool_starts = by_label(self.owners(pool), len(self))
        for part in chosen:
            checkpoint(60)
            own = columns[column_starts[part] : column_starts[part + 1]]
            own_rows = rows.take(row_numbers[row_starts[part] : row_starts[part + 1]])
            origins = pool_numbers[pool_starts[part] : pool_starts[part + 1]]
            yield (own, _over(problem, own, own_rows.renamed(renamed), pool.take(origins).renamed(renamed), origins))
