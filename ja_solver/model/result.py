"""What a rule returns."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from ja_solver.errors import plural
from ja_solver.exact import plain, spell
from ja_solver.model.agenda import Conflict
from ja_solver.model.display import Named, full_table, show
from ja_solver.model.judgments import as_text
from ja_solver.model.pairs import PairAgenda, PartitionAgenda, RankingAgenda
from ja_solver.model.profile import Profile
from ja_solver.report import Report, Reportable, Table
from ja_solver.solve import Signs
from ja_solver.solve.control import Reason, exit_status

Status = Literal["optimal", "unfinished", "infeasible"]
WHY_STOPPED = {"time": "The time limit ran out", "interrupt": "Interrupted", "effort": "The effort budget ran out"}


def exit_status_of(status: str, stopped: Reason | None) -> int:
    """The command line's status for a search that ended so."""
    return exit_status(stopped) or {"optimal": 0, "infeasible": 1}.get(status, 3)


@dataclass(frozen=True, repr=False, eq=False)
class Result(Reportable):
    """The outcomes of a rule on a profile.

    Attributes:
        status: Whether the score is proven. Where it is `unfinished`, the outcome is only the best so far.
        signs: Each listed outcome, with 1, -1, 0 or `BOTH` for each issue.
        complete: Whether those are known to be all the outcomes.
        stopped: Why the search or the listing ended early, if it did.
        score: The rule's measure of the outcomes, where it has one; `measure` says what it counts.
        bound: No outcome can have a better score than this.
        consistent: Whether every listed outcome is; None if there was no time to tell.
        conflict: Why the first inconsistent outcome is so.
        tie_break: The policy that removed the ties, if one did.
    """

    profile: Profile
    rule: str
    status: Status
    signs: tuple[Signs, ...]
    complete: bool
    stopped: Reason | None = None
    score: Fraction | None = None
    bound: Fraction | None = None
    measure: str = ""
    consistent: bool | None = True
    conflict: Conflict | None = None
    tie_break: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def judgments(self) -> list[str]:
        """Every listed outcome as a judgment string, on any agenda."""
        return [as_text(signs) for signs in self.signs]

    @cached_property
    def _arranged(self) -> list[list[Any] | None]:
        agenda = self.profile.agenda
        return [agenda.arrange(signs) if isinstance(agenda, PairAgenda) else None for signs in self.signs]

    @property
    def outcomes(self) -> list[str]:
        """The judgment strings of the outcomes that are no ranking or partition."""
        return [as_text(signs) for signs, parts in zip(self.signs, self._arranged, strict=True) if parts is None]

    @property
    def rankings(self) -> list[list[Any]]:
        """The outcomes that are rankings, each best first."""
        return [list(p) for p in self._arranged if p and isinstance(self.profile.agenda, RankingAgenda)]

    @property
    def partitions(self) -> list[list[list[Any]]]:
        """The outcomes that are partitions, each a list of groups."""
        return [list(p) for p in self._arranged if p and isinstance(self.profile.agenda, PartitionAgenda)]

    @property
    def score_exact(self) -> str | None:
        """The score as a whole number or a fraction."""
        return None if self.score is None else str(self.score)

    @property
    def exit_status(self) -> int:
        return exit_status_of(self.status, self.stopped)

    def to_dict(self) -> dict[str, Any]:
        agenda = self.profile.agenda
        keys: dict[str, Any] = {"rule": self.rule, "status": self.status}
        if isinstance(agenda, PairAgenda):
            keys |= {agenda.key: list(agenda.elements), f"{agenda.noun}s": self.rankings or self.partitions}
        else:
            keys["issues"] = list(agenda.issues)
        return keys | {
            "outcomes": self.outcomes,
            "complete": self.complete,
            "stopped": self.stopped,
            "tie_break": self.tie_break,
            "score": None if self.score is None else plain(self.score),
            "bound": None if self.bound is None else plain(self.bound),
            "score_exact": self.score_exact,
            "consistent": self.consistent,
            "conflict": self.conflict and list(self.conflict.judgments),
            "conflict_constraints": self.conflict and list(self.conflict.constraints),
            "dropped": len(self.profile.dropped),
            "notes": list(self.notes),
        }

    def named(self) -> list[Named]:
        """The outcomes under the names that tables give them."""
        several = len(self.signs) > 1
        return [(f"{self.rule} {n}" if several else self.rule, signs) for n, signs in enumerate(self.signs, 1)]

    def report(self) -> Report:
        tables = show(self.profile, self.named()) if self.signs else []
        return Report([*tables, self.summary(), "\n".join(self.notes)])

    def table(self) -> Table:
        return full_table(self.profile.agenda, self.signs)

    def summary(self) -> str:
        """What is known of the score, of the list and of consistency."""
        if self.status == "infeasible":
            return f"{self.rule}: infeasible. No outcome that the rule can choose meets the constraints."
        lines = [f"{self.rule}: {' '.join(filter(None, [self._about_score(), self._about_list()]))}"]
        if self.conflict:
            lines.append(f"{'An' if len(self.signs) > 1 else 'The'} outcome is inconsistent: {self.conflict}.")
        elif self.consistent is None and self.signs:
            lines.append("There was no time to check consistency.")
        agenda = self.profile.agenda
        if agenda.budget is not None and self.signs:
            spent = sorted({sum(c for issue, c in agenda.costs.items() if s[issue] > 0) for s in self.signs})
            amounts = " to ".join(map(spell, dict.fromkeys([spent[0], spent[-1]])))
            lines.append(f"Cost: {amounts} of a budget of {spell(agenda.budget)}.")
        return "\n".join(lines)

    def _about_score(self) -> str:
        score = "" if self.score is None else f"score {spell(self.score)} ({self.measure})"
        if self.status == "optimal":
            return score and f"{score}, proven optimal."
        found = f"The best so far, not proven optimal{score and f', has {score}'}." if self.signs else "None found."
        bound = "" if self.bound is None else f" No outcome can be better than {spell(self.bound)}."
        return f"unfinished. {WHY_STOPPED[self.stopped or 'time']}. {found}{bound}"

    def _about_list(self) -> str:
        count = len(self.signs)
        if self.status != "optimal":
            return ""
        if self.tie_break:
            return f"Any ties were broken by {self.tie_break}."
        if self.complete:
            return "One outcome." if count == 1 else f"{count:,} tied outcomes, all listed."
        listed = f"{plural(count, 'outcome')} listed; there may be more"
        if self.stopped in ("time", "interrupt"):
            return f"{listed}. {WHY_STOPPED[self.stopped]}."
        return f"{listed} (--limit N, --all)."
