"""Whether a rule meets an axiom on an agenda."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from ja_solver.axioms.catalogue import STANDARD, standard_name
from ja_solver.axioms.domain import domains
from ja_solver.axioms.forms import built_in_name
from ja_solver.axioms.given import cases_at, voters_of
from ja_solver.axioms.judging import MAX_TIES, MAX_VOTERS, Question
from ja_solver.axioms.registry import Axiom, get_axiom
from ja_solver.axioms.search import METHODS, Search
from ja_solver.axioms.theorems import reason_for, reason_for_all
from ja_solver.axioms.verdicts import Verdict, Verification
from ja_solver.errors import InputError, excerpt, plural, unknown, within_limit
from ja_solver.model import Agenda, Profile
from ja_solver.rules import TIE_BREAKS, ThresholdRule, get_rule
from ja_solver.rules.aggregation import AnyRule
from ja_solver.solve import Point, Stopped, effort, progress, running, to_signs
from ja_solver.solve.control import Reason

MAX_EXAMPLES = 10_000
# Counted work, roughly in microseconds, for a search over all numbers of voters that has no time limit.
_EFFORT_IN_ALL, _EFFORT_PER_NUMBER, _EFFORT_FOR_COUNTS = 15_000_000, 4_000_000, 6_000_000
_EFFORT_FOR_RELATED = 3_000_000
# Small electorates are tried first, since they break most axioms.
_BEFORE_COUNTING = 3
# Once a number of voters takes more than this effort, so many larger ones get a glance before it goes on.
_EFFORT_BEFORE_SCOUTING, _SCOUTED = 600_000, 7


def read_voters(voters: Any) -> range | list[int]:
    """The numbers that `3`, `"2-7"`, `"3,5"`, `"odd"`, a list, or None for any number stands for, in rising order."""
    text = str(voters).strip().lower()
    if voters is None or text in ("any", "all", "odd"):
        return range(1, MAX_VOTERS + 1, 2 if text == "odd" else 1)
    parts = text.split(",") if isinstance(voters, str) or not isinstance(voters, Iterable) else voters
    numbers = set[int]()
    for part in parts:
        found = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:(?:-|–|\.\.)\s*([0-9]{1,18})\s*)?", str(part))
        if not found or not 0 < int(found[1]) <= int(found[2] or found[1]):
            raise InputError(f"{excerpt(part)} is no number of voters. Write it like 3, 2-7, 3,5 or odd.")
        within_limit(int(found[2] or found[1]), MAX_VOTERS, "voters")
        numbers.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    if not numbers:
        raise InputError("give at least one number of voters.")
    return sorted(numbers)


def verify(
    agenda: Agenda | Profile,
    rule: AnyRule,
    axiom: str | Axiom,
    voters: Any = None,
    tie_break: str | None = None,
    time_limit: float | None = None,
    *,
    profile: Profile | None = None,
    examples: int = 1,
    method: str = "auto",
) -> Verification:
    """Find profiles on which a rule breaks an axiom, or prove that there are none.

    Args:
        agenda: The agenda, or a profile on it, whose ballots are not used.
        rule: A name such as `"kemeny"`, a `Rule`, or a function from a profile to outcomes.
        axiom: A name such as `"independence"`, or an `Axiom`.
        voters: A number, several (`"2-7"` or a list), `"odd"`, or None for any. The fewest that break it are found.
        tie_break: `"lex"` checks the rule that keeps only the largest outcome.
        time_limit: Seconds after which the verdict is `unknown`. Without one, a search over all numbers of voters
            ends after a counted effort.
        profile: Check only this profile, in place of all those of some `voters`.
        examples: How many counterexamples to look for, which differ by more than the order of voters.
        method: `"sat"`, `"counts"` or `"enumeration"`, to use that alone.
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if not (isinstance(examples, int | np.integer) and examples > 0):
        raise InputError(f"the number of examples must be a positive whole number, not {examples!r}.")
    within_limit(examples, MAX_EXAMPLES, "examples")
    if profile is not None and voters is not None:
        raise InputError("a profile has its own voters. Give the profile or a number of voters, not both.")
    question = _question(agenda, rule, axiom, tie_break)
    if profile is not None and (not isinstance(profile, Profile) or profile.agenda.keys() != question.agenda.keys()):
        raise InputError("the profile must be a Profile on the same agenda.")
    scope = read_voters(voters) if profile is None else profile
    with running(time_limit):
        result = settle(question, scope, examples, method, patient=time_limit is not None)
        if standard_name(question.axiom) == "strategyproofness":
            closeness = _question(agenda, rule, STANDARD["closeness-strategyproofness"], tie_break)
            related = settle(closeness, scope, work=_EFFORT_FOR_RELATED)
            interrupted = related.stopped == "interrupt"
            result = replace(result, related=related, stopped="interrupt" if interrupted else result.stopped)
    return result


