"""Branch and bound: bound a problem from both sides, fix what the bounds settle, and split what is left."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ja_solver.solve.control import effort
from ja_solver.solve.optimise import dives
from ja_solver.solve.optimise.incumbent import Incumbent
from ja_solver.solve.optimise.libraries import CoreGuided, cp_sat, fits_cp_sat
from ja_solver.solve.optimise.local import LocalSearch
from ja_solver.solve.optimise.problem import Piece, Problem
from ja_solver.solve.optimise.reduction import Parts, narrow
from ja_solver.solve.optimise.relaxation import Dual, Relaxation
from ja_solver.solve.rows import Indices, Point, to_literals, to_signs
from ja_solver.solve.sat import Oracle

# Work for branching, then for RC2, before a problem with no family goes to CP-SAT.
BRANCHING_EFFORT = 100_000
CORE_GUIDED_EFFORT = 50_000
_STALL_ROUNDS = 10


@dataclass
class _Node:
    piece: Piece
    lower: float


class Search(Incumbent):
    """Finds the best point below a cutoff, or proves that there is none."""

    def __init__(self, problem: Problem, cutoff: float = math.inf, tell: Callable[[], None] = lambda: None) -> None:
        super().__init__(problem, cutoff)
        self._tell = tell
        self._open = [_Node(Piece(problem), self.lower)]
        # The problem with the multipliers of its first bound, from which its ties are listed.
        self.bounded = problem

    def run(self) -> None:
        """Close the gap."""
        if self.problem.tight or self.problem.constraints.family:
            self._branch_and_bound()
            return
        self._step()
        if not self.closed and self.point is None and self.upper == math.inf:
            self._satisfy()
        with effort(BRANCHING_EFFORT):
            self._branch_and_bound()
        if not self.closed:
            self._ask_libraries()

    def _branch_and_bound(self) -> None:
        while not self.closed:
            self._step()

    def _step(self) -> None:
        node = self._open[-1]
        self._open[-1:] = self._expand(node) if node.lower < self.upper else []
        self._note()

    def _note(self) -> None:
        self.prove(min((node.lower for node in self._open), default=math.inf))
        self._tell()

    def _target(self, piece: Piece) -> float:
        """The most that a point of the piece may cost if it is to improve."""
        return self.upper - 1 - piece.offset if self.upper < math.inf else math.inf

    def _expand(self, node: _Node) -> list[_Node]:
        piece, at_root = node.piece, node.piece.problem is self.problem
        if piece.problem.fixed.any():
            if (inner := narrow(piece.problem, piece.problem.fixed)) is None:
                return []
            piece = piece.then(inner)
        dual = self._bound(node, piece)
        if at_root and piece.base is None:
            self.bounded = dual.problem
        if node.lower >= self.upper:
            return []
        settled = dual.settled(self._target(piece))
        if settled is None or (inner := narrow(dual.problem, settled)) is None:
            return []
        piece = piece.then(inner)
        if piece.problem.constraints.family:
            return self._branch(node, piece)
        return self._split(node, piece)

    def _bound(self, node: _Node, piece: Piece) -> Dual:
        problem, family = piece.problem, piece.problem.constraints.family
        relaxation, member = Relaxation(problem), None
        local = LocalSearch(problem, family) if family else None
        history = [-math.inf] * _STALL_ROUNDS
        while True:
            if local and (len(history) - _STALL_ROUNDS) % 3 == 0:
                member = local.propose(relaxation.values, 5)
                if member is None:
                    node.lower = math.inf
                    return Dual.of(problem)
                self.offer(piece.lift(member))
            relaxation.advance(member)
            history.append(relaxation.estimate)
            needed = (
                min(self._target(piece), problem.floor + int(np.abs(problem.costs).sum()))
                // problem.grain
                * problem.grain
            )
            gain, gap = history[-1] - history[-1 - _STALL_ROUNDS], needed - history[-1]
            stalled = gain <= 0.02 * gap if self.upper < math.inf else gain <= 1e-3 * abs(history[-1] - problem.floor)
            if stalled or gap < -1e-6 or len(history) % 8 == 0:
                dual = Dual.of(relaxation.problem())
                node.lower = max(node.lower, piece.offset + dual.lower)
                self._note()
                if stalled or node.lower >= self.upper or gain <= 0:
                    return dual

    def _split(self, node: _Node, piece: Piece) -> list[_Node]:
        """Settle the easy parts at once, and search the others one by one."""
        problem = piece.problem
        parts = Parts(problem)
        dive = dives.best_of_parts(Dual.of(problem), parts, self._target(piece))
        if (dive.finished & ~dive.found).any():
            return []
        if dive.found.all():
            self.offer(piece.lift(dive.point))
        if dive.finished.all():
            return []
        if len(parts) == 1:
            return self._branch(node, piece)
        self._search_parts(node, piece, parts, dive.point, np.flatnonzero(~dive.finished))
        return []

    def _search_parts(self, node: _Node, piece: Piece, parts: Parts, point: Point, chosen: Indices) -> None:
        hard = list(parts.pieces(chosen[parts.sizes[chosen].argsort(kind="stable")]))
        lowers = [Dual.of(part).lower for _, part in hard]
        point[np.isin(parts.labels, chosen)], guess = False, point.copy()
        settled = piece.offset + piece.problem.cost(point)
        for number, (columns, part) in enumerate(hard):
            rest = settled + sum(lowers[number + 1 :])

            def tell(rest: int = rest) -> None:
                node.lower = max(node.lower, rest + search.lower)  # noqa: B023
                self._note()

            search = Search(part, self.upper - rest if self.upper < math.inf else math.inf, tell)
            search.offer(guess[columns])
            if self.point is not None:
                search.offer(piece.project(self.point)[columns])
            try:
                search.run()
            finally:
                if search.point is not None:
                    guess[columns] = search.point
                    self.offer(piece.lift(guess))
            if search.point is None:
                return
            settled += int(search.upper)

    def _branch(self, node: _Node, piece: Piece) -> list[_Node]:
        problem = piece.problem
        column, sign = branching_choice(problem)
        return [_Node(replace(piece, problem=problem.fixing(column, s)), node.lower) for s in (-sign, sign)]

    def _satisfy(self) -> None:
        """Any point at all, near the relaxation's values."""
        with Oracle(self.problem.with_units()) as oracle:
            if (values := self.bounded.start.values) is not None:
                oracle.prefer(to_literals(to_signs(values > 0)))
            point = oracle.solve()
        self.offer(point)
        if point is None:
            self.prove(math.inf)

    def _ask_libraries(self) -> None:
        settled = Dual.of(self.bounded).settled(self._target(Piece(self.problem)))
        piece = None if settled is None else narrow(self.bounded, settled)
        if piece is None:
            self.prove(math.inf)
            return
        problem = piece.problem
        if not fits_cp_sat(problem) or problem.constraints.rows.clause_mask().all():
            with effort(CORE_GUIDED_EFFORT if fits_cp_sat(problem) else None), CoreGuided(problem) as solver:
                try:
                    point = next(solver.optima(), None)
                finally:
                    self.prove(piece.offset + solver.lower)
                self.offer(None if point is None else piece.lift(point))
                self.prove(math.inf)
        if not self.closed:
            hint = None if self.point is None else piece.project(self.point)
            attempt = cp_sat(problem, self._target(piece) + 1, hint)
            self.offer(None if attempt.point is None else piece.lift(attempt.point))
            self.prove(piece.offset + attempt.lower)
            if attempt.stop:
                raise attempt.stop


def branching_choice(problem: Problem) -> tuple[int, int]:
    """An open variable that the relaxation leaves undecided and that bears many multipliers, and its likelier sign."""
    pool, values = problem.start.pool, problem.start.values
    assert values is not None
    load = np.bincount(pool.columns(), np.repeat(problem.start.multipliers, pool.lengths), problem.variables)
    column = int(np.where(problem.fixed == 0, (0.251 - values * values) * (load + 1e-9), -1).argmax())
    return column, 1 if values[column] > 0 else -1
