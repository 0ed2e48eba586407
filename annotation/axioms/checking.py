"""Does a rule meet the axioms? Annotations are tried from the smallest up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from annotation.axioms.definitions import AXIOMS
from annotation.axioms.pool import Pool, grid
from annotation.labels import Codes, Mask
from annotation.rules import TIE_BREAKS, Rule, get_rule
from ja_solver.errors import plural, unknown
from ja_solver.report import Report, Reportable, Table
from ja_solver.rules import check_tie_break
from ja_solver.solve import Stopped, checkpoint, listening, progress, running
from ja_solver.solve.control import Reason, exit_status


class Check(NamedTuple):
    """A violated axiom has one or two annotations, as rows of item, annotator and label, and their outcomes."""

    axiom: str
    verdict: str
    annotations: Sequence[list[list[str]]] = ()
    outcomes: Sequence[dict[str, list[str]]] = ()


@dataclass(frozen=True, eq=False, repr=False)
class AxiomChecks(Reportable):
    """For each axiom: `holds` in the whole pool, `violated`, or `unknown` where the search was stopped."""

    rule: str
    pool: Pool
    checks: Sequence[Check]
    stopped: Reason | None

    @property
    def verdicts(self) -> dict[str, str]:
        """Each axiom's verdict."""
        return {check.axiom: check.verdict for check in self.checks}

    @property
    def exit_status(self) -> int:
        violated = "violated" in self.verdicts.values() and self.stopped != "interrupt"
        return 1 if violated else exit_status(self.stopped)

    def to_dict(self) -> dict[str, Any]:
        sizes = {name: getattr(self.pool, name) for name in ("agents", "items", "categories")}
        return {
            "rule": self.rule,
            **sizes,
            "results": [each._asdict() for each in self.checks],
            "stopped": self.stopped,
        }

    def report(self) -> Report:
        parts: list[str | Table] = [
            Table(["axiom", "verdict"], list(self.verdicts.items()), f"{self.rule}, with up to {self.pool}")
        ]
        for axiom, _, annotations, outcomes in self.checks:
            titles = f"Against {axiom} ({AXIOMS[axiom].demand}):", "and yet:"
            parts += [
                grid(rows, {"outcome": outcome}, title)
                for rows, outcome, title in zip(annotations, outcomes, titles, strict=False)
            ]
        return Report(parts)


def check_axioms(
    rule: str | Rule,
    axioms: str | Iterable[str] = AXIOMS,
    *,
    agents: int = 3,
    items: int = 2,
    categories: int = 3,
    tie_break: str | None = None,
    time_limit: float | None = None,
) -> AxiomChecks:
    """Try every annotation in a pool. A counterexample has the fewest labels of any there."""
    chosen, pool = get_rule(rule), Pool(agents, items, categories)
    names = [
        name.strip().lower().replace("_", "-") for name in (axioms.split(",") if isinstance(axioms, str) else axioms)
    ]
    if strangers := [name for name in names if name not in AXIOMS]:
        raise unknown("axiom", strangers[0], AXIOMS)
    check_tie_break(tie_break, TIE_BREAKS)
    sizes, table = pool.votes.sum((1, 2)), np.zeros(pool.votes.shape, bool)
    pending, found, stopped = {name: list(AXIOMS[name].clauses(pool)) for name in names}, {}, None
    try:
        with running(time_limit):
            for size in range(agents * items + 1):
                for number in np.flatnonzero(sizes == size).tolist() if pending else ():
                    checkpoint()
                    progress(f"Trying annotations with {plural(size, 'label')}")
                    with listening(None):
                        table[number] = pool.outcome(chosen, number, tie_break)
                for name in list(pending):
                    if numbers := _violation(pending[name], table, sizes == size):
                        outcomes = [pool.named(table[number]) for number in numbers]
                        found[name] = Check(name, "violated", list(map(pool.rows, numbers)), outcomes)
                        del pending[name]
    except Stopped as stop:
        stopped = stop.reason
    checks = [found.get(name, Check(name, "unknown" if stopped else "holds")) for name in dict.fromkeys(names)]
    return AxiomChecks(chosen.name, pool, checks, stopped)


def _violation(batches: list[Codes], table: Mask, current: Mask) -> list[int]:
    """The annotations, the smaller first, of a false clause about one of the current ones."""
    for clauses in batches:
        cells = np.abs(clauses) - 1
        numbers = cells // table[0].size
        if (false := current[numbers[:, 0]] & (table.ravel()[cells] != (clauses > 0)).all(1)).any():
            return list(dict.fromkeys(numbers[false.argmax(), ::-1].tolist()))
    return []
