"""The linear relaxation, in floats. It only proposes: `Dual` proves what its multipliers are worth."""

import math

import numpy as np

from ja_solver.solve.control import checkpoint
from ja_solver.solve.kernels import ascent, chance, cuts
from ja_solver.solve.kernels import rows as row_kernels
from ja_solver.solve.optimise.problem import Problem, Start
from ja_solver.solve.rows import NO_ROWS, Floats, Indices, Longs, Point, Rows

STEP = 12.0
_MOST_CUTS = 100
_PROBING_SWEEPS = 10
# Elimination takes memory and time that grow with the square of this.
_MOST_FRACTIONAL = 6000


class Relaxation:
    """Dual ascent over a pool of rows, which gains the rows that the values break and loses the idle ones.

    A variable sleeps, at its cheaper value, until a row or a warm start wakes it. Most never wake.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem, start, family = problem, problem.start, problem.constraints.family
        self._costs, self._step = problem.costs.astype(np.float64), STEP / problem.typical
        self._state = chance.new_state()
        self._is_awake, self._awake = np.zeros(problem.variables, bool), np.empty(problem.variables, np.int32)
        self._count = 0
        self._member: Point | None = None
        self.values = np.sign(self._costs) * -0.5
        if problem.fixed.any():
            np.copyto(self.values, problem.fixed * 0.5, where=problem.fixed != 0)
        if start.values is not None:
            self._wake(np.flatnonzero((start.values != self.values) & (problem.fixed == 0)))
            np.copyto(self.values, start.values, where=self._is_awake)
        self._admit(start.pool)
        self._pool, self._multipliers = start.pool, start.multipliers * self._step
        self._pull = ascent.pulls(self._pool, self._multipliers, self.values, self._costs, problem.fixed, self._step)
        self._centre_cost = float(self._costs @ self.values) + (problem.floor + problem.ceiling) / 2
        checkpoint()
        self._separate = family.separator(self.values, self._state) if family else None
        self.estimate, self._best = -math.inf, (start.pool, start.multipliers)

    def follow(self, member: Point) -> None:
        """Look for the family's broken clauses around this point of it. A good one saves time."""
        self._member = member
        self._wake(np.flatnonzero(np.where(member, self.values < 0.5, self.values > -0.5) & ~self._is_awake))

    def advance(self, cutting: bool) -> None:
        """One proximal step, with new cuts if asked."""
        rows = self._problem.constraints.rows
        for half in range(2):
            fresh = [self._cuts()] if cutting and not half else []
            if rows.size:
                fresh.append(row_kernels.violated(rows, self._pull))
            if self._separate and self._member is not None:
                fresh.append(self._separate(self._pull, self._member, self._awake[: self._count]))
            checkpoint()
            self._admit(joined := Rows.join(fresh))
            self._pool, self._multipliers = row_kernels.merge(self._pool, self._multipliers, joined)
            ascent.ascend(self._pool, self._multipliers, self._pull, ascent.SWEEPS)
            checkpoint(20 + (len(rows.literals) + 5 * self._count) // 400 + len(self._pool.literals) // 40)
        change, loss = ascent.recentre(
            self._pool, self._multipliers, self._pull, self.values, self._costs, self._step, self._awake[: self._count]
        )
        self._centre_cost += change
        if self._centre_cost - loss > self.estimate:
            self.estimate, self._best = self._centre_cost - loss, (self._pool, self._multipliers / self._step)

    def probe(self, columns: Indices) -> Floats:
        """For each variable, roughly how much the bound would rise if it were false, and if it were true."""
        rises, awake = np.empty((len(columns), 2)), self._awake[: self._count]
        pull, held = self._pull.copy(), self._pull[awake]
        for number, column in enumerate(columns.tolist()):
            for value in (0, 1):
                pull[awake] = held
                pull[column] = (value - 0.5) * ascent.IMMOVABLE
                rises[number, value] = ascent.ascend(self._pool, self._multipliers.copy(), pull, _PROBING_SWEEPS)
                checkpoint(10 + len(self._pool.literals) // 40)
            pull[column] = self._pull[column]
        return rises

    def problem(self) -> Problem:
        """The problem, carrying the best multipliers so far."""
        return self._problem.having(start=Start(*self._best, self.values))

    def _wake(self, columns: Indices) -> None:
        self._count = ascent.awaken(columns.astype(np.int32) + np.int32(1), self._is_awake, self._awake, self._count)

    def _admit(self, rows: Rows) -> None:
        self._count = ascent.awaken(rows.literals, self._is_awake, self._awake, self._count)

    def _cuts(self) -> Rows:
        awake = self._awake[: self._count]
        distances = 0.5 - np.abs(self.values[awake])
        fractional = distances > cuts.FRACTIONAL
        if not 0 < (count := int(np.count_nonzero(fractional))) <= _MOST_FRACTIONAL:
            return NO_ROWS
        bits = np.full(len(self.values), -1)
        bits[awake[fractional]] = np.arange(count)
        rows = Rows.join([self._pool, self._problem.constraints.rows])
        slacks, parities = cuts.slacks_and_parities(rows, self.values)
        slacks = np.concatenate([slacks, distances[fractional]])
        usable = np.flatnonzero(slacks < 0.6)
        # Noise makes each call choose another basis, and so find other cuts.
        order = usable[(slacks[usable] + 0.07 * chance.uniform(self._state, len(usable))).argsort()]
        ranges, members, merits = cuts.odd_sums(rows, bits, slacks, parities, order)
        checkpoint(60 + len(rows.literals) // 100 + len(order) * (200 + count) // 3000)
        return self._halve(rows, ranges, members, (-merits).argsort(kind="stable")[:_MOST_CUTS])

    def _halve(self, rows: Rows, ranges: Longs, members: Longs, chosen: Longs) -> Rows:
        return cuts.halve(rows, ranges, members, chosen, self.values)
