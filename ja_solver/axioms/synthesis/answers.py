"""What `synthesize` returns."""

from dataclasses import dataclass
from typing import Any, Literal

from ja_solver.axioms.agendas.counting import as_json, spell_count
from ja_solver.axioms.synthesis.found_rules import TableRule
from ja_solver.axioms.synthesis.proofs import Proof
from ja_solver.errors import listing, plural
from ja_solver.model import Result
from ja_solver.model.display import show
from ja_solver.model.result import WHY_STOPPED
from ja_solver.report import Report, Reportable, Table
from ja_solver.rules import Rule
from ja_solver.solve.control import Reason, exit_status

Verdict = Literal["possible", "impossible", "unknown"]
_ROWS_SHOWN = 40


@dataclass(frozen=True, repr=False, eq=False)
class Synthesis(Reportable):
    """Whether a resolute rule for so many voters meets the axioms.

    Attributes:
        rule: One that does, which `aggregate` runs.
        applied: What it makes of the given profile, if that has a complete ballot for each voter.
        count: How many do, if that was asked and there was time; `kinds` sorts a few of them by name.
        needed: Axioms that are impossible together. Each has the name of a rule that meets the others, or None if
            the search could not tell whether it is needed.
    """

    axioms: tuple[str, ...]
    voters: int
    verdict: Verdict = "unknown"
    rule: Rule | None = None
    applied: Result | None = None
    counted: bool = False
    count: int | None = None
    kinds: dict[str, int] | None = None
    needed: dict[str, str | None] | None = None
    proof: Proof | None = None
    stopped: Reason | None = None
    notes: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        if self.stopped == "interrupt":
            return exit_status(self.stopped)
        return 3 if self.verdict == "unknown" or (self.counted and self.count is None) else int(self.rule is None)

    def to_dict(self) -> dict[str, Any]:
        keys: dict[str, Any] = {"axioms": list(self.axioms), "voters": self.voters, "verdict": self.verdict}
        if self.counted:
            keys |= {"count": as_json(self.count), "kinds": self.kinds}
        if self.rule:
            keys["rule"] = {"name": self.rule.name, "description": self.rule.summary}
            if isinstance(self.rule, TableRule):
                table = self.rule.spelt_out()
                keys["rule"] |= {"columns": table.header, "table": table.rows}
        if self.applied:
            keys["applied"] = self.applied.to_dict()
        if self.proof:
            keys |= {"needed": list(self.needed or ()), "without": self.needed, "proof": self.proof.to_dict()}
        return keys | {"stopped": self.stopped, "notes": list(self.notes)}

    def report(self) -> Report:
        what = f"for {plural(self.voters, 'voter')} on this agenda meets {listing(self.axioms, 30)}"
        lines = {
            "possible": [f"possible: a rule {what}."],
            "impossible": [f"impossible: no rule {what}."],
            "unknown": [f"unknown: it is open whether a rule {what}."],
        }[self.verdict]
        parts: list[str | Table] = []
        if self.rule:
            lines.append(f"{self.rule.name}: {self.rule.summary}")
            if self.count is not None:
                kinds = ", ".join(f"{number} × {name}" for name, number in (self.kinds or {}).items())
                lines.append(f"Number of such rules: {spell_count(self.count)}{kinds and f' ({kinds})'}.")
            if isinstance(self.rule, TableRule) and self.rule.name in ("table", "oligarchy"):
                cut = f"Shown: {_ROWS_SHOWN} of {len(self.rule.table):,} rows; -o FILE.csv or --json gives them all."
                parts += [self.rule.spelt_out(_ROWS_SHOWN), cut * (len(self.rule.table) > _ROWS_SHOWN)]
        if self.applied:
            parts += ["On the given ballots:", *show(self.applied.profile, self.applied.named())]
        if self.needed is not None and self.proof:
            if spare := [axiom for axiom in self.axioms if axiom not in self.needed]:
                lines.append(f"Not needed for that: {listing(spare, 30)}.")
            rows = [[axiom, rule or "not settled"] for axiom, rule in self.needed.items()]
            parts += [Table(["without", "the others are met by"], rows), "Proof.", *self.proof.parts()]
        stopped = f"{WHY_STOPPED[self.stopped]}." if self.stopped else ""
        return Report(["\n".join(lines), *parts, "\n".join(filter(None, [stopped, *self.notes]))])

    def table(self) -> Table:
        return self.rule.spelt_out() if isinstance(self.rule, TableRule) else super().table()
