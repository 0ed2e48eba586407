"""How long to run the ascent, and where to branch when it has stalled."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ja_solver.solve.optimise.dual import Dual
from ja_solver.solve.optimise.local import LocalSearch
from ja_solver.solve.optimise.problem import Problem
from ja_solver.solve.optimise.relaxation import Relaxation
from ja_solver.solve.rows import Floats, Point

_PROBED = 10
_ROUNDS_BETWEEN_REPORTS = 16


class Pace(NamedTuple):
    """The ascent has stalled when its last `rounds` closed less than this `share` of the gap."""

    rounds: int
    share: float
    # Cuts and local search come in one of this many rounds; cuts never, if 0.
    cut_period: int
    search_period: int
    # The local search cools from `heat` over this many passes.
    passes: int
    heat: float


FIRST = Pace(6, 0.1, 0, 3, 3, 0.0)
THOROUGH = Pace(30, 0.03, 2, 3, 20, 0.5)
BRISK = Pace(4, 0.1, 3, 100, 10, 0.3)


class Bounding:
    """Both bounds of one problem, worked on together.

    `target` gives the most that a point of interest may cost. `offer` gets each point that the local search finds,
    and `prove` each exact lower bound. With a `relaxation` of the caller's own, there is no local search.
    """

    def __init__(
        self,
        problem: Problem,
        target: Callable[[], float],
        offer: Callable[[Point], None] = lambda _: None,
        prove: Callable[[float], None] = lambda _: None,
        relaxation: Relaxation | None = None,
    ) -> None:
        self._problem, self._target, self._offer, self._prove = problem, target, offer, prove
        family = problem.constraints.family
        self._local = LocalSearch(problem, family) if family and not relaxation else None
        self._relaxation = relaxation or Relaxation(problem)

    def run(self, pace: Pace) -> Dual | None:
        """The bound once it has stalled, or None if no point reaches the target."""
        problem, relaxation = self._problem, self._relaxation
        history, doubted = [-math.inf] * pace.rounds, 0
        for turn in range(10**9):
            if self._local and turn % pace.search_period == 0:
                if (member := self._local.propose(relaxation.values, pace.passes, pace.heat)) is None:
                    return None
                self._offer(member)
                relaxation.follow(member)
            if self._gap() > 0 or not turn:
                relaxation.advance(pace.cut_period > 0 and turn % pace.cut_period == pace.cut_period - 1)
            history.append(relaxation.estimate)
            gain, gap = history[-1] - history[-1 - pace.rounds], self._gap()
            if self._target() == math.inf:
                gap = min(gap, 0.02 * abs(history[-1] - problem.floor))
            stalled = gain <= pace.share * max(gap, 0) or doubted > 2
            if stalled or gap <= 0 or turn % _ROUNDS_BETWEEN_REPORTS == _ROUNDS_BETWEEN_REPORTS - 1:
                dual = Dual.of(relaxation.problem())
                self._prove(dual.lower)
                if dual.lower > min(self._target(), problem.ceiling):
                    return None
                doubted += gap <= 0
                if stalled:
                    break
        return dual

    def problem(self) -> Problem:
        """The problem, carrying the best multipliers so far."""
        return self._relaxation.problem()

    def _gap(self) -> float:
        """How far the estimate must still rise to pass the target."""
        grain = self._problem.grain
        return min(self._target(), self._problem.ceiling) // grain * grain + 1e-5 * grain - self._relaxation.estimate

    def merits(self) -> Floats:
        """For each variable, how much branching on it promises. The likeliest few are tried out."""
        problem = self._relaxation.problem()
        pool, values = problem.start.pool, self._relaxation.values
        load = np.bincount(pool.columns(), np.repeat(problem.start.multipliers, pool.lengths), problem.variables)
        merits = (0.251 - values * values) * (load + 1e-9)
        likeliest = np.argpartition(-merits, min(_PROBED, len(merits)) - 1)[:_PROBED]
        merits[likeliest] = merits.max() * (1 + self._relaxation.probe(likeliest).prod(1))
        return merits


def branching_choice(problem: Problem, merits: Floats) -> tuple[int, int]:
    """The open variable of most merit, and its likelier sign."""
    assert problem.start.values is not None
    column = int(np.where(problem.fixed == 0, merits, -1).argmax())
    return column, 1 if problem.start.values[column] > 0 else -1