def _question(agenda: Agenda | Profile, rule: AnyRule, axiom: str | Axiom, tie_break: str | None) -> Question:
    if tie_break not in (None, *TIE_BREAKS):
        raise unknown("tie-break", tie_break, TIE_BREAKS)
    return Question(agenda_of(agenda), get_rule(rule), get_axiom(axiom), tie_break)


def agenda_of(source: Agenda | Profile) -> Agenda:
    """The agenda itself, or that of a profile."""
    agenda = source.agenda if isinstance(source, Profile) else source
    if not isinstance(agenda, Agenda):
        raise InputError(f"{excerpt(source)} is not an Agenda. Make one, or read one with load().")
    if not len(agenda):
        raise InputError("the agenda has no issues: there must be two things to compare.")
    return agenda


def settle(
    question: Question,
    scope: range | list[int] | Profile,
    wanted: int = 1,
    method: str = "auto",
    patient: bool = False,
    work: int = 0,
) -> Verification:
    """The verdict on some numbers of voters, on a range without end, or on a profile; within `work`, if given."""
    known = voters_of(scope) if isinstance(scope, Profile) else None
    stopped: Reason | None = "effort"
    with Search(question, wanted, method, known) as search:
        inquiry = Inquiry(search, patient)
        try:
            with effort(work or (None if patient or not isinstance(scope, range) else _EFFORT_IN_ALL)):
                inquiry.run(scope)
                stopped = None
        except Stopped as stop:
            if stop.reason == "effort":
                raise
            stopped = stop.reason
    return inquiry.result(scope, stopped)


