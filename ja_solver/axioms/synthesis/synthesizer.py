"""Whether any rule meets some axioms: one that does, or a proof that none does."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from ja_solver.axioms.agendas.domain import domains
from ja_solver.axioms.agendas.properties import dictatorship_theorem
from ja_solver.axioms.arguments import MAX_ISSUES, agenda_of, read_voters
from ja_solver.axioms.catalogue import standard_name
from ja_solver.axioms.judging import Question
from ja_solver.axioms.registry import Axiom, get_axiom
from ja_solver.axioms.synthesis.answers import Synthesis
from ja_solver.axioms.synthesis.engine import MAX_CELLS, RuleSearch
from ja_solver.axioms.synthesis.found_rules import LargestKemeny, TableRule, well_known
from ja_solver.axioms.synthesis.instances import Instances
from ja_solver.axioms.synthesis.narration import Narrator
from ja_solver.axioms.synthesis.proofs import Proof
from ja_solver.axioms.synthesis.refutation import refute
from ja_solver.axioms.synthesis.tables import Layout
from ja_solver.axioms.synthesis.windows import troubled_part
from ja_solver.axioms.verifying.inquiry import settle
from ja_solver.axioms.verifying.theorems import reason_for, reason_for_all
from ja_solver.blas import one_thread
from ja_solver.errors import InputError, unknown, within_limit
from ja_solver.model import Agenda, Profile
from ja_solver.rules import BUILT_IN, Rule, aggregate
from ja_solver.solve import Stopped, effort, progress, running

METHODS = ("auto", "sat")
# Counted work, roughly in microseconds.
_EFFORT_PER_CHECK, _EFFORT_PER_AXIOM, _EFFORT_FOR_PROOF, _EFFORT_IF_HOPELESS = 200_000, 500_000, 3_000_000, 20_000_000
_EFFORT_FOR_PART = 3_000_000
_HOPELESS_SCENES = 10**9
_MOST_INSTANCES_FOR_PROOF, _MOST_CELLS_FOR_PROOF = 150_000, 100
_MOST_NAMED, _MOST_ISSUES_TO_RUN = 64, 200
# These shape the table, and so need no instances. A table has one outcome anyway.
_BUILT_INTO_TABLE = ("independence", "systematicity", "anonymity", "resoluteness")


class _Attempt(NamedTuple):
    """A rule, or that the axioms are `refuted`: by a theorem, or by the instances of a table for `agenda`."""

    rule: Rule | None = None
    refuted: bool = False
    theorem: str | None = None
    instances: Instances | None = None
    agenda: Agenda | None = None


class _Synthesizer(ExitStack):
    def __init__(self, agenda: Agenda, axioms: Sequence[Axiom], voters: int, shortcuts: bool) -> None:
        super().__init__()
        self._agenda, self._axioms, self._voters, self._shortcuts = agenda, list(axioms), voters, shortcuts
        self._meets: dict[tuple[str, Axiom, range], bool] = {}
        self.result = Synthesis(tuple(axiom.name for axiom in axioms), voters)
        if len(self._sizes(axioms)) > 1:
            self._note(f"An axiom compares electorates, so a rule here covers 1 to {voters:,} voters.")

    def _update(self, **fields: Any) -> None:
        self.result = replace(self.result, **fields)

    def _note(self, text: str) -> None:
        self._update(notes=(*self.result.notes, text))

    def run(self, count: bool, profile: Profile | None) -> None:
        """Fill in the result, most important first."""
        self._update(counted=count)
        attempt = self._attempt(self._axioms) if self._shortcuts else self._search(self._axioms)
        if attempt.refuted:
            self._update(verdict="impossible", count=0 if count else None)
            self._explain(attempt)
        elif attempt.rule:
            self._update(verdict="possible", rule=attempt.rule)
            if profile and profile.unit == 1 and profile.counts.sum() == self._voters and profile.ballots.signs().all():
                self._update(applied=aggregate(profile, attempt.rule))
            if count:
                self._count(attempt.instances)
        elif attempt.instances:
            self._note("No contradiction was found, and there are too many profiles to confirm a rule on them all.")
        else:
            self._note(f"A table of the rule would have more than {MAX_CELLS:,} cells. Try fewer voters or issues.")

    def _sizes(self, axioms: Sequence[Axiom]) -> range:
        """The numbers of voters that a rule must take."""
        return range(1 if any(axiom.shape.varies for axiom in axioms) else self._voters, self._voters + 1)

    def _layout(self, axioms: Sequence[Axiom], agenda: Agenda) -> Layout:
        names = set(map(standard_name, axioms))
        independent = bool(names & {"independence", "systematicity"})
        ballots = None if independent else domains(agenda)[0].listed
        anonymous, systematic = "anonymity" in names, "systematicity" in names
        return Layout(len(agenda), self._sizes(axioms), ballots, independent, anonymous, systematic)

    def _instances(self, axioms: Sequence[Axiom], agenda: Agenda, for_proof: bool = False) -> Instances | None:
        if not (layout := self._layout(axioms, agenda)).fits:
            return None
        search = self.enter_context(RuleSearch(range(layout.starts[-1]), range(layout.columns)))
        stated = [axiom for axiom in axioms if standard_name(axiom) not in _BUILT_INTO_TABLE]
        return Instances(search, layout, domains(agenda), stated, for_proof)

    def _attempt(self, axioms: Sequence[Axiom]) -> _Attempt:
        """The cheap ways first. A theorem stands in for a search whose proof would be too long to read."""
        ballots, outcomes = domains(self._agenda)
        names, layout = set(map(standard_name, axioms)), self._layout(axioms, self._agenda)
        theorem = dictatorship_theorem(ballots, names, self._voters) if ballots is outcomes else None
        for rule in () if theorem else well_known(self._agenda, self._voters):
            if all(self._rule_meets(rule, axiom, layout.sizes) for axiom in axioms):
                return _Attempt(rule)
        if layout.independent and (layout.anonymous or not theorem) and (part := self._refuted_on_part(axioms)):
            return part._replace(theorem=theorem)
        if theorem and layout.starts[-1] * layout.columns > _MOST_CELLS_FOR_PROOF:
            return _Attempt(refuted=True, theorem=theorem)
        return self._search(axioms)._replace(theorem=theorem)

    def _search(self, axioms: Sequence[Axiom]) -> _Attempt:
        if instances := self._instances(axioms, self._agenda):
            with effort(_EFFORT_IF_HOPELESS if instances.scenes_left > _HOPELESS_SCENES else None):
                if (table := instances.solve()) is None:
                    return _Attempt(refuted=True, instances=instances, agenda=self._agenda)
                if instances.exhaustive:
                    rule = TableRule.of(self._agenda, instances.layout, table, instances.cells)
                    return _Attempt(rule, instances=instances)
        return _Attempt(instances=instances)

    def _refuted_on_part(self, axioms: Sequence[Axiom]) -> _Attempt | None:
        """An independent rule is one on any part of the agenda too, where it meets each axiom that has a span."""
        local = [a for a in axioms if (a.span and not a.throughout) or standard_name(a) in _BUILT_INTO_TABLE]
        with effort(_EFFORT_FOR_PART):
            part = troubled_part(self._agenda)
            if part and (instances := self._instances(local, part)) and instances.solve() is None:
                return _Attempt(refuted=True, instances=instances, agenda=part)
        return None

    def _rule_meets(self, rule: Rule, axiom: Axiom, sizes: range) -> bool:
        if (key := (rule.name, axiom, sizes)) not in self._meets:
            checked, tie_break = (BUILT_IN["kemeny"], "lex") if isinstance(rule, LargestKemeny) else (rule, None)
            numbers = [n for n in sizes if self._within(axiom, n)][-1 if axiom.throughout else 0 :]
            question = Question(self._agenda, checked, axiom, tie_break)
            if question.outcomes.listed is None and (tie_break or len(self._agenda) > _MOST_ISSUES_TO_RUN):
                # Running a rule on a large agenda would take longer than the search that it is meant to spare.
                return bool(reason_for_all(question)) or all(reason_for(question, n) for n in numbers)
            result = settle(question, numbers, work=_EFFORT_PER_CHECK)
            if result.stopped in ("time", "interrupt"):
                raise Stopped(result.stopped)
            self._meets[key] = result.verdict == "holds"
        return self._meets[key]

    def _within(self, axiom: Axiom, voters: int) -> bool:
        """Whether no profile of the axiom has more voters than the rule takes, as a doubled one may."""
        layout = next(axiom.shape.layouts(voters), None)
        return layout is not None and max(axiom.shape.sizes(layout)) <= self._voters

    def _count(self, instances: Instances | None) -> None:
        instances = instances or self._instances(self._axioms, self._agenda)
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
        self._update(needed=needed, proof=self._bare_proof(attempt))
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
        self._update(proof=self._bare_proof(attempt))
        if attempt.agenda and (instances := attempt.instances):
            progress("looking for a short proof")
            with effort(_EFFORT_FOR_PROOF):
                if instances.search.gated and (instances := self._instances(axioms, attempt.agenda, for_proof=True)):
                    instances.solve()
                if instances and _may_be_short(instances.search):
                    narrator = Narrator(attempt.agenda, instances.layout, refute(instances.search))
                    self._update(proof=narrator.proof(is_part=attempt.agenda is not self._agenda))
                    return
        self._note("A proof step by step would be too long. Fewer voters or issues give a shorter one.")

    def _bare_proof(self, attempt: _Attempt) -> Proof:
        lines = [attempt.theorem] if attempt.theorem else []
        if attempt.instances:
            lines.append(f"SAT shows that {len(attempt.instances.search):,} instances of the axioms cannot all hold.")
        return Proof(self._agenda, tuple((0, line) for line in lines))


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
    *,
    method: str = "auto",
) -> Synthesis:
    """Find a resolute rule for so many voters that meets the axioms, or prove that there is none.

    Args:
        agenda: The agenda, or a profile on it. If that has a complete ballot for each voter, the rule is run on it.
        axioms: Names or `Axiom`s. An outcome may be any set of judgments unless they ask for more.
        voters: The number of voters.
        count: Count the rules too.
        time_limit: Seconds after which what is known so far is returned.
        method: `"sat"` searches the whole table, where a known rule or a theorem would otherwise answer.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    agenda, profile = agenda_of(agenda), agenda if isinstance(agenda, Profile) else None
    within_limit(len(agenda), MAX_ISSUES, "issues to check axioms on")
    if isinstance(axioms, str):
        axioms = [name for name in axioms.split(",") if name.strip()]
    if not isinstance(axioms, Iterable) or not (chosen := list(dict.fromkeys(map(get_axiom, axioms)))):
        raise InputError("name at least one axiom.")
    if len(numbers := read_voters(voters)) != 1:
        raise InputError("a rule is synthesized for one number of voters. Give that number.")
    with running(time_limit), one_thread(), _Synthesizer(agenda, chosen, numbers[0], method == "auto") as synthesizer:
        try:
            synthesizer.run(count, profile)
        except Stopped as stop:
            if stop.reason == "effort":
                raise
            return replace(synthesizer.result, stopped=stop.reason)
    return synthesizer.result
