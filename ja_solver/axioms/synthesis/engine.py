"""The search for a rule, which knows only inputs, output bits and axiom instances.

A rule is a table with a row for each input and a column for each bit. Its cells are numbered from 1, row by row,
and an instance is a clause over them.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Sized
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from ja_solver.axioms.agendas.counting import count_models
from ja_solver.errors import within_limit
from ja_solver.logic.integers import Bits, Gates
from ja_solver.solve import Constraints, Oracle, Point, checkpoint, to_literals, to_signs
from ja_solver.solve.rows import Indices

MAX_CELLS = 2_000_000
# So few rules are listed sooner than they are counted.
_FEW_RULES = 64

Clause = tuple[int, ...]


class Instance(NamedTuple):
    """What an axiom asks of some cells. `about` is whatever the caller gave to say where it comes from."""

    axiom: str
    clause: Clause
    about: Any


class RuleSearch:
    """Tables that meet the instances required so far. Use it in a `with` block, which frees the solver.

    Attributes:
        gates: A circuit over the cells, for instances that would take too many clauses.
        gated: How many such instances there are. They are not among the `clauses`, and no proof can tell them.
    """

    def __init__(self, inputs: Sized, bits: Iterable[Hashable]) -> None:
        self.inputs, self.bits = inputs, list(bits)
        self.cells = len(self.inputs) * len(self.bits)
        within_limit(self.cells, MAX_CELLS, "cells in the table of a rule")
        self._oracle = Oracle(Constraints(self.cells))
        self.gates = self._oracle.circuit = Gates(self.cells, checkpoint)
        self.gated = 0
        self._instances: dict[str, dict[Clause, tuple[Callable[[int], Any], int]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._oracle.__exit__()

    def __len__(self) -> int:
        return sum(map(len, self._instances.values())) + self.gated

    def require(self, axiom: str, clause: Iterable[int], about: Any = None) -> None:
        """Add one instance: at least one of these variables, or negated variables, is true."""
        literals = set(clause)
        if not any(-literal in literals for literal in literals):
            self._add(axiom, [(0, tuple(sorted(literals)))], lambda _: about)

    def require_each(self, axiom: str, clauses: Indices, about: Callable[[int], Any]) -> None:
        """Add an instance for each row, in which 0 is no literal. `about` is asked of a row's number on demand."""
        clauses = np.sort(clauses, axis=1)
        clauses[:, 1:] *= clauses[:, 1:] != clauses[:, :-1]
        sizes = np.sort(np.abs(clauses), axis=1)
        rows = np.flatnonzero(~((sizes[:, 1:] == sizes[:, :-1]) & (sizes[:, 1:] > 0)).any(1))
        checkpoint(2 * len(rows))
        tidied = (tuple(filter(None, clause)) for clause in clauses[rows].tolist())
        self._add(axiom, zip(rows.tolist(), tidied, strict=True), about)

    def forbid(self, violations: Bits) -> None:
        """Add an instance for each of these literals of `gates`."""
        (~violations).require()
        self.gated += len(violations)

    def _add(self, axiom: str, clauses: Iterable[tuple[int, Clause]], about: Callable[[int], Any]) -> None:
        known, pending = self._instances.setdefault(axiom, {}), self._oracle.circuit.clauses
        for row, clause in clauses:
            if clause not in known:
                known[clause] = about, row
                pending.append(list(clause))

    def clauses(self) -> Iterator[tuple[str, Clause]]:
        """Every instance's axiom and clause."""
        return ((axiom, clause) for axiom, known in self._instances.items() for clause in known)

    def instance(self, axiom: str, clause: Clause) -> Instance:
        """One of `clauses`, with where it comes from."""
        about, row = self._instances[axiom][clause]
        return Instance(axiom, clause, about(row))

    def solve(self, assumptions: Sequence[int] = ()) -> Point | None:
        """The table of a rule in which these literals are true, or None if there is none."""
        point = self._oracle.solve(assumptions)
        return None if point is None else self._table(point)

    def rules(self, cells: Sequence[int] | None = None) -> Iterator[Point]:
        """A table for each rule. With `cells`, tables that agree on those variables are one rule."""
        shown = np.arange(self.cells) if cells is None else np.array(cells, np.int64) - 1
        circuit = self._oracle.circuit
        listing, signs = circuit.variable(), np.zeros(self.cells, np.int8)
        try:
            while (point := self._oracle.solve([listing])) is not None:
                yield self._table(point)
                signs[shown] = -to_signs(point[shown])
                circuit.add([-listing, *to_literals(signs)])
        finally:
            circuit.add([-listing])

    def count(self, cells: Sequence[int] | None = None) -> int:
        """The number of `rules`."""
        listed = sum(1 for _ in islice(self.rules(cells), None if self.gated else _FEW_RULES))
        if self.gated or listed < _FEW_RULES:
            return listed
        return count_models([clause for _, clause in self.clauses()], cells or range(1, self.cells + 1))

    def only(self, axioms: Iterable[str]) -> "RuleSearch":
        """A search of its own, under the instances of these axioms."""
        search = RuleSearch(self.inputs, self.bits)
        for axiom in axioms:
            search._instances[axiom] = dict(self._instances.get(axiom, {}))
            search._oracle.circuit.clauses += map(list, search._instances[axiom])
        return search

    def _table(self, point: Point) -> Point:
        return point[: self.cells].reshape(len(self.inputs), len(self.bits))
