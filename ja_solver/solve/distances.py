"""How far a partial assignment must move before one of its literals can be false."""

from collections import defaultdict

import numpy as np

from ja_solver.solve.constraints import Constraints
from ja_solver.solve.control import Stopped, checkpoint
from ja_solver.solve.optimise.optimum import Optimum
from ja_solver.solve.rows import Longs, Rows, Signs, to_literals, to_signs
from ja_solver.solve.sat import Oracle

# Repairs that take more steps, or go deeper, are left to the optimiser.
REPAIR_STEPS = 1500
_DEEPEST = 100


class Reversals:
    """For many assignments under one set of constraints."""

    def __init__(self, constraints: Constraints) -> None:
        self._constraints = constraints
        self._repairable = not constraints.family and constraints.rows.clause_mask().all()
        self._clauses_with: dict[int, list[list[int]]] = defaultdict(list)
        for clause in constraints.rows.literal_lists():
            for literal in clause:
                self._clauses_with[literal].append(clause)
        self._impossible: set[int] = set()

    def distances(self, signs: Signs) -> Longs:
        """For each literal of the signs, the fewest of them that a point without it breaks; 0 if there is none."""
        literals, distances = to_literals(signs), np.zeros(len(signs), np.int64)
        with Oracle(self._constraints) as oracle:
            point = oracle.solve(literals)
        assert point is not None
        true, held = set(to_literals(to_signs(point[: self._constraints.variables]))), set(literals)
        for literal in literals:
            if -literal not in self._impossible:
                found = self._by_repair(true, held, -literal) if self._repairable else None
                distances[abs(literal) - 1] = found or self._by_optimum(signs, -literal)
        return distances

    def _by_repair(self, true: set[int], held: set[int], wanted: int) -> int | None:
        """Iterative deepening: make the literal true, then some literal of a clause that broke, and so on."""
        steps, frozen = 0, {abs(wanted)}

        def mends(literal: int, broken: list[list[int]], budget: int, depth: int) -> bool:
            nonlocal steps
            steps, budget = steps + 1, budget - (-literal in held)
            if budget < 0 or steps > REPAIR_STEPS or depth > _DEEPEST:
                steps += REPAIR_STEPS * (depth > _DEEPEST)
                return False
            true.remove(-literal)
            true.add(literal)
            broken = [clause for clause in broken if literal not in clause]
            broken += filter(true.isdisjoint, self._clauses_with[-literal])
            mended, tried = not broken, []
            for other in broken[0] if broken else ():
                if not mended and abs(other) not in frozen:
                    frozen.add(abs(other))
                    tried.append(abs(other))
                    mended = mends(other, broken, budget, depth + 1)
            frozen.difference_update(tried)
            true.remove(literal)
            true.add(-literal)
            return mended

        budget = 1
        while not mends(wanted, [], budget, 0) and steps <= REPAIR_STEPS:
            budget += 1
        checkpoint(2 * steps)
        return budget if steps <= REPAIR_STEPS else None

    def _by_optimum(self, signs: Signs, wanted: int) -> int:
        optimum = Optimum(self._constraints.with_rows(Rows.of_units([wanted])), -signs.astype(np.int64))
        if optimum.stopped:
            raise Stopped(optimum.stopped)
        if optimum.cost is None:
            self._impossible.add(wanted)
            return 0
        return optimum.cost + int(np.count_nonzero(signs > 0))
