"""Whether any rule meets some axioms: one that does, or a proof that none does."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal, NamedTuple

from ja_solver.axioms.catalogue import standard_name
from ja_solver.axioms.counting import as_json, spell_count
from ja_solver.axioms.domain import domains
from ja_solver.axioms.engine import MAX_CELLS, RuleSearch
from ja_solver.axioms.found_rules import LargestKemeny, TableRule, well_known
from ja_solver.axioms.instances import Instances
from ja_solver.axioms.judging import MAX_ISSUES, Question
from ja_solver.axioms.proofs import Narrator, Proof
from ja_solver.axioms.properties import dictatorship_theorem
from ja_solver.axioms.refutation import refute
from ja_solver.axioms.registry import Axiom, get_axiom
from ja_solver.axioms.tables import Layout
from ja_solver.axioms.theorems import reason_for_all
from ja_solver.axioms.verification import agenda_of, read_voters, settle
from ja_solver.errors import InputError, listing, plural, within_limit
from ja_solver.model import Agenda, Profile
from ja_solver.model.result import WHY_STOPPED
from ja_solver.report import Report, Reportable, Table
from ja_solver.rules import BUILT_IN, Rule
from ja_solver.solve import Stopped, effort, progress, running
from ja_solver.solve.control import Reason, exit_status

Verdict = Literal["possible", "impossible", "unknown"]
# Counted work, roughly in microseconds.
_EFFORT_PER_CHECK, _EFFORT_PER_AXIOM, _EFFORT_FOR_PROOF, _EFFORT_IF_HOPELESS = 200_000, 500_000, 3_000_000, 20_000_000
_HOPELESS_SCENES = 10**9
_MOST_INSTANCES_FOR_PROOF, _MOST_CELLS_FOR_PROOF = 150_000, 200
_MOST_NAMED = 64
_ROWS_SHOWN = 40
# These shape the table, and so need no instances. A table has one outcome anyway.
_BUILT_INTO_TABLE = ("independence", "systematicity", "anonymity", "resoluteness")


@dataclass(frozen=True, repr=False, eq=False)
class Synthesis(Reportable):
    """Whether a resolute rule for so many voters meets the axioms.

    Attributes:
        rule: One that does, which `aggregate` runs.
        count: How many do, if that was asked and there was time; `kinds` sorts a few of them by name.
        needed: Axioms that are impossible together. Each has the name of a rule that meets the others, or None if
            the search could not tell whether it is needed.
    """

    axioms: tuple[str, ...]
    voters: int
    verdict: Verdict = "unknown"
    rule: Rule | None = None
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
        if self.needed is not None and self.proof:
            if spare := [axiom for axiom in self.axioms if axiom not in self.needed]:
                lines.append(f"Not needed for that: {listing(spare, 30)}.")
            rows = [[axiom, rule or "not settled"] for axiom, rule in self.needed.items()]
            parts += [Table(["without", "the others are met by"], rows), "Proof.", *self.proof.parts()]
        stopped = f"{WHY_STOPPED[self.stopped]}." if self.stopped else ""
        return Report(["\n".join(lines), *parts, "\n".join(filter(None, [stopped, *self.notes]))])

    def table(self) -> Table:
        return self.rule.spelt_out() if isinstance(self.rule, TableRule) else super().table()


class _Attempt(NamedTuple):
    """A rule if one was found, and the instances if a table was searched. With no rule, `refuted` says why."""

    rule: Rule | None = None
    instances: Instances | None = None
    refuted: bool = False
    theorem: str | None = None


class _Synthesizer(ExitStack):
    def __init__(self, agenda: Agenda, axioms: Sequence[Axiom], voters: int) -> None:
        super().__init__()
        self._agenda, self._axioms, self._voters = agenda, list(axioms), voters
        self._sizes = range(1 if any(axiom.shape.varies for axiom in axioms) else voters, voters + 1)
        self._meets: dict[tuple[str, Axiom], bool] = {}
        self.result = Synthesis(tuple(axiom.name for axiom in axioms), voters)
        if len(self._sizes) > 1:
            self._note(f"An axiom compares electorates, so a rule here covers 1 to {voters:,} voters.")

    def _update(self, **fields: Any) -> None:
        self.result = replace(self.result, **fields)

    def _note(self, text: str) -> None:
        self._update(notes=(*self.result.notes, text))

    def run(self, count: bool) -> None:
        """Fill in the result, most important first."""
        self._update(counted=count)
        attempt = self._attempt(self._axioms)
        if attempt.refuted:
            self._update(verdict="impossible", count=0 if count else None)
            self._explain(attempt)
        elif attempt.rule:
            self._update(verdict="possible", rule=attempt.rule)
            if count:
                self._count(attempt.instances)
        elif attempt.instances:
            self._note("No contradiction was found, and there are too many profiles to confirm a rule on them all.")
        else:
            self._note(f"No well-known rule will do, and a table would have more than {MAX_CELLS:,} cells.")

    def _layout(self, axioms: Sequence[Axiom]) -> Layout:
        names = set(map(standard_name, axioms))
        independent = bool(names & {"independence", "systematicity"})
        ballots = None if independent else domains(self._agenda)[0].listed
        return Layout(
            len(self._agenda), self._sizes, ballots, independent, "anonymity" in names, "systematicity" in names
        )

    def _instances(self, axioms: Sequence[Axiom]) -> Instances | None:
        if not (layout := self._layout(axioms)).fits:
            return None
        search = self.enter_context(RuleSearch(range(layout.starts[-1]), range(layout.columns)))
        stated = [axiom for axiom in axioms if standard_name(axiom) not in _BUILT_INTO_TABLE]
        return Instances(search, layout, domains(self._agenda), stated)

    def _attempt(self, axioms: Sequence[Axiom]) -> _Attempt:
        for rule in well_known(self._agenda, self._voters):
            if all(self._rule_meets(rule, axiom) for axiom in axioms):
                return _Attempt(rule)
        instances = self._instances(axioms)
        if instances:
            with effort(_EFFORT_IF_HOPELESS if instances.scenes_left > _HOPELESS_SCENES else None):
                if (table := instances.solve()) is None:
                    return _Attempt(None, instances, refuted=True)
                if instances.exhaustive:
                    return _Attempt(TableRule.of(self._agenda, instances.layout, table, instances.cells), instances)
        theorem = self._theorem(axioms)
        return _Attempt(None, instances, theorem is not None, theorem)

    def _theorem(self, axioms: Sequence[Axiom]) -> str | None:
        ballots, outcomes = domains(self._agenda)
        names = {name for name in map(standard_name, axioms) if name}
        return dictatorship_theorem(ballots, names) if ballots is outcomes and self._voters > 2 else None

    def _rule_meets(self, rule: Rule, axiom: Axiom) -> bool:
        if (rule.name, axiom) not in self._meets:
            checked, tie_break = (BUILT_IN["kemeny"], "lex") if isinstance(rule, LargestKemeny) else (rule, None)
            numbers = [n for n in self._sizes if self._within(axiom, n)][-1 if axiom.throughout else 0 :]
            question = Question(self._agenda, checked, axiom, tie_break)
            if tie_break and question.outcomes.listed is None:
                # Running Kemeny on a large agenda would take longer than the search that it is meant to spare.
                return reason_for_all(question) is not None
            result = settle(question, numbers, work=_EFFORT_PER_CHECK)
            if result.stopped in ("time", "interrupt"):
                raise Stopped(result.stopped)
            self._meets[rule.name, axiom] = result.verdict == "holds"
        return self._meets[rule.name, axiom]

    def _within(self, axiom: Axiom, voters: int) -> bool:
        """Whether no profile of the axiom has more voters than the rule takes, as a doubled one may."""
        layout = next(axiom.shape.layouts(voters), None)
        return layout is not None and max(axiom.shape.sizes(layout)) <= self._voters

    def _count(self, instances: Instances | None) -> None:
        instances = instances or self._instances(self._axioms)
        if not instances or not instances.exhaustive or instances.scenes_left > _HOPELESS_SCENES:
            self._note("There are too many profiles to count the rules.")
            return
        progress("counting the rules")
        self._update(count=(count := instances.count()))
        if count <= _MOST_NAMED and instances.layout.independent and not instances.scenes_left:
            rules = islice(instances.rules(), count)
            names = (TableRule.of(self._agenda, instances.layout, table, instances.cells).name for table in rules)
            self._update(kinds=dict(sorted(Counter(names).items())))

    def _explain(self, attempt: _Attempt) -> None:
        axioms, needed = list(self._axioms), dict[str, str | None].fromkeys(self.result.axioms)
        self._update(needed=needed, proof=self._bare_proof(attempt, []))
        # Those that keep the table small go last, so that the other trials stay cheap.
        for axiom in sorted(axioms, key=lambda axiom: standard_name(axiom) in _BUILT_INTO_TABLE):
            progress(f"is {axiom.name} needed?")
            others, trial = [other for other in axioms if other is not axiom], _Attempt()
            with effort(_EFFORT_PER_AXIOM):
                trial = self._attempt(others)
            if trial.refuted:
                axioms, attempt = others, trial
                del needed[axiom.name]
            elif trial.rule:
                needed[axiom.name] = trial.rule.name
        instances = attempt.instances
        if instances and not attempt.theorem and _may_be_short(instances.search):
            progress("looking for a short proof")
            with effort(_EFFORT_FOR_PROOF):
                self._update(proof=Narrator(self._agenda, instances.layout, refute(instances.search)).proof())
                return
        self._update(proof=self._bare_proof(attempt, axioms))

    def _bare_proof(self, attempt: _Attempt, axioms: Sequence[Axiom]) -> Proof:
        lines = [attempt.theorem or self._theorem(axioms)]
        if attempt.instances and not attempt.theorem:
            size = len(attempt.instances.search)
            lines.insert(0, f"SAT shows that {size:,} instances of the axioms contradict each other, too many to tell.")
        return Proof(self._agenda, tuple((0, line) for line in lines if line))


def _may_be_short(search: RuleSearch) -> bool:
    """An instance about many cells, as non-dictatorship is on a large table, needs a line for each of them."""
    return len(search) <= _MOST_INSTANCES_FOR_PROOF and all(
        len(c) <= _MOST_CELLS_FOR_PROOF for _, c in search.clauses()
    )


def synthesize(
    agenda: Agenda | Profile,
    axioms: str | Iterable[str | Axiom],
    voters: int = 2,
    count: bool = False,
    time_limit: float | None = None,
) -> Synthesis:
    """Find a resolute rule for so many voters that meets the axioms, or prove that there is none.

    Args:
        agenda: The agenda, or a profile on it, whose ballots are not used.
        axioms: Names or `Axiom`s. An outcome may be any set of judgments unless they ask for more.
        voters: The number of voters.
        count: Count the rules too.
        time_limit: Seconds after which what is known so far is returned.
    """
    agenda = agenda_of(agenda)
    within_limit(len(agenda), MAX_ISSUES, "issues to check axioms on")
    if isinstance(axioms, str):
        axioms = filter(str.strip, axioms.split(","))
    if not isinstance(axioms, Iterable) or not (chosen := list(dict.fromkeys(map(get_axiom, axioms)))):
        raise InputError("name at least one axiom.")
    if len(numbers := read_voters(voters)) != 1:
        raise InputError("a rule is synthesized for one number of voters. Give that number.")
    with running(time_limit), _Synthesizer(agenda, chosen, numbers[0]) as synthesizer:
        try:
            synthesizer.run(count)
        except Stopped as stop:
            if stop.reason == "effort":
                raise
            return replace(synthesizer.result, stopped=stop.reason)
    return synthesizer.result
