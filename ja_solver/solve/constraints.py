"""What a solution must obey: rows, and at most one family of clauses too many to write down."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ja_solver.logic import Circuit, Row, at_least
from ja_solver.solve.families import Family
from ja_solver.solve.rows import NO_ROWS, Indices, Point, Rows


@dataclass(frozen=True, eq=False)
class Constraints:
    """Rows over the variables 1 to `variables`. A family binds the first of them."""

    variables: int
    rows: Rows = NO_ROWS
    family: Family | None = None

    @property
    def only_family(self) -> bool:
        """Whether there is a family, and no row or variable beside it."""
        return self.family is not None and not self.rows.size and self.variables == self.family.variables

    def with_rows(self, rows: Rows, variables: int = 0) -> "Constraints":
        """These constraints and more rows, which may use variables up to `variables`."""
        return replace(self, variables=max(self.variables, variables), rows=Rows.join([self.rows, rows]))

    def with_circuit(self, circuit: Circuit, rows: Sequence[Row] = ()) -> "Constraints":
        """These constraints, the gates of a circuit that began at their last variable, and more rows."""
        return self.with_rows(Rows.join([Rows.of_clauses(circuit.clauses), Rows.of(rows)]), circuit.variables)

    def elements_in_rows(self) -> Indices:
        """The family's elements whose pairs the rows mention."""
        assert self.family is not None
        if not self.rows.size:
            return np.zeros(0, np.int64)
        columns = self.rows.columns()
        return np.unique(self.family.pair(columns[columns < self.family.variables]))

    def among(self, elements: Indices) -> tuple["Constraints", Indices]:
        """The constraints on some elements, which include `elements_in_rows`, and their variables' indices here."""
        assert self.family is not None
        smaller, columns = self.family.among(elements)
        if self.variables > self.family.variables:
            columns = np.concatenate([columns, np.arange(self.family.variables, self.variables)])
        return self.over(columns, smaller), columns

    def over(self, columns: Indices, family: Family) -> "Constraints":
        """The rows on some variables, which include all that they mention, under another family."""
        if not self.rows.size:
            return Constraints(len(columns), family=family)
        renamed = np.zeros(self.variables, np.int32)
        renamed[columns] = np.arange(1, len(columns) + 1)
        return Constraints(len(columns), self.rows.renamed(renamed), family)

    def hold(self, point: Point) -> bool:
        """Whether the point obeys them all."""
        return self.rows.hold(point) and (not self.family or self.family.holds(point[: self.family.variables]))

    def written_out(self) -> "Constraints":
        """The same constraints, with every clause of the family as a row."""
        if self.family is None:
            return self
        return Constraints(self.variables, Rows.join([self.rows, self.family.rows()]))

    def cnf(self) -> Circuit:
        """The same constraints as clauses alone. The circuit's further variables are gates."""
        rows, circuit = self.written_out().rows, Circuit(self.variables)
        is_clause = rows.clause_mask()
        circuit.clauses = rows.take(is_clause).literal_lists()
        for row in rows.take(~is_clause).each():
            circuit.add([at_least(circuit, row)])
        return circuit
