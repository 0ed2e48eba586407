"""Going through the numbers of voters, fewest first, and telling exactly what is known at the end."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from ja_solver.axioms.arguments import MAX_VOTERS
from ja_solver.axioms.forms import built_in_name
from ja_solver.axioms.given import cases_at, voters_of
from ja_solver.axioms.judging import MAX_TIES, Question
from ja_solver.axioms.verifying.counterexamples import Counterexample, replayed
from ja_solver.axioms.verifying.search import Search
from ja_solver.axioms.verifying.theorems import reason_for, reason_for_all, reason_for_odd
from ja_solver.axioms.verifying.verdicts import Verdict, Verification
from ja_solver.errors import InputError, plural
from ja_solver.model import Profile
from ja_solver.rules import ThresholdRule
from ja_solver.solve import Stopped, checkpoint, effort, progress, to_signs
from ja_solver.solve.control import Reason

# Some numbers of voters, a range of them that stands for all or for all odd ones, or a profile.
Scope = list[int] | range | Profile
# Counted work, roughly in microseconds, for a search over all numbers of voters. A time limit lifts the first.
_EFFORT_IN_ALL, _EFFORT_PER_NUMBER, _EFFORT_FOR_COUNTS = 15_000_000, 4_000_000, 6_000_000
_PATIENCE = 5
# Small electorates are tried first, since they break most axioms.
_BEFORE_COUNTING = 3
# Once a number of voters takes more than this effort, so many larger ones get a glance before it goes on.
_EFFORT_BEFORE_LOOKING_AHEAD, _AHEAD = 1_000_000, 7


def settle(
    question: Question, scope: Scope, wanted: int = 1, method: str = "auto", patient: bool = False, work: int = 0
) -> Verification:
    """The verdict, within `work` if that is given. Be `patient` only where a time limit will end the search."""
    stopped: Reason | None = "effort"
    with Search(question, wanted, method, voters_of(scope) if isinstance(scope, Profile) else None) as search:
        inquiry = _Inquiry(search, scope, _PATIENCE if patient else 1)
        try:
            with effort(work or (None if patient or not isinstance(scope, range) else _EFFORT_IN_ALL)):
                inquiry.run()
                stopped = None
        except Stopped as stop:
            if stop.reason == "effort":
                raise
            stopped = stop.reason
    return inquiry.result(stopped)


class _Inquiry:
    def __init__(self, search: Search, scope: Scope, patience: int) -> None:
        self._search, self._question, self._scope, self._patience = search, search.question, scope, patience
        self._holds_for = set[int]()
        self._broken_by: int | None = None
        # Counterexamples with more voters than the search has reached, in case it never gets there.
        self._ahead: dict[int, Counterexample] = {}
        self._looks_ahead = search.method == "auto" and not self._question.axiom.throughout
        self._exhausted = False
        self._reason: str | None = None
        self._notes: list[str] = []

    def run(self) -> None:
        """Settle as much as possible."""
        search, question, scope = self._search, self._question, self._scope
        if isinstance(question.rule, ThresholdRule) or built_in_name(question.rule) == "premise-based":
            # This raises if the agenda lacks the rule's quotas or premises, where no theorem should speak.
            question.winners(to_signs(question.ballots.first()))
        if question.axiom.throughout and isinstance(scope, range):
            self._notes.append("A lone voter dictates under nearly every rule, so voters are counted from two.")
            scope = scope[1:]
        if search.method == "auto" and (not search.known or search.known[0].all()):
            self._reason = reason_for_all(question)
            if isinstance(scope, range) and not self._reason:
                self._reason = reason_for(question, 2) if question.axiom.throughout else None
                self._reason = self._reason or (reason_for_odd(question) if scope.step == 2 else None)
        if self._reason:
            self._exhausted = True
        elif isinstance(scope, Profile):
            self._on_profile()
        elif isinstance(scope, range):
            self._without_bound(scope)
        else:
            later = (scope[at : at + _AHEAD] for at in range(1, len(scope) + 1))
            each = [search.done or self._settle(number, None, own) for number, own in zip(scope, later, strict=True)]
            self._exhausted = all(each)

    def _on_profile(self) -> None:
        search = self._search
        assert search.known is not None
        if self._question.axiom.throughout:
            raise InputError(f"{self._question.axiom.name} is about all profiles together, and not about one.")
        cases, settled = cases_at(self._question, search.known[0]), True
        while not search.done and (some := list(islice(cases, 64))):
            progress("checking the profile")
            settled &= search.cases(some)
        self._exhausted = settled

    def _without_bound(self, numbers: range) -> None:
        counted = self._question.axiom.throughout
        for at, number in enumerate(numbers):
            if number > _BEFORE_COUNTING and not counted and not self._broken_by:
                counted = True
                with effort(_EFFORT_FOR_COUNTS * self._patience):
                    self._count(range(min(set(numbers[: at + 1]) - self._holds_for), numbers.stop, numbers.step))
            if self._exhausted or self._search.done:
                return
            if number not in self._holds_for:
                self._settle(number, _EFFORT_PER_NUMBER * self._patience, numbers[at + 1 : at + 1 + _AHEAD])

    def _settle(self, number: int, work: int | None, later: Sequence[int]) -> bool:
        """Whether no profile of so many voters was left out."""
        search, settled, before = self._search, None, len(self._search.examples)
        progress(f"{self._question.axiom.name} with {plural(number, 'voter')}")
        checkpoint(200)
        try:
            if example := self._ahead.get(number):
                search.examples[example.key] = example
            if later and self._looks_ahead and not (search.examples or self._ahead):
                with effort(_EFFORT_BEFORE_LOOKING_AHEAD):
                    settled = search.voters(number)
                if settled is None and not search.examples:
                    self._look_ahead(later)
            if settled is None and not search.done:
                with effort(work):
                    settled = search.voters(number)
        finally:
            if len(search.examples) > before:
                self._broken_by = self._broken_by or number
            elif settled:
                self._holds_for.add(number)
        return bool(settled)

    def _look_ahead(self, numbers: Sequence[int]) -> None:
        self._looks_ahead = False
        with Search(self._question) as scout:
            for number in numbers:
                scout.glance(number)
                if scout.examples:
                    [self._ahead[number]] = scout.examples.values()
                    return

    def _count(self, numbers: range) -> None:
        fewest = None
        for found in self._search.fewest_by_counts(numbers):
            if found is not None:
                fewest, scene = found
                if fewest <= MAX_VOTERS and (example := replayed(self._question, scene, "counts")):
                    self._ahead[fewest] = example
            elif fewest is None:
                self._exhausted = True
            elif fewest > MAX_VOTERS:
                raise InputError(f"it first fails with {fewest:,} voters, more than the limit of {MAX_VOTERS:,}.")
            else:
                self._holds_for.update(range(numbers.start, fewest, numbers.step))

    def result(self, stopped: Reason | None) -> Verification:
        """What is known, as a verdict."""
        search, question, scope, notes = self._search, self._question, self._scope, self._notes
        examples, methods, holds_for = tuple(search.examples.values()), tuple(search.methods), sorted(self._holds_for)
        voters: Any = len(search.known[0]) if search.known else None
        if isinstance(scope, list):
            voters = scope[0] if len(scope) == 1 else tuple(scope)
        elif isinstance(scope, range) and scope.step == 2:
            voters = "odd"
        verdict: Verdict = "unknown" if not self._exhausted else "holds-always" if voters is None else "holds"
        fewest = False
        if examples or self._ahead:
            verdict, voters = "violated", (self._broken_by or voters) if examples else min(self._ahead)
            examples = examples or (self._ahead[voters],)
            methods = tuple(dict.fromkeys(example.method for example in examples))
            holds_for = [number for number in holds_for if number < voters]
            fewest = not search.known and self._holds_for.issuperset(range(1 + question.axiom.throughout, voters))
            if len(examples) < search.wanted:
                there = "exist" if self._exhausted else "were found"
                notes.append(f"Different counterexamples that {there}: {len(examples):,}.")
        elif self._exhausted:
            stopped, holds_for = None, scope if isinstance(scope, list) else []
            if methods == ("theorem",) and not self._reason and isinstance(scope, list):
                self._reason = ", and ".join(search.reasons)
            methods = ("theorem",) if self._reason else ("counts",) if isinstance(scope, range) else methods
        elif question.undecided:
            notes.append(f"Some profiles have too many tied winners to list ({MAX_TIES:,} at most). Try a tie-break.")
        elif not stopped:
            notes.append("There are too many profiles to enumerate, and no symbolic search applies.")
        if {"enumeration", "sampling"} & {*search.methods, *methods} and question.form is None:
            notes.append(f"{question.rule.name} has no symbolic form on this agenda, so it was checked by enumeration.")
        return Verification(
            rule=question.rule.name,
            axiom=question.axiom.name,
            reading=question.axiom.reading,
            verdict=verdict,
            voters=voters,
            examples=examples,
            holds_for=tuple(holds_for),
            fewest=fewest,
            methods=methods,
            reason=self._reason,
            on_profile=isinstance(scope, Profile),
            tie_break=question.tie_break,
            stopped=stopped,
            notes=tuple(notes),
        )
