"""Compiling an agenda's formulas, and remembering which of them each row came from."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np

from ja_solver.errors import InputError
from ja_solver.logic import Atom, Circuit, Formula, Row, demands, linear_row
from ja_solver.solve import UNLABELLED, Constraints, Family, Rows
from ja_solver.solve.rows import Indices, offsets

# The scenario's key for constraints that bind both sides, the outcome only, and the ballots only.
Scope = Literal["constraints", "outcome_constraints", "ballot_constraints"]


class Labelled(NamedTuple):
    """Constraints, and for each row the number of the statement that it came from."""

    constraints: Constraints
    labels: Indices


class Theory:
    """Statements over variables that atoms name. Clauses given as numbers are the first statements."""

    def __init__(
        self, variables: int, literal_of: Callable[[Atom], int], family: Family | None, clauses: Rows | None
    ) -> None:
        self.circuit, self._literal_of, self._family = Circuit(variables), literal_of, family
        self.clauses = clauses or Rows.of([])
        self._texts: list[str] = []
        self._rows: list[tuple[Scope, int, Row]] = []

    def copy(self) -> "Theory":
        """A theory that can grow without changing this one."""
        other = copy(self)
        other.circuit, other._texts, other._rows = self.circuit.copy(), list(self._texts), list(self._rows)
        return other

    def define(self, formula: Formula) -> None:
        """Require a formula that is part of what the issues mean, and so is never blamed."""
        self._rows += [("constraints", UNLABELLED, row) for row in demands(self.circuit, formula, self._literal_of)]

    def state(self, scope: Scope, text: str, statement: Formula | Row) -> None:
        """Require a formula or a row, which explanations will quote as `text`."""
        rows = [statement] if isinstance(statement, Row) else demands(self.circuit, statement, self._literal_of)
        self._rows += [(scope, self.clauses.size + len(self._texts), row) for row in rows if row.degree > 0]
        self._texts.append(text)

    def compile(self) -> tuple[Labelled, Labelled]:
        """What binds ballots and what binds outcomes: one object, where they are the same."""
        rational = self._without("outcome_constraints")
        same = all(scope == "constraints" for scope, _, _ in self._rows)
        return rational, rational if same else self._without("ballot_constraints")

    def _without(self, excluded: Scope) -> Labelled:
        kept = [(label, row) for scope, label, row in self._rows if scope != excluded]
        gates = Rows.of_clauses(self.circuit.clauses)
        rows = Rows.join([self.clauses, gates, Rows.of([row for _, row in kept])])
        stated = np.array([label for label, _ in kept], np.int64)
        labels = np.concatenate([np.arange(self.clauses.size), np.full(gates.size, UNLABELLED), stated])
        return Labelled(Constraints(self.circuit.variables, rows, self._family), labels)

    def text(self, label: int, spell_clause: Callable[[Sequence[int]], str]) -> str:
        """The statement with this number, as the user wrote it."""
        if label >= self.clauses.size:
            return self._texts[label - self.clauses.size]
        return spell_clause(self.clauses.take(np.array([label])).literal_lists()[0])


def _as_rows(clauses: Any) -> Rows:
    try:
        listed = clauses.tolist() if isinstance(clauses, np.ndarray) else list(clauses)
        if not set(map(type, listed)) <= {list, tuple}:
            listed = list(map(list, listed))
        # Unlike numpy, `array` refuses a float and a number that does not fit.
        literals = np.array(array("i", list(chain.from_iterable(listed))), np.int32)
    except (TypeError, OverflowError):
        literals = np.zeros(1, np.int32)
    if not literals.all():
        raise InputError("a clause must be a list of variables' numbers, from 1 up, or their negatives.")
    starts = offsets(np.fromiter(map(len, listed), np.int64))
    return Rows(starts, literals, np.ones(len(literals), np.int64), np.ones(len(listed), np.int64))


def normal_clauses(clauses: Iterable[Iterable[int]] | Indices) -> Rows:
    """Rows for clauses that may name a variable twice. Those that always hold are left out."""
    rows = _as_rows(clauses)
    keys = np.repeat(np.arange(rows.size) << 32, rows.lengths) + np.abs(rows.literals)
    keys.sort()
    if not (repeats := keys[1:] == keys[:-1]).any():
        return rows
    untidy = np.zeros(rows.size, bool)
    untidy[keys[1:][repeats] >> 32] = True
    tidied = (linear_row([(1, literal) for literal in clause], 1) for clause in rows.take(untidy).literal_lists())
    return Rows.join([rows.take(~untidy), Rows.of([row for row in tidied if row.degree > 0])])
