"""Satisfiability: one incremental oracle over clauses, linear rows and a family."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from pysat.solvers import Solver

from ja_solver.logic import FALSE, TRUE, Circuit, Row, at_least
from ja_solver.solve.constraints import Constraints
from ja_solver.solve.control import checkpoint
from ja_solver.solve.rows import Point, Rows, to_literals, to_signs

_SMALL_FAMILY = 10_000
# A row is explained by short clauses this often in one query before it is encoded in full.
_COVERS_BEFORE_ENCODING = 12
_PROPAGATIONS_PER_SLICE = 500_000


def solve_in_slices(solver: Any, assumptions: Sequence[int]) -> bool:
    """Run a PySAT solver in pieces of counted work, so that it stops on time yet answers the same every run."""
    work = 10 + len(assumptions) // 20
    while True:
        checkpoint(work)
        solver.prop_budget(_PROPAGATIONS_PER_SLICE)
        # Expecting an interrupt keeps PySAT from installing its own handler of Ctrl-C.
        answer: bool | None = solver.solve_limited(assumptions, expect_interrupt=True)
        if answer is not None:
            return answer
        work = _PROPAGATIONS_PER_SLICE // 10


class Oracle:
    """Answers whether the constraints can hold under assumptions, learning as it goes.

    Gates and clauses added to `circuit` bind from the next query on. Linear rows and large families are
    checked against each model, and reach the SAT solver only where a model breaks them.
    """

    def __init__(self, constraints: Constraints) -> None:
        if constraints.family and constraints.family.clauses <= _SMALL_FAMILY:
            constraints = constraints.written_out()
        self.circuit = Circuit(constraints.variables)
        self._solver = Solver(name="glucose4")
        self._family = constraints.family
        self._linear = Rows.of([])
        # The family chooses the values of its variables that nothing else mentions.
        self._mentioned = np.zeros(self._family.variables if self._family else 0, bool)
        self._core: list[int] = []
        self.require(constraints.rows)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._solver.delete()

    def require(self, rows: Rows) -> None:
        """Add rows for good."""
        is_clause = rows.clause_mask()
        if not is_clause.all():
            linear = rows.take(~is_clause)
            self._linear = Rows.join([self._linear, linear])
            self._solver.set_phases(linear.literals.tolist())
        self._solver.append_formula(rows.take(is_clause).literal_lists())
        self._mention(rows)

    def prefer(self, literals: Iterable[int]) -> None:
        """Try these values first."""
        self._solver.set_phases(list(literals))

    def solve(self, assumptions: Sequence[int] = ()) -> Point | None:
        """A point that obeys the constraints and makes the assumptions true, or None if there is none."""
        if FALSE in assumptions:
            self._core = [FALSE]
            return None
        assumptions = [literal for literal in assumptions if literal != TRUE]
        covers: Counter[tuple[int, ...]] = Counter()
        while True:
            self._flush()
            if not solve_in_slices(self._solver, assumptions):
                self._core = self._solver.get_core() or []
                return None
            model = np.array(self._solver.get_model() or [], np.int32)
            point = np.zeros(self.circuit.variables, bool)
            point[: len(model)] = model[: len(point)] > 0
            checkpoint(len(point) // 20)
            if self._meets_rows(point, assumptions, covers) and self._meets_family(point, assumptions):
                return point

    def core(self) -> list[int]:
        """After a query that failed: assumptions that are enough to make it fail."""
        return list(self._core)

    def minimal_core(self, assumptions: Sequence[int], given: Sequence[int] = ()) -> list[int] | None:
        """A subset-minimal part of the assumptions that cannot hold with `given`; None if all of them can."""
        if self.solve([*given, *assumptions]) is not None:
            return None
        needed: list[int] = []
        untested = list(dict.fromkeys(assumptions))
        blamed = set(self._core)
        while untested := [literal for literal in untested if literal in blamed]:
            literal = untested.pop()
            if self.solve([*given, *needed, *untested]) is None:
                blamed = set(self._core)
            else:
                needed.append(literal)
        return needed[::-1]

    def models(self, shown: int, assumptions: Sequence[int] = ()) -> Iterator[Point]:
        """A point for each different value of the first `shown` variables."""
        listing = self.circuit.variable()
        try:
            while (point := self.solve([listing, *assumptions])) is not None:
                yield point
                self.circuit.add([-listing, *to_literals(-to_signs(point[:shown]))])
        finally:
            self.circuit.add([-listing])

    def _flush(self) -> None:
        if clauses := self.circuit.clauses:
            self._solver.append_formula(clauses)
            if self._family:
                self._mention(Rows.of_clauses(clauses))
            self.circuit.clauses = []

    def _mention(self, rows: Rows) -> None:
        columns = rows.columns()
        self._mentioned[columns[columns < len(self._mentioned)]] = True

    def _meets_rows(self, point: Point, assumptions: Sequence[int], covers: Counter[tuple[int, ...]]) -> bool:
        if not self._linear.size:
            return True
        broken = self._linear.slacks(point) < 0
        assumed = set(assumptions) if broken.any() else set()
        encoded = np.zeros_like(broken)
        for number, row in zip(np.flatnonzero(broken), self._linear.take(broken).each(), strict=True):
            checkpoint(len(row.literals) + len(self.circuit.clauses) // 100)
            key = (row.degree, *row.literals)
            covers[key] += 1
            if covers[key] > _COVERS_BEFORE_ENCODING:
                self.circuit.add([at_least(self.circuit, row)])
                encoded[number] = True
            else:
                self.circuit.add(_cover(row, point, assumed))
                self._solver.set_phases(list(row.literals))
        if encoded.any():
            self._linear = self._linear.take(~encoded)
        return not broken.any()

    def _meets_family(self, point: Point, assumptions: Sequence[int]) -> bool:
        if not self._family:
            return True
        pairs = self._family.variables
        decided = self._mentioned.copy()
        assumed = np.abs(np.array(assumptions, np.int64)) - 1
        decided[assumed[assumed < pairs]] = True
        extension = self._family.extend(to_signs(point[:pairs]) * decided)
        checkpoint(self._family.elements * 5 + pairs // 100)
        if isinstance(extension, list):
            self._solver.append_formula(extension)
            return False
        point[:pairs] = extension
        return True


def _cover(row: Row, point: Point, assumed: set[int]) -> list[int]:
    """Literals of a broken row, all false at the point, of which the row needs at least one."""
    false = [
        (-literal in assumed, weight, literal)
        for literal, weight in zip(row.literals, row.weights, strict=True)
        if point[abs(literal) - 1] != (literal > 0)
    ]
    clause, spare = [], sum(row.weights) - row.degree
    for _, weight, literal in sorted(false, reverse=True):
        if spare < 0:
            break
        clause.append(literal)
        spare -= weight
    return clause
