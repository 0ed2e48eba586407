"""Branch and cut: bound a problem from both sides, fix what the bounds settle, and split what is left."""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ja_solver.solve.control import effort
from ja_solver.solve.optimise import dives
from ja_solver.solve.optimise.bounding import BRISK, FIRST, THOROUGH, Bounding, Pace, branching_choice
from ja_solver.solve.optimise.dual import Dual
from ja_solver.solve.optimise.incumbent import Incumbent
from ja_solver.solve.optimise.libraries import CoreGuided, cp_sat, fits_cp_sat
from ja_solver.solve.optimise.problem import Piece, Problem
from ja_solver.solve.optimise.reduction import Parts, narrow
from ja_solver.solve.rows import Indices, Point, to_literals, to_signs
from ja_solver.solve.sat import Oracle

# Work for branching, then for RC2, before a problem with no family goes to CP-SAT.
BRANCHING_EFFORT = 60_000
CORE_GUIDED_EFFORT = 50_000
_MOST_STORED_VARIABLES = 30_000_000
_NODES_BETWEEN_NEARBY_SEARCHES = 10


@dataclass(order=True)
class _Node:
    lower: float
    piece: Piece = field(compare=False)
    pace: Pace = field(compare=False)


class Search(Incumbent):
    """Finds the best point below a cutoff, or proves that there is none."""

    def __init__(self, problem: Problem, cutoff: float = math.inf, tell: Callable[[], None] = lambda: None) -> None:
        super().__init__(problem, cutoff)
        self._tell, self._nodes = tell, 0
        # The search plunges down the stack, and then goes on from the most promising node of the heap.
        self._stack, self._heap = [_Node(self.lower, Piece(problem), FIRST)], list[_Node]()

    def run(self) -> None:
        """Close the gap."""
        if self.problem.tight or self.problem.constraints.family:
            self._branch_and_cut()
            return
        work, gap = BRANCHING_EFFORT, math.inf
        self._step()
        with effort(work):
            if not self.closed and self.upper == math.inf and self.problem.constraints.rows.clause_mask().all():
                self._satisfy()
        # Branching goes on, for twice as long each time, while it keeps closing the gap.
        while not self.closed and (self.upper - self.lower <= 0.8 * gap < math.inf or work == BRANCHING_EFFORT):
            gap = self.upper - self.lower
            with effort(work):
                self._branch_and_cut()
            work = 2 * work + 1
        if not self.closed:
            self._ask_libraries()

    def _branch_and_cut(self) -> None:
        while not self.closed:
            self._step()

    def _step(self) -> None:
        if not self._stack:
            self._stack.append(heapq.heappop(self._heap))
        node = self._stack[-1]
        self._nodes += 1
        children = self._expand(node) if node.lower < self.upper else []
        if len(children) == 2 and len(self._heap) * self._weight(node) < _MOST_STORED_VARIABLES:
            heapq.heappush(self._heap, children.pop(0))
        self._stack[-1:] = children
        self._note()

    @staticmethod
    def _weight(node: _Node) -> int:
        problem = node.piece.problem
        return problem.variables + len(problem.constraints.rows.literals) + len(problem.start.pool.literals)

    def _note(self) -> None:
        self.prove(min((node.lower for node in (*self._stack, *self._heap[:1])), default=math.inf))
        self._tell()

    def _target(self, piece: Piece) -> float:
        """The most that a point of the piece may cost if it is to improve."""
        return self.upper - 1 - piece.offset if self.upper < math.inf else math.inf

    def _expand(self, node: _Node) -> list[_Node]:
        problem = node.piece.problem
        inner = narrow(problem, problem.fixed) if problem.fixed.any() else Piece(problem)
        return [] if inner is None else self._bound(node, node.piece.then(inner))

    def _bound(self, node: _Node, piece: Piece) -> list[_Node]:
        def prove(lower: float) -> None:
            node.lower = max(node.lower, piece.offset + lower)
            self._note()

        bounding = Bounding(piece.problem, lambda: self._target(piece), lambda p: self.offer(piece.lift(p)), prove)
        dual = bounding.run(node.pace)
        if node.pace is FIRST and piece.base is None:
            self.bounded = bounding.problem()
        if dual is None:
            return []
        due = node.pace is not BRISK or self._nodes % _NODES_BETWEEN_NEARBY_SEARCHES == 0
        if due and not piece.problem.constraints.family:
            self._search_nearby(piece, dual)
        settled = dual.settled(self._target(piece))
        if settled is None or (inner := narrow(dual.problem, settled)) is None:
            return []
        if not inner.problem.constraints.family:
            if (hard := self._split(node, piece.then(inner))) is None:
                return []
            inner = inner.then(hard)
        rest = piece.then(inner)
        if node.pace is FIRST:
            return [replace(node, piece=rest, pace=THOROUGH)]
        column, sign = branching_choice(rest.problem, inner.project(bounding.merits()))
        return [_Node(node.lower, replace(rest, problem=rest.problem.fixing(column, s)), BRISK) for s in (-sign, sign)]

    def _search_nearby(self, piece: Piece, dual: Dual) -> None:
        """Look for a better point among those that share what the relaxation and the incumbent agree on."""
        problem, values = dual.problem, dual.problem.start.values
        assert values is not None
        known = None if self.point is None else piece.project(self.point)
        sure = (np.abs(values) > 0.45) & (np.abs(dual.reduced) > 0.05 * problem.typical * 2.0**dual.shift)
        if known is not None:
            sure &= known == (values > 0)
        if not sure.any() or (inner := narrow(problem, to_signs(values > 0) * sure)) is None:
            return
        near, parts = piece.then(inner), Parts(inner.problem)
        bound = Dual.of(near.problem)
        for target in (bound.lower, math.inf):
            dive = dives.best_of_parts(bound, parts, target, None if self.point is None else near.project(self.point))
            self.offer(near.lift(dive.point))
            if dive.found.all():
                break

    def _split(self, node: _Node, piece: Piece) -> Piece | None:
        """Settle the easy parts at once. A single hard part is returned, and several are searched one by one."""
        problem = piece.problem
        parts = Parts(problem)
        dive = dives.best_of_parts(Dual.of(problem), parts, self._target(piece))
        if (dive.finished & ~dive.found).any():
            return None
        if dive.found.all():
            self.offer(piece.lift(dive.point))
        hard = np.flatnonzero(~dive.finished)
        if len(hard) == 1:
            columns, part = next(parts.pieces(hard))
            base = dive.point & (parts.labels != hard[0])
            return Piece(part, columns, base, problem.cost(base))
        if len(hard):
            self._search_parts(node, piece, parts, dive.point, hard)
        return None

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

    def _satisfy(self) -> None:
        """Any point at all, near the relaxation's values."""
        with Oracle(self.problem.with_units()) as oracle:
            if (values := self.bounded.start.values) is not None:
                oracle.prefer(to_literals(to_signs(values > 0)))
            point = oracle.solve()
        if point is None:
            self.prove(math.inf)
        else:
            self.offer(point[: self.problem.variables])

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
