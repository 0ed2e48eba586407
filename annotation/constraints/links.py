"""The constraints between items: formulas, counts and known labels.

Item i has the template's variables, raised by i times their number. The formulas' gates come after all items.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from annotation.constraints.logic import Logic, Statement
from annotation.constraints.template import Template, contradiction
from annotation.labels import MISSING, Codes, grouped
from annotation.reading import Survey
from annotation.reading.coding import coded
from ja_solver.errors import InputError, excerpt, located, unknown
from ja_solver.logic import FALSE, TRUE, Atom, Circuit, demands
from ja_solver.logic.formula import Comparison
from ja_solver.model.names import Names
from ja_solver.solve import UNLABELLED, Rows


class Count(NamedTuple):
    """A count's statement, and each item's group; -1 for an item in none."""

    statement: Statement
    group: Codes


class Links:
    """Rows over all the items, and for each row the number of its statement in `texts`."""

    def __init__(self, survey: Survey, template: Template, logic: Logic, known: Sequence[Codes | None]) -> None:
        self._template, self.items = template, len(survey.items)
        self._names = Names("item", survey.items if logic.across else ())
        self._parts: list[Rows] = []
        self._labels: list[Codes] = [np.zeros(0, int)]
        self.texts: list[str] = []
        circuit = Circuit(self.items * template.variables)
        for statement in logic.across:
            with located(f"the constraint {excerpt(statement.text)}"):
                self._add(Rows.of(demands(circuit, statement.formula, self._literal)), statement.text)
        self._add(Rows.of_clauses(circuit.clauses), None)
        for literals, codes in zip(template.literals, known, strict=True):
            if codes is not None and len(items := np.flatnonzero(codes != MISSING)):
                self._add(Rows.of_units(self.raised(literals[codes[items]], items)), "the known labels")
        # Items that no row singles out differ only in their costs and their groups.
        named = Rows.join(self._parts).columns() // template.variables
        self.singled_out = np.bincount(named, minlength=self.items)[: self.items] > 0
        self.counts = [Count(count, self._groups(survey, count.per)) for count in logic.counts]
        for count, terms in zip(self.counts, template.counted, strict=True):
            self._add_count(count, terms)
        self.variables, self.rows, self.labels = circuit.variables, Rows.join(self._parts), np.concatenate(self._labels)

    def raised(self, literals: Any, items: Any) -> Any:
        """The template's literals as those of these items."""
        return literals + np.sign(literals) * items * self._template.variables

    def node(self, columns: Codes) -> Codes:
        """What the variables at these indices belong to: an item, or after the items one node for each gate."""
        width = self._template.variables
        return np.where(columns < self.items * width, columns // width, columns - self.items * (width - 1))

    def meaning(self, atom: Atom) -> tuple[int, Atom]:
        """The item that an atom is about, and what it says of it."""
        if not atom.arguments:
            raise InputError(
                f"{excerpt(atom)} must name an item, as in {atom._replace(arguments=self._names.names[:1])}."
            )
        return self._names.index(atom.arguments[0]), atom._replace(arguments=atom.arguments[1:])

    def _literal(self, atom: Atom) -> int:
        item, claim = self.meaning(atom)
        return int(self.raised(self._template.literal(claim), item))

    def _add(self, rows: Rows, text: str | None) -> None:
        if text is not None:
            if not rows.lengths.all():
                raise contradiction([text])
            self.texts.append(text)
        self._parts.append(rows)
        self._labels.append(np.full(rows.size, UNLABELLED if text is None else len(self.texts) - 1))

    def _groups(self, survey: Survey, column: str | None) -> Codes:
        if column is not None and column not in survey.attributes:
            raise unknown("column", column, survey.attributes)
        return np.zeros(self.items, int) if column is None else coded(pl.Series(survey.attributes[column]))[0]

    def _add_count(self, count: Count, literals: list[int]) -> None:
        comparison = count.statement.formula.detail
        assert isinstance(comparison, Comparison)
        if TRUE in literals or FALSE in literals:
            raise InputError(f"the count {excerpt(count.statement.text)} has a term that is always true or false.")
        order, starts = grouped(count.group + 1, int(count.group.max()) + 2)
        members, sizes, parts = order[starts[1] :], np.diff(starts[1:]), []
        for side, excluded in ((1, "<"), (-1, ">")):
            if excluded in comparison.relation:
                continue
            own, weights, shift = _positive(side, comparison.weights, literals)
            degrees = side * comparison.bound + ("=" not in comparison.relation) + shift * sizes
            entries = self.raised(own[None], members[:, None]).ravel().astype(np.int32)
            rows = Rows((starts[1:] - starts[1]) * len(own), entries, np.tile(weights, len(members)), degrees)
            if (degrees > weights.sum() * sizes).any():
                raise contradiction([count.statement.text])
            rows = rows.take(degrees > 0)
            parts.append(rows._replace(weights=np.minimum(rows.weights, np.repeat(rows.degrees, rows.lengths))))
        self._add(Rows.join(parts), count.statement.text)


def _positive(side: int, weights: Sequence[int], literals: Sequence[int]) -> tuple[Codes, Codes, int]:
    """A sum as literals of distinct variables with positive weights, and by how much that raises it."""
    net: dict[int, int] = {}
    shift = 0
    for weight, literal in zip(weights, literals, strict=True):
        net[abs(literal)] = net.get(abs(literal), 0) + side * weight * (1 if literal > 0 else -1)
        shift -= side * weight * (literal < 0)
    variables, signed = (np.array([pair[at] for pair in net.items() if pair[1]], np.int64) for at in (0, 1))
    return variables * np.sign(signed), np.abs(signed), shift - int(signed[signed < 0].sum())