class Inquiry:
    """Goes through the numbers of voters, and keeps what is known so far."""

    def __init__(self, search: Search, patient: bool) -> None:
        self._search, self._question, self._patient = search, search.question, patient
        self._holds_for: list[int] = []
        self._open: list[int] = []
        self._broken_by: int | None = None
        self._proven = False
        self._reason: str | None = None
        self._notes: list[str] = []
        self._scout: Search | None = None
        self._scouted = 0

    def run(self, scope: range | list[int] | Profile) -> None:
        """Settle as much as possible."""
        search, question = self._search, self._question
        if isinstance(question.rule, ThresholdRule) or built_in_name(question.rule) == "premise-based":
            # This raises if the agenda lacks the rule's quotas or premises, where no theorem should speak.
            question.winners(to_signs(question.ballots.first()))
        complete = not search.known or search.known[0].all()
        self._reason = reason_for_all(question) if search.method == "auto" and complete else None
        if question.axiom.throughout and isinstance(scope, range):
            self._notes.append("A lone voter dictates under nearly every rule, so voters are counted from two.")
            scope = scope[1:]
            self._reason = reason_for(question, 2) if search.method == "auto" else None
        if self._reason:
            self._proven = True
        elif isinstance(scope, Profile):
            self._on_profile()
        elif isinstance(scope, range):
            self._without_bound(scope)
        else:
            settled = True
            for at, number in enumerate(scope):
                if not search.done:
                    settled &= self._settle(number, None, scope[at + 1 : at + 1 + _SCOUTED])
            self._proven = settled

    def _on_profile(self) -> None:
        search = self._search
        assert search.known is not None
        if self._question.axiom.throughout:
            raise InputError(f"{self._question.axiom.name} is about all profiles together, and not about one.")
        cases, settled = cases_at(self._question, search.known[0]), True
        while not search.done and (some := list(islice(cases, 64))):
            progress("checking the profile")
            settled &= search.cases(some)
        self._proven = settled

    def _settle(self, number: int, work: int | None, later: Sequence[int]) -> bool:
        search = self._search
        progress(f"{self._question.axiom.name} with {plural(number, 'voter')}")
        settled, before = None, len(search.examples)
        try:
            if later and not (self._scout or before or self._question.axiom.throughout) and search.method == "auto":
                with effort(_EFFORT_BEFORE_SCOUTING):
                    settled = search.voters(number)
                if settled is None and not search.examples:
                    self._look_ahead(later)
            if settled is None:
                with effort(work):
                    settled = search.voters(number)
        finally:
            if len(self._search.examples) > before:
                self._broken_by = self._broken_by or number
            elif not self._broken_by:
                (self._holds_for if settled else self._open).append(number)
        return bool(settled)

    def _look_ahead(self, numbers: Sequence[int]) -> None:
        """Keep a cheap counterexample with more voters, in case time runs out on the way to it."""
        with Search(self._question) as self._scout:
            for number in numbers:
                if not self._scout.done:
                    self._scouted = number
                    self._scout.glance(number)

    def _without_bound(self, numbers: range) -> None:
        counted = self._question.axiom.throughout
        for at, number in enumerate(numbers):
            if number > _BEFORE_COUNTING and not counted and not self._broken_by:
                counted = True
                with effort(_EFFORT_FOR_COUNTS * (5 if self._patient else 1)):
                    self._count(range(min([number, *self._open]), numbers.stop, numbers.step))
            if self._proven or self._search.done:
                return
            if number >= (self._broken_by or 0):
                self._settle(number, _EFFORT_PER_NUMBER * (5 if self._patient else 1), numbers[at + 1 :][:_SCOUTED])

    def _count(self, numbers: range) -> None:
        fewest = None
        for found in self._search.fewest_by_counts(numbers.start, numbers.step == 2):
            if found is not None:
                fewest = found
                self._broken_by = found if self._search.examples else None
            elif fewest is None:
                self._proven, self._open = True, []
            else:
                self._holds_for = sorted(
                    {*self._holds_for, *range(numbers.start, min(fewest, numbers.stop), numbers.step)}
                )
                self._open = []
                if not self._search.examples:
                    raise InputError(f"it first fails with {fewest:,} voters, more than the limit of {MAX_VOTERS:,}.")

    def result(self, scope: range | list[int] | Profile, stopped: Reason | None) -> Verification:
        """What is known, as a verdict."""
        search, question, notes = self._search, self._question, self._notes
        if self._scout and self._scout.examples and self._scouted < (self._broken_by or MAX_VOTERS + 1):
            search.examples, search.found_by, self._broken_by = (
                self._scout.examples,
                self._scout.found_by,
                self._scouted,
            )
        voters: Any = len(search.known[0]) if search.known else None
        if isinstance(scope, list):
            voters = scope[0] if len(scope) == 1 else tuple(scope)
        elif isinstance(scope, range) and scope.step == 2:
            voters = "odd"
        verdict: Verdict = "unknown" if not self._proven else "holds-always" if voters is None else "holds"
        methods, holds_for = tuple(search.methods), tuple(self._holds_for)
        if search.examples:
            verdict, voters, methods = "violated", self._broken_by or voters, tuple(search.found_by)
            holds_for = tuple(number for number in holds_for if number < voters)
            if not search.done:
                there = "exist" if self._proven else "were found"
                notes.append(f"Different counterexamples that {there}: {len(search.examples):,}.")
        elif self._proven:
            stopped, holds_for = None, tuple(scope) if isinstance(scope, list) else ()
            methods = ("theorem",) if self._reason else ("counts",) if isinstance(scope, range) else methods
        elif question.undecided:
            notes.append(f"Some profiles have too many tied winners to list ({MAX_TIES:,} at most). Try a tie-break.")
        elif not stopped:
            notes.append("There are too many profiles to enumerate, and no symbolic search applies.")
        if "enumeration" in search.methods and question.form is None:
            notes.append(f"{question.rule.name} has no symbolic form on this agenda, so it was checked by enumeration.")
        smaller = range(1 + question.axiom.throughout, voters) if search.examples else None
        fewest = smaller is not None and not search.known and set(smaller) <= set(holds_for)
        return Verification(
            question.rule.name,
            question.axiom.name,
            question.axiom.reading,
            verdict,
            voters,
            tuple(search.examples.values()),
            holds_for,
            fewest,
            methods,
            self._reason,
            isinstance(scope, Profile),
            question.tie_break,
            stopped,
            tuple(notes),
        )


def violates(profile: Profile, rule: AnyRule, axiom: str | Axiom, tie_break: str | None = None) -> bool | None:
    """Whether the axiom fails at this profile, whatever other profile it takes to show it; None if that is open."""
    with running():
        result = settle(_question(profile, rule, axiom, tie_break), profile)
    if result.stopped:
        raise Stopped(result.stopped)
    return None if result.verdict == "unknown" else result.verdict == "violated"


def random_ballots(agenda: Agenda, count: int, seed: Any = 0) -> Point:
    """Rational ballots as a boolean array, which `Profile` takes. `is_uniform` tells whether all are equally likely."""
    return domains(agenda)[0].sample(count, np.random.default_rng(seed))


def is_uniform(agenda: Agenda) -> bool:
    """Whether `random_ballots` draws every rational ballot with the same chance."""
    ballots = domains(agenda)[0]
    return not agenda.rational.rows.size or ballots.listed is not None
