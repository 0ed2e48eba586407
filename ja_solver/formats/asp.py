"""ja-asp's `.lp` files: facts on issues, clauses, voters and their judgments."""

import numpy as np

from ja_solver.errors import InputError, located, plural, unknown, within_limit
from ja_solver.formats.draft import Draft
from ja_solver.formats.facts import Fact, facts
from ja_solver.model import Agenda, Judgments
from ja_solver.model.ballots import MAX_CELLS
from ja_solver.solve import Oracle, Signs
from ja_solver.solve.screening import consequences

_ARITIES = {"issue": 1, "aux": 1, "voter": 1, "clause": 2, "js": 2}


def read(text: str) -> Draft:
    """The agenda and ballots of a file. A ballot gains the judgments that its own entail."""
    stated: dict[str, list[Fact]] = {predicate: [] for predicate in _ARITIES}
    for fact in facts(text):
        if len(fact.terms) != _ARITIES.get(fact.predicate):
            with located(f"line {fact.line}"):
                if fact.predicate not in _ARITIES:
                    raise unknown("predicate", fact.predicate, _ARITIES)
                expected = plural(_ARITIES[fact.predicate], "argument")
                raise InputError(f"{fact.predicate} takes {expected}. Put a pool in brackets: clause(1,(p;q)).")
        stated[fact.predicate].append(fact)
    issues, helpers, voters = (
        dict.fromkeys(fact.terms[0] for fact in stated[key]) for key in ("issue", "aux", "voter")
    )
    variables = {name: number for number, name in enumerate(issues | helpers, 1)}

    def literal(fact: Fact) -> int:
        if (name := fact.terms[1].removeprefix("-")) not in variables:
            with located(f"line {fact.line}"):
                raise unknown("issue or aux", name, variables)
        return variables[name] if name == fact.terms[1] else -variables[name]

    clauses: dict[str, list[int]] = {}
    for fact in stated["clause"]:
        clauses.setdefault(fact.terms[0], []).append(literal(fact))
    agenda = Agenda.from_cnf(list(clauses.values()), list(issues), helpers=list(variables)[len(issues) :])
    within_limit(len(voters) * len(variables), MAX_CELLS, "judgments")
    row_of = {voter: row for row, voter in enumerate(voters)}
    signs = np.zeros((len(voters), len(variables)), np.int8)
    for fact in stated["js"]:
        held, row = literal(fact), row_of.get(fact.terms[0])
        if row is None or signs[row, abs(held) - 1] * held < 0:
            with located(f"line {fact.line}"):
                if row is None:
                    raise unknown("voter", fact.terms[0], voters)
                raise InputError(f"voter {fact.terms[0]} holds both {fact.terms[1]} and its complement.")
        signs[row, abs(held) - 1] = np.sign(held)
    names = [f"Voter {voter}" if voter.isdigit() else voter for voter in voters]
    ballots = _completed(agenda, signs, names)
    open_ballots = int((ballots == 0).any(1).sum())
    note = f"Judgments that are neither stated nor entailed are read as abstentions ({plural(open_ballots, 'ballot')})."
    return Draft(agenda, Judgments(ballots), voters=names, notes=(note,) if open_ballots else ())


def _completed(agenda: Agenda, signs: Signs, voters: list[str]) -> Signs:
    distinct, firsts, kinds = np.unique(signs, axis=0, return_index=True, return_inverse=True)
    ballots = distinct[:, : len(agenda)].copy()
    with Oracle(agenda.rational) as oracle:
        for ballot, stated, first in zip(ballots, distinct, firsts, strict=True):
            if (entailed := consequences(oracle, stated)) is not None:
                ballot[:] = entailed[: len(agenda)]
            elif agenda.conflict(ballot, ballot=True) is None:
                raise InputError(f"the aux literals of {voters[first]} break the constraints.")
    return ballots[kinds.ravel()]
