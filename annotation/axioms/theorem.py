"""The characterisation of plurality, by SAT over every rule for a bounded pool."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from annotation.axioms.definitions import AXIOMS, item_independence
from annotation.axioms.pool import Pool, grid
from annotation.rules import RULES
from ja_solver.axioms import RuleSearch
from ja_solver.errors import plural
from ja_solver.report import Report, Reportable, Table
from ja_solver.solve import checkpoint, running


@dataclass(frozen=True, eq=False, repr=False)
class Characterisation(Reportable):
    """How many rules meet the axioms in a pool. `rival` is a smallest annotation on which one is not plurality."""

    pool: Pool
    axioms: list[str]
    rules: int
    plurality_is_one: bool
    rival: dict[str, Any] | None

    @property
    def notes(self) -> list[str]:
        """What further rules do and do not show."""
        if self.rival is None:
            return ["This checks the theorem for this pool only."]
        if not self.rival["annotation"]:
            return [
                "Nothing here fixes the outcome of the empty annotation. The theorem needs groundedness, "
                "or two items with item-independence read literally."
            ]
        return [
            "The further rules come from the bound and do not refute the theorem. Its proof adds votes until a "
            "trailing category ties with the leader, and this pool runs out of agents first."
        ]

    def to_dict(self) -> dict[str, Any]:
        sizes = {name: getattr(self.pool, name) for name in ("agents", "items", "categories")}
        found = {name: getattr(self, name) for name in ("axioms", "rules", "plurality_is_one", "rival", "notes")}
        return sizes | found

    def report(self) -> Report:
        which = "is not among them" if not self.plurality_is_one else "is one" if self.rival else "is that rule"
        summary = (
            f"With {self.pool}, {plural(self.rules, 'rule')} can meet {', '.join(self.axioms)}. Plurality {which}."
        )
        parts: list[str | Table] = [summary]
        if self.rival:
            outcomes = {"plurality": self.rival["plurality"], "other rule": self.rival["outcome"]}
            parts.append(grid(self.rival["annotation"], outcomes, "Where another differs:"))
        return Report([*parts, *self.notes])


def characterise(
    agents: int = 3,
    items: int = 2,
    categories: int = 3,
    *,
    grounded: bool = False,
    literal: bool = True,
    up_to: int | None = None,
    time_limit: float | None = None,
) -> Characterisation:
    """Count the rules that meet all the axioms but groundedness, unless `grounded`.

    Without `literal`, item-independence compares the two outcomes on that item only. With `up_to`, rules are one
    if they agree on all items with at most that many labels.
    """
    pool, names = Pool(agents, items, categories), [name for name in AXIOMS if grounded or name != "groundedness"]
    counted = np.broadcast_to(
        pool.votes.sum(2, keepdims=True) <= (agents if up_to is None else up_to), pool.votes.shape
    )
    with running(time_limit), RuleSearch(pool.numbers.tolist(), np.ndindex(items, categories)) as search:
        for name in names:
            batches = item_independence(pool, literal) if name == "item-independence" else AXIOMS[name].clauses(pool)
            for clauses in batches:
                search.require_each(name, clauses, int)
        plurality = np.zeros(pool.votes.shape, bool)
        for number in pool.numbers.tolist():
            checkpoint()
            plurality[number] = pool.outcome(RULES["plurality"], number)
        agreeing = np.where(plurality, pool.variables, -pool.variables)
        is_one = search.solve(agreeing.ravel().tolist()) is not None
        rules, rival = search.count(pool.variables[counted].tolist()), None
        sizes = pool.votes.sum((1, 2))[:, None, None]
        for size in range(agents * items + 1) if rules > is_one else ():
            with search.only(names) as others:
                others.require("differing", (-agreeing[counted & (sizes <= size)]).tolist())
                if (table := others.solve()) is not None:
                    table = table.reshape(plurality.shape)
                    number = int(((table != plurality) & counted & (sizes <= size)).any((1, 2)).argmax())
                    outcomes = {"plurality": pool.named(plurality[number]), "outcome": pool.named(table[number])}
                    rival = {"annotation": pool.rows(number), **outcomes}
                    break
    return Characterisation(pool, names, rules, is_one, rival)
