"""Writing the certificate of a result."""

import json
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from ja_solver.certificates.checking import FORMAT, VERSION, objective
from ja_solver.errors import InputError, excerpt
from ja_solver.formats import scenario
from ja_solver.formats.files import FilePath, check_writable, write_text
from ja_solver.model import Result, as_text
from ja_solver.model.display import written
from ja_solver.model.result import WHY_STOPPED
from ja_solver.report import Report, Reportable, Table
from ja_solver.rules import RULES, ScoringRule
from ja_solver.solve import Constraints, Family, Stopped, effort, running, to_signs
from ja_solver.solve.control import Reason, exit_status
from ja_solver.solve.screening import extension

# Counted work, roughly in microseconds.
PROVING_EFFORT = 20_000_000


@dataclass(frozen=True, repr=False)
class Certified(Reportable):
    """A result, and the file that has its certificate; or, where `path` is None, the reason why there is none."""

    result: Result
    path: FilePath | None
    why_none: str | None = None
    stopped: Reason | None = None

    @property
    def exit_status(self) -> int:
        return self.result.exit_status or exit_status(self.stopped)

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict() | {"certificate": self.path and str(self.path), "no_certificate": self.why_none}

    def report(self) -> Report:
        note = f"Saved the certificate {self.path}." if self.path else f"No certificate was saved: {self.why_none}."
        return Report([*self.result.report().parts, note])

    def table(self) -> Table:
        return self.result.table()


def certify(result: Result, path: FilePath, time_limit: float | None = None) -> Certified:
    """Save a proof that the result's first outcome is optimal, if one is found. It is JSON, and holds the ballots."""
    if not isinstance(result, Result):
        raise InputError(f"{excerpt(result)} is not a result of aggregate().")
    check_writable(path)
    if not isinstance(RULES.get(result.rule), ScoringRule):
        names = [name for name, rule in RULES.items() if isinstance(rule, ScoringRule)]
        return Certified(result, None, f"only {', '.join(names)} have them")
    if result.status != "optimal" or result.stopped == "interrupt":
        return Certified(result, None, "there is no outcome" if result.status == "infeasible" else "it is unfinished")
    certificate = None
    try:
        with running(time_limit), effort(PROVING_EFFORT):
            certificate = _certificate(result)
    except Stopped as stop:
        return Certified(result, None, WHY_STOPPED[stop.reason].lower(), stop.reason)
    if certificate is None:
        return Certified(result, None, "the search proved the score, but no short proof from dual bounds was found")
    write_text(path, _one_step_a_line(certificate))
    return Certified(result, path)


def _certificate(result: Result) -> dict[str, Any] | None:
    from ja_solver.solve.optimise.proving import prove

    agenda, constraints = result.profile.agenda, result.profile.agenda.feasible
    point = extension(constraints, result.signs[0])
    if (proof := prove(constraints, objective(result.profile, result.rule).costs, point)) is None:
        return None
    rows, numbers = _rows(constraints, [row for case in proof.cases for row in case.prices], proof.cuts)
    return {
        "format": FORMAT,
        "version": VERSION,
        "rule": result.rule,
        "score": result.score_exact,
        "outcome": written(agenda, result.signs[0]),
        "helpers": as_text(to_signs(point[len(agenda) :])),
        "scenario": scenario.keys_of(result.profile),
        "rows": rows,
        "cases": [
            {"assume": assumed, "scale": scale, "prices": [[numbers[r], p] for r, p in prices.items()], "total": total}
            for assumed, scale, prices, total in proof.cases
        ],
    }


def _rows(constraints: Constraints, priced: list[Any], cuts: dict[Any, list[Any]]) -> tuple[list[Any], dict[Any, int]]:
    """The priced rows and all that they rest on, each after its own reasons; and the number of each."""
    from ja_solver.solve.optimise.proving import keys

    given, basic, derived, waiting = set(keys(constraints.rows)), {}, set(), priced[::-1]
    while waiting:
        if (row := waiting.pop()) in basic or row in derived:
            continue
        if row in given:
            basic[row] = {"terms": row[0], "degree": row[1]}
        elif constraints.family and (triangle := _triangle(constraints.family, *row)):
            basic[row] = {"triangle": triangle}
        else:
            derived.add(row)
            waiting += cuts[row]
    in_order = [cut for cut in cuts if cut in derived]
    numbers = {row: number for number, row in enumerate([*basic, *in_order])}
    halves = [{"terms": cut[0], "degree": cut[1], "half_of": [numbers[r] for r in cuts[cut]]} for cut in in_order]
    return [*basic.values(), *halves], numbers


def _triangle(family: Family, terms: tuple[tuple[int, int], ...], degree: int) -> tuple[int, ...] | None:
    """The elements a, b, c, if the row says that ab and bc imply ac."""
    literals = {literal for weight, literal in terms if weight == 1 and abs(literal) <= family.variables}
    if not (degree == 1 and len(literals) == len(terms) == 3):
        return None
    elements = sorted({int(element) for side in family.pair(np.abs(list(literals)) - 1) for element in side})
    for a, b, c in permutations(elements, 3):
        if literals == {-family.literal(a, b), -family.literal(b, c), family.literal(a, c)}:
            return a, b, c
    return None


def _one_step_a_line(certificate: dict[str, Any]) -> str:
    def spelt(value: Any) -> str:
        if isinstance(value, list):
            return "[" + ",".join(f"\n  {json.dumps(step)}" for step in value) + "\n ]"
        return json.dumps(value, ensure_ascii=False)

    return "{\n" + ",\n".join(f' "{key}": {spelt(value)}' for key, value in certificate.items()) + "\n}\n"
