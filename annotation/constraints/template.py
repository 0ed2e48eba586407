"""One item's variables, and the constraints that every item obeys."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from annotation.constraints.logic import Logic, Statement
from annotation.labels import MISSING, Codes, Labels, Mask
from annotation.reading.gold import matched
from annotation.reading.survey import ONLY
from annotation.spellings import truth_value
from ja_solver.errors import InputError, excerpt, listing, located, unknown
from ja_solver.logic import Atom, encode, linear_row
from ja_solver.logic.formula import Comparison
from ja_solver.model.names import Names
from ja_solver.model.theory import Theory
from ja_solver.solve import Optimum, explain

_OPPOSITES: dict[str, Any] = {"yes": "no", "y": "n", "true": "false", "1": "0"}
_OPPOSITES |= {no: yes for yes, no in _OPPOSITES.items()}


def with_both_answers(labels: Labels) -> Labels:
    """A yes/no question that only ever got one answer, with the other as a category too."""
    if len(labels.categories) != 1 or (truth := truth_value(given := labels.categories[0])) is None:
        return labels
    other = (
        _OPPOSITES.get(given.lower(), "no" if truth else "yes") if isinstance(given, str) else type(given)(not truth)
    )
    return replace(labels, categories=[other, given] if truth else [given, other], label=labels.label + int(truth))


class Template:
    """A question of two categories has one variable, and any other has one for each category. Gates follow."""

    def __init__(self, questions: Mapping[str, Labels], logic: Logic) -> None:
        self._names, self.categories = Names("question", questions), [each.categories for each in questions.values()]
        self._meanings: dict[Atom, tuple[int, int]] = {}
        # For each question, the literal of each of its categories.
        self.literals: list[Codes] = []
        self.shown = 0
        for categories in self.categories:
            own = np.arange(len(categories)) + self.shown + 1
            self.literals.append(np.array([-own[0], own[0]]) if len(own) == 2 else own)
            self.shown += 1 if len(own) == 2 else len(own)
        theory = Theory(self.shown, self.literal, None, None)
        for statement in logic.constraints:
            with located(f"the constraint {excerpt(statement.text)}"):
                theory.state("constraints", statement.text, statement.formula)
        # For each count, the literals of its terms.
        self.counted = [self._terms(theory, count) for count in logic.counts]
        stated, self._labels = theory.compile()[0]
        self.binding = bool(logic.constraints)
        several = [literals.tolist() for literals in self.literals if len(literals) not in (0, 2)]
        just_one = [linear_row([(side, literal) for literal in own], side) for own in several for side in (1, -1)]
        self.constraints = stated.with_rows(stated.rows.of([row for row in just_one if row.degree > 0]))
        self.variables = self.constraints.variables
        labels = np.pad(self._labels, (0, self.constraints.rows.size - len(self._labels)), constant_values=MISSING)
        if self.binding and (clash := explain(self.constraints, labels, np.zeros(self.shown, np.int8))):
            raise contradiction([logic.constraints[label].text for label in clash.labels])

    def _terms(self, theory: Theory, count: Statement) -> list[int]:
        assert isinstance(count.formula.detail, Comparison)
        with located(f"the count {excerpt(count.text)}"):
            return [encode(theory.circuit, term, self.literal) for term in count.formula.operands]

    def meaning(self, atom: Atom) -> tuple[int, int]:
        """The question and the category that an atom affirms."""
        if atom not in self._meanings:
            self._meanings[atom] = self._look_up(atom)
        return self._meanings[atom]

    def _look_up(self, atom: Atom) -> tuple[int, int]:
        if len(atom.arguments) > 1:
            raise InputError(f"{excerpt(atom)} has too many arguments. Write question(label).")
        if self._names.names == (ONLY,):
            if atom.arguments and atom.name.lower() != "label":
                raise InputError(f"{excerpt(atom)} names a question or an item. For items, use the key across.")
            return 0, self._category(0, (*atom.arguments, atom.name)[0])
        question = self._names.index(atom.name)
        if atom.arguments:
            return question, self._category(question, atom.arguments[0])
        affirming = [code for code, name in enumerate(self.categories[question]) if truth_value(name)]
        if len(affirming) != 1:
            raise InputError(
                f"{excerpt(atom.name)} is no yes/no question: its labels are {listing(self.categories[question])}. "
                f"Name one, as in {Atom(atom.name, tuple(map(str, self.categories[question][:1])))}."
            )
        return question, affirming[0]

    def _category(self, question: int, name: str) -> int:
        if (code := int(matched([name], self.categories[question], words=True)[0])) == MISSING:
            raise unknown("label", name, self.categories[question])
        return code

    def literal(self, atom: Atom) -> int:
        """The literal that an atom stands for."""
        question, category = self.meaning(atom)
        return int(self.literals[question][category])

    def costs(self, regrets: Sequence[Codes]) -> Codes:
        """Each item's cost of each shown variable, from what each category of each question would cost it."""
        return np.hstack([cost[:, 1:] - cost[:, :1] if cost.shape[1] == 2 else cost for cost in regrets])

    def per_category(self, true: Mask, false: Mask) -> list[Mask]:
        """For each question the categories that each item may have, given the values that its variables may."""
        return [np.where(own > 0, true[:, np.abs(own) - 1], false[:, np.abs(own) - 1]) for own in self.literals]

    def labellings(self, most: int) -> Mask | None:
        """Every way to label an item, unless there are more than `most`."""
        points = list(islice(Optimum(self.constraints, np.zeros(self.shown, np.int64), self.shown), most + 1))
        return np.array([point[: self.shown] for point in points]) if len(points) <= most else None


def contradiction(texts: Sequence[str]) -> InputError:
    """The error for constraints that no labelling obeys."""
    return InputError(f"no labelling obeys {listing([excerpt(text, 200) for text in texts])}. Drop or loosen one.")
