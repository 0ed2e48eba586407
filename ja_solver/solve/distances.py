"""How far a partial assignment must move before one of its literals can be false."""

import numpy as np

from ja_solver.solve.constraints import Constraints
from ja_solver.solve.control import Stopped, checkpoint
from ja_solver.solve.optimise.optimum import Optimum
from ja_solver.solve.rows import Longs, Point, Rows, Signs, by_label
from ja_solver.solve.sat import Oracle
from ja_solver.solve.screening import consequences, extension

# A repair that takes more steps is left to the optimiser.
REPAIR_STEPS = 100_000
# The optimiser answers this many questions sooner than the compiled repair loads.
FEW_QUESTIONS = 600


class Reversals:
    """For some number of `assignments` of the first `given` variables, under one set of constraints."""

    def __init__(self, constraints: Constraints, given: int, assignments: int) -> None:
        self._constraints, rows = constraints, constraints.rows
        self._repairs = not constraints.family and rows.clause_mask().all() and given * assignments > FEW_QUESTIONS
        entries, self._starts = by_label(rows.columns(), constraints.variables)
        self._within = np.repeat(np.arange(rows.size), rows.lengths)[entries]
        with Oracle(constraints) as oracle:
            forced = consequences(oracle, np.zeros(given, np.int8))
        assert forced is not None
        self._constant = forced != 0

    def distances(self, signs: Signs) -> Longs:
        """For each literal of the signs, the fewest of them that a point without it breaks; 0 if there is none."""
        asked = (signs != 0) & ~self._constant
        distances = self._by_repair(signs, asked) if self._repairs else np.zeros(len(signs), np.int64)
        for column in np.flatnonzero(asked & (distances == 0)).tolist():
            distances[column] = self._by_optimum(signs, -int(signs[column]) * (column + 1))
        return distances

    def _by_repair(self, signs: Signs, asked: Point) -> Longs:
        """Iterative deepening. A variable that cannot flip within the budget is barred from the others' repairs."""
        from ja_solver.solve.kernels.repair import repair

        point, helpers = extension(self._constraints, signs), (0, self._constraints.variables - len(signs))
        held, distances = np.pad(signs != 0, helpers), np.zeros(len(signs), np.int64)
        waiting, budget = np.flatnonzero(asked).tolist(), 0
        while waiting:
            barred, budget = np.pad(self._constant, helpers), budget + 1
            for column in waiting:
                mended, steps = repair(
                    self._constraints.rows,
                    self._starts,
                    self._within,
                    point,
                    held,
                    barred,
                    column,
                    budget,
                    REPAIR_STEPS,
                )
                distances[column], barred[column] = mended * budget, not mended and steps < REPAIR_STEPS
                checkpoint(5 + steps // 2)
            waiting = [column for column in waiting if barred[column]]
        return distances

    def _by_optimum(self, signs: Signs, wanted: int) -> int:
        optimum = Optimum(self._constraints.with_rows(Rows.of_units([wanted])), -signs.astype(np.int64))
        if optimum.stopped:
            raise Stopped(optimum.stopped)
        assert optimum.cost is not None
        return optimum.cost + int(np.count_nonzero(signs > 0))
