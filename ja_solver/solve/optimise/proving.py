"""A proof that a known point is optimal, in steps that a checker can follow.

The search fixes variables and renames the rest as it goes, which leaves no such trail. So this is a plain branch and
cut of its own on the problem as it was given, which is slower but has only the bound to find.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ja_solver.exact import Integers, narrow
from ja_solver.solve.constraints import Constraints
from ja_solver.solve.control import progress
from ja_solver.solve.kernels import cuts
from ja_solver.solve.optimise.bounding import BRISK, THOROUGH, Bounding, branching_choice
from ja_solver.solve.optimise.dual import Dual
from ja_solver.solve.optimise.problem import Problem
from ja_solver.solve.optimise.relaxation import Relaxation
from ja_solver.solve.rows import Longs, Point, Rows

# The (weight, literal) terms of a row, sorted, and its degree.
Key = tuple[tuple[tuple[int, int], ...], int]
_WITHOUT_CUTS = THOROUGH._replace(cut_period=0, rounds=10)


class Case(NamedTuple):
    """Under the assumed literals, these prices of rows prove that `scale` times the cost is at least `total`."""

    assumed: list[int]
    scale: int
    prices: dict[Key, int]
    total: int


class Proof(NamedTuple):
    """Cases that cover every point, depth first; and for each cut, in order, the rows that it is half the sum of."""

    cases: list[Case]
    cuts: dict[Key, list[Key]]


def keys(rows: Rows) -> Iterator[Key]:
    """Each row in a form that can be compared."""
    return ((tuple(sorted(zip(weights, literals, strict=True))), degree) for literals, weights, degree in rows.each())


class _Recording(Relaxation):
    def __init__(self, problem: Problem, optimum: Point, derivations: dict[Key, list[Key]]) -> None:
        super().__init__(problem)
        self._derivations = derivations
        self.follow(optimum)

    def _halve(self, rows: Rows, ranges: Longs, members: Longs, chosen: Longs) -> Rows:
        found, parents = [], list(keys(rows)) if len(chosen) else []
        for number in chosen.tolist():
            found.append(cuts.halve(rows, ranges, members, np.array([number]), self.values))
            summed = [parents[row] for row in members[ranges[number] : ranges[number + 1]].tolist() if row < rows.size]
            for cut in keys(found[-1]):
                self._derivations.setdefault(cut, summed)
        return Rows.join(found)


def prove(constraints: Constraints, costs: Integers, optimum: Point) -> Proof | None:
    """The proof, or None if floats are too coarse to find one. It may take very long: run it under an `effort`."""
    root = Problem(constraints, narrow(costs), np.zeros(len(costs), np.int8), len(costs))
    proof, target = Proof([], {}), root.cost(optimum) - 1
    if target < root.floor:
        return Proof([Case([], 1, {}, root.floor)], {})
    waiting = [(root, list[int](), _WITHOUT_CUTS)]
    while waiting:
        progress(f"writing the certificate: {len(proof.cases):,} cases closed, {len(waiting):,} open")
        problem, assumed, pace = waiting.pop()
        bounding = Bounding(problem, lambda: target, relaxation=_Recording(problem, optimum, proof.cuts))
        closed, problem = bounding.run(pace) is None, bounding.problem()
        if closed:
            if (dual := _coarsest(problem, target)).shift < 0:
                return None
            prices = zip(keys(problem.start.pool), dual.prices.tolist(), strict=True)
            proof.cases.append(Case(assumed, 1 << dual.shift, {row: p for row, p in prices if p}, dual.total))
        elif pace is _WITHOUT_CUTS:
            waiting.append((problem, assumed, THOROUGH))
        elif problem.fixed.all():
            return None
        else:
            column, sign = branching_choice(problem, bounding.merits())
            waiting += [(problem.fixing(column, s), [*assumed, s * (column + 1)], BRISK) for s in (-sign, sign)]
    return proof


def _coarsest(problem: Problem, target: int) -> Dual:
    """The bound with the shortest prices that still passes the target."""
    finest = Dual.of(problem)
    coarser = (Dual.of(problem, shift) for shift in range(0, finest.shift, 3))
    return next((dual for dual in coarser if dual.lower > target), finest)
