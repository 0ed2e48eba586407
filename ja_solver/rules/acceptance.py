"""Whether a formula holds in all, some or none of a rule's outcomes."""

from dataclasses import dataclass
from typing import Any, Literal

from ja_solver.model import PairAgenda, Profile, as_signs, as_text
from ja_solver.model.display import show
from ja_solver.model.result import WHY_STOPPED
from ja_solver.report import Report, Reportable
from ja_solver.rules.aggregation import AnyRule, find_winners, require_profile
from ja_solver.rules.registry import get_rule
from ja_solver.rules.winners import Listed
from ja_solver.solve import Signs, Stopped, running
from ja_solver.solve.control import Reason, exit_status


@dataclass(frozen=True, repr=False, eq=False)
class Acceptance(Reportable):
    """A `witness` is an outcome in which the formula holds, a `counterexample` one in which it does not."""

    profile: Profile
    rule: str
    formula: str
    witness: str | None
    counterexample: str | None
    stopped: Reason | None
    tie_break: str | None
    notes: tuple[str, ...]

    @property
    def verdict(self) -> Literal["all", "some", "none", "unknown"]:
        """In how many of the outcomes the formula holds."""
        if self.stopped:
            return "unknown"
        return "none" if self.witness is None else "all" if self.counterexample is None else "some"

    @property
    def exit_status(self) -> int:
        return exit_status(self.stopped) or int(self.witness is None and self.counterexample is None)

    def _examples(self) -> dict[str, Signs]:
        texts = {"witness": self.witness, "counterexample": self.counterexample}
        return {name: as_signs(text) for name, text in texts.items() if text is not None}

    def to_dict(self) -> dict[str, Any]:
        keys = ("rule", "formula", "verdict", "witness", "counterexample", "stopped", "tie_break")
        result = {key: getattr(self, key) for key in keys} | {"notes": list(self.notes)}
        if isinstance(agenda := self.profile.agenda, PairAgenda):
            result |= {f"{name}_{agenda.noun}": agenda.arrange(signs) for name, signs in self._examples().items()}
        return result

    def report(self) -> Report:
        outcomes = f"the outcomes of {self.rule}" + (f", ties broken by {self.tie_break}" if self.tie_break else "")
        examples = list(self._examples().items())
        if self.stopped:
            answer = f"unknown: {WHY_STOPPED[self.stopped].lower()} before {outcomes} were searched."
        elif not examples:
            answer = f"none: {self.rule} has no feasible outcome at all."
        else:
            extent = {"all": "all", "some": "some, but not all,", "none": "none"}[self.verdict]
            answer = f"{self.verdict}: {self.formula} holds in {extent} of {outcomes}."
        return Report([*(show(self.profile, examples) if examples else []), answer, "\n".join(self.notes)])


def accepts(
    profile: Profile,
    formula: Any,
    rule: AnyRule = "kemeny",
    tie_break: str | None = None,
    time_limit: float | None = None,
) -> Acceptance:
    """Search the outcomes of a rule for one that makes the formula true and one that does not."""
    rule, found = get_rule(rule), {}
    text, parsed = str(formula), require_profile(profile).agenda.formula(formula)
    with running(time_limit):
        winners = find_winners(profile, rule, tie_break)
        stopped = winners.stopped
        try:
            if tie_break and not stopped and next(iter(winners), None) is not None:
                only = winners.largest()
                winners = Listed(profile.agenda, lambda: [only])
            for holds in () if stopped else (True, False):
                if (signs := winners.find(parsed, holds)) is not None:
                    found[holds] = as_text(signs)
        except Stopped as stop:
            stopped = stop.reason
    notes = (*profile.notes, *rule.notes(profile))
    return Acceptance(profile, rule.name, text, found.get(True), found.get(False), stopped, tie_break, notes)
