"""When a formula holds in a judgment set."""

from ja_solver.logic import Atom, Formula, evaluate
from ja_solver.logic.formula import atom
from ja_solver.model import BOTH, Agenda
from ja_solver.solve import Oracle, Signs, to_literals


def holds_in(agenda: Agenda, formula: Formula, signs: Signs) -> bool:
    """Whether the set makes the formula true.

    A formula built from issues is read off the set, even an inconsistent one. Any other must follow from it.
    """
    literals: dict[Atom, int] = {}

    def over_issues(node: Formula, operands: list[Formula]) -> Formula:
        if (literal := agenda.issue_literal(node)) is None:
            return Formula(node.connective, *operands, detail=node.detail)
        literals[name := Atom("", (str(literal),))] = literal
        return atom(name)

    rewritten = formula.fold(over_issues)
    if not set(rewritten.atoms()) <= set(literals):
        return agenda.conflict(signs) is None and entails(agenda, signs, formula)

    def value(name: Atom, if_both: bool) -> bool | None:
        sign = int(signs[abs(literals[name]) - 1])
        return if_both if sign == BOTH else None if sign == 0 else sign * literals[name] > 0

    return any(evaluate(rewritten, lambda name, both=both: value(name, both)) for both in (True, False))  # type: ignore[misc]


def entails(agenda: Agenda, signs: Signs, formula: Formula) -> bool:
    """Whether the formula is true in every feasible way to complete the judgments."""
    literals = map(agenda.literal, formula.atoms())
    if signs.all() and all(abs(literal) <= len(agenda) for literal in literals):
        return holds_in(agenda, formula, signs)
    with Oracle(agenda.feasible) as oracle:
        return oracle.solve([*to_literals(signs), -agenda.encode(oracle.circuit, formula)]) is None
