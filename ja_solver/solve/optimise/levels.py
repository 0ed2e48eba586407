"""Lexicographic optimisation: the most true literals of one level, then of the next."""

from collections.abc import Sequence

import numpy as np

from ja_solver.logic import linear_row
from ja_solver.solve.constraints import Constraints
from ja_solver.solve.control import Reason, progress
from ja_solver.solve.optimise.optimum import Optimum
from ja_solver.solve.rows import Indices, Rows


def lexicographic(constraints: Constraints, levels: Sequence[Indices], shown: int) -> tuple[Optimum, Reason | None]:
    """The best points, and what stopped the search if they are only the best on the first levels."""
    settled, objectives = np.zeros(shown, bool), set()
    optimum = None
    for number, level in enumerate(levels, 1):
        progress(f"level {number:,} of {len(levels):,}")
        costs = np.zeros(shown, np.int64)
        np.subtract.at(costs, np.abs(level) - 1, np.sign(level))
        priced = np.flatnonzero(costs)
        # Where nobody abstains, each later level is an earlier one upside down, and so is decided.
        if optimum and (settled[priced].all() or (-costs[priced] * (priced + 1)).tobytes() in objectives):
            continue
        objectives.add((costs[priced] * (priced + 1)).tobytes())
        optimum = Optimum(constraints, costs, shown)
        if optimum.cost is None or not optimum.proven:
            return optimum, None if optimum.proven else optimum.stopped
        row = linear_row(zip((-costs[priced]).tolist(), (priced + 1).tolist(), strict=True), -optimum.cost)
        settled[priced] |= (all_needed := row.degree == sum(row.weights) > 0)
        constraints = constraints.with_rows(Rows.of_units(row.literals) if all_needed else Rows.of([row]))
    assert optimum is not None
    return optimum, None
