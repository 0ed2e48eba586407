"""Why a label was overruled."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from annotation.constraints.links import Count, Links
from annotation.constraints.logic import Logic, Statement
from annotation.constraints.pairs import Chains, Pairs
from annotation.constraints.template import Template
from annotation.labels import MISSING, Codes
from ja_solver.logic import Atom, evaluate
from ja_solver.logic.formula import COMPARISONS, Comparison

# An item's category for each question.
Answers = tuple[int, ...]


class Reasons:
    """The constraints that one label would break, if the others stayed as they are in a best labelling."""

    def __init__(self, logic: Logic, template: Template, links: Links, pairs: Pairs | None, labelling: Codes) -> None:
        self._logic, self._template, self._links, self._labelling = logic, template, links, labelling
        self._pairs = pairs
        self._chains = pairs and Chains(pairs, labelling[:, pairs.question] == pairs.category)
        self._own, self._term = cache(self._broken_within), cache(self._contribution)
        self._totals = [self._group_totals(number, count) for number, count in enumerate(links.counts)]
        self._naming: dict[tuple[int, int], list[Statement]] = {}
        for statement in logic.across:
            for item, claim in map(links.meaning, statement.formula.atoms()):
                self._naming.setdefault((item, template.meaning(claim)[0]), []).append(statement)
        self._mentioning = cache(self._statements_on)

    def of(self, item: int, question: int, category: int) -> list[str]:
        """What giving the item this category breaks. In a tie that may be nothing: then what binds the label."""
        now: Answers = tuple(self._labelling[item].tolist())
        changed = (*now[:question], category, *now[question + 1 :])
        naming = self._naming.get((item, question), [])
        paired = self._pairs is not None and self._pairs.question == question and bool(self._pairs.bound[item])
        broken = [*self._own(changed), *self._broken_between(item, now, changed, naming)]
        if paired and self._chains and now != changed and (chain := self._chains.reason(item)):
            broken.append(f"transitivity: {chain}")
        binding = [*self._mentioning(question), *(each.text for each in naming), *["transitivity"] * paired]
        return list(dict.fromkeys(broken or binding))

    def _truth(self, answers: Answers) -> Callable[[Atom], bool]:
        return lambda atom: answers[self._template.meaning(atom)[0]] == self._template.meaning(atom)[1]

    def _statements_on(self, question: int) -> list[str]:
        return [
            statement.text
            for statement in (*self._logic.constraints, *self._logic.counts)
            if any(self._template.meaning(atom)[0] == question for atom in statement.formula.atoms())
        ]

    def _broken_within(self, answers: Answers) -> list[str]:
        return [each.text for each in self._logic.constraints if not evaluate(each.formula, self._truth(answers))]

    def _broken_between(self, item: int, now: Answers, changed: Answers, naming: list[Statement]) -> Iterator[str]:
        def truth(atom: Atom) -> bool:
            about, claim = self._links.meaning(atom)
            return self._truth(changed if about == item else tuple(self._labelling[about].tolist()))(claim)

        yield from (statement.text for statement in naming if not evaluate(statement.formula, truth))
        for number, (statement, group) in enumerate(self._links.counts):
            comparison = statement.formula.detail
            assert isinstance(comparison, Comparison)
            total = self._totals[number][group[item]] - self._term(number, now) + self._term(number, changed)
            if group[item] != MISSING and not COMPARISONS[comparison.relation](total, comparison.bound):
                yield statement.text

    def _contribution(self, count: int, answers: Answers) -> int:
        formula = self._logic.counts[count].formula
        assert isinstance(formula.detail, Comparison)
        terms = zip(formula.detail.weights, formula.operands, strict=True)
        return sum(weight for weight, term in terms if evaluate(term, self._truth(answers)))

    def _group_totals(self, number: int, count: Count) -> Codes:
        totals = np.zeros(int(count.group.max()) + 2, np.int64)
        np.add.at(totals, count.group, [self._term(number, tuple(answers)) for answers in self._labelling.tolist()])
        return totals
