"""Settling a question for given numbers of voters, by the cheapest method that can."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import chain, cycle

import numpy as np

from ja_solver.axioms.arguments import MAX_JUDGMENTS
from ja_solver.axioms.enumeration import MAX_SCENES, every_scene, scene_count
from ja_solver.axioms.judging import Question
from ja_solver.axioms.shapes import Case, Scene
from ja_solver.axioms.verifying import symbolic
from ja_solver.axioms.verifying.counterexamples import Counterexample, replayed
from ja_solver.axioms.verifying.counts import Counts, can_count
from ja_solver.axioms.verifying.sampling import pointed_scenes, uniform_scenes
from ja_solver.axioms.verifying.slices import slices
from ja_solver.axioms.verifying.theorems import quota_paradoxes, reason_for
from ja_solver.errors import InputError, within_limit
from ja_solver.logic.integers import NOT_SYMBOLIC
from ja_solver.solve import Constraints, Oracle, Point, Signs, effort

METHODS = ("auto", "sat", "counts", "enumeration")
# Counted work, roughly in microseconds: enumeration up to the first needs no rival, and beyond the last is hopeless.
_AT_ONCE, _SOON, _AT_ALL = 100_000, 4_000_000, 3_600_000_000
_GLANCE, _LONG_LOOK, _COUNTING = 150_000, 1_000_000, 3_000_000
_MOST_BALLOTS = 100_000
_CASES_SAMPLED = 8


class Search(ExitStack):
    """Collects up to `wanted` counterexamples, and the methods that were used. Use it in a `with` block."""

    def __init__(
        self, question: Question, wanted: int = 1, method: str = "auto", known: tuple[Signs, list[str]] | None = None
    ) -> None:
        super().__init__()
        self.question, self.wanted, self.method, self.known = question, wanted, method, known
        self.examples: dict[object, Counterexample] = {}
        self.methods: dict[str, None] = {}
        self.reasons: dict[str, None] = {}
        self._counts: Counts | None = None
        self._countable, self._symbolic = method in ("auto", "counts"), method in ("auto", "sat")

    @property
    def done(self) -> bool:
        """Whether there are enough counterexamples."""
        return len(self.examples) >= self.wanted

    def voters(self, number: int) -> bool:
        """Look at every profile of so many voters, until done. Returns whether none was left out."""
        self.question.undecided = False
        if self.method == "auto" and (reason := reason_for(self.question, number)):
            self.reasons[reason] = None
            return self._rests_on("theorem")
        within_limit(number * len(self.question.agenda), MAX_JUDGMENTS, "judgments to check an axiom on")
        if self.question.axiom.throughout:
            return self._throughout(number)
        if self.method == "auto":
            self.take("theorem", quota_paradoxes(self.question, number) or [])
        return self.done or self.cases(list(self.question.cases(number, up_to_symmetry=self.wanted == 1)), number)

    def glance(self, number: int) -> None:
        """Look for a counterexample with so many voters, only where one is found cheaply."""
        with effort(_LONG_LOOK):
            self.take("theorem", quota_paradoxes(self.question, number) or [])
            self._pad(number)
            if not self.done and (cases := list(self.question.cases(number))):
                self._sample(cases, _GLANCE)

    def _pad(self, number: int) -> None:
        """Try the counterexamples on slices of a large agenda, with all voters agreed on the other issues."""
        with effort(_LONG_LOOK):
            for part in () if self.done else slices(self.question):
                with Search(part.question, self.wanted) as inner, effort(_GLANCE):
                    inner.voters(number)
                self.take("padding", self._failing(part.padded(example.scene) for example in inner.examples.values()))
                if self.done:
                    break
        self.question.undecided = False

    def cases(self, cases: Sequence[Case], number: int | None = None) -> bool:
        """Likewise for some cases. They are all those of a `number` of voters, if that is given."""
        self.question.undecided = False
        if not cases:
            return True
        cost = self._cost(cases, self.question.ballots.listed)
        if self.method == "auto":
            # Where the real rule has to run on each sample, slices are the cheaper guess.
            if cost > _AT_ONCE and self.question.vectorised:
                self._sample(cases, _GLANCE)
            if number and cost > _SOON:
                self._pad(number)
            if cost > _AT_ONCE and not self.question.vectorised:
                self._sample(cases, _GLANCE)
            if self.done:
                return True
            if cost <= _SOON:
                return self._enumerate(cases, self.question.ballots.listed)
        if number and self._none_by_counts(number):
            return self._rests_on("counts")
        if self.method == "auto" and not self.done:
            # SAT is often quicker than a long look, so it has a turn first.
            with effort(_LONG_LOOK):
                if self._solve(cases) or self.done:
                    return not self.question.undecided
            self._sample(cases, _LONG_LOOK)
        if self.done or self._solve(cases):
            return not self.question.undecided
        if self.method not in ("auto", "enumeration"):
            raise InputError(f"the method {self.method} cannot settle this question. Leave the choice open.")
        ballots = self.question.ballots.listed
        ballots = self.question.ballots.up_to(_MOST_BALLOTS) if ballots is None else ballots
        return self._cost(cases, ballots) <= _AT_ALL and self._enumerate(cases, ballots)

    def counts(self) -> Counts | None:
        """The question over counts of ballots, if it can be put so."""
        if self._counts is None and self._countable and can_count(self.question):
            # Whatever stops this, it is not worth a second try.
            self._countable = False
            with suppress(*NOT_SYMBOLIC), effort(_COUNTING if self.method == "auto" else None):
                self._counts = Counts(self.question, self.enter_context(Oracle(Constraints(0))))
        return self._counts

    def take(self, method: str, scenes: Iterable[Scene]) -> None:
        """Replay scenes in which the axiom fails, until done."""
        for scene in () if self.done else scenes:
            if example := replayed(self.question, scene, method, self.known):
                self.examples.setdefault(example.key, example)
            if self.done:
                break

    def _rests_on(self, method: str) -> bool:
        self.methods[method] = None
        return not self.question.undecided

    def _failing(self, batches: Iterable[Scene]) -> Iterator[Scene]:
        return (batch.take([at]) for batch in batches for at in np.flatnonzero(self.question.failing(batch)))

    def _cost(self, cases: Sequence[Case], ballots: Point | None) -> float:
        """The counted work of enumeration."""
        question, total = self.question, 0.0
        for case in cases:
            if ballots is None and any(map(case.free, case.sizes)):
                return math.inf
            kinds, voters = 0 if ballots is None else len(ballots), sum(case.sizes.values())
            if (scenes := scene_count(case, kinds)) > MAX_SCENES:
                return math.inf
            if question.vectorised:
                total += 500 + scenes * question.cells(voters if case.ordered else min(voters, kinds or voters)) / 300
            else:
                profiles = scene_count(Case(question.shape.of("A"), {"A": voters}, case.ordered), kinds)
                total += scenes * (40 + 2 * voters) + 1500 * min(2 * scenes, profiles / len(cases) or scenes)
        return total

    def _enumerate(self, cases: Sequence[Case], ballots: Point | None) -> bool:
        listed = np.zeros((0, len(self.question.agenda)), bool) if ballots is None else ballots
        batches = chain.from_iterable(every_scene(case, listed, self.question.batch) for case in cases)
        self.take("enumeration", self._failing(batches))
        return self._rests_on("enumeration")

    def _sample(self, cases: Sequence[Case], work: int) -> None:
        spread = [case for case in cases[:: -(-len(cases) // _CASES_SAMPLED)] if any(map(case.free, case.sizes))]
        streams = [pointed_scenes(self.question, case, seed=work) for case in spread]
        with effort(work):
            self.take("sampling", self._failing(map(next, cycle(streams))))
        self.question.undecided = False

    def _none_by_counts(self, number: int) -> bool:
        with effort(_COUNTING if self.method == "auto" else None):
            if not self.done and (counts := self.counts()):
                if (scene := counts.find(number, number)) is None:
                    return True
                self.take("counts", [scene])
        return False

    def _solve(self, cases: Sequence[Case]) -> bool:
        """Whether SAT took the cases on."""
        if not (self._symbolic and all(symbolic.can_search(self.question, case) for case in cases)):
            return False
        try:
            self.take("sat", chain.from_iterable(symbolic.search(self.question, case) for case in cases))
        except NOT_SYMBOLIC:
            self._symbolic = False
            return False
        self._rests_on("sat")
        return True

    def _throughout(self, number: int) -> bool:
        """The axiom is broken by a case in which no scene is an exception."""
        question, axiom = self.question, self.question.axiom
        generator = np.random.default_rng(0)
        opposite = replace(axiom, violation=lambda *each: ~axiom.violation(*each), says="", throughout=False)
        exceptions = Question(question.agenda, question.rule, opposite, question.tie_break)
        exceptions.needs_winners = False
        for case in question.cases(number):
            with Search(exceptions, method=self.method) as inner:
                settled = inner.cases([case])
            self.methods |= dict.fromkeys(example.method for example in inner.examples.values()) or inner.methods
            if not inner.examples:
                if settled:
                    shown = (uniform_scenes(question, case, 1, generator) for _ in range(10 * self.wanted))
                    self.take(next(iter(inner.methods)), shown)
                return bool(self.examples)
        return True

    def fewest_by_counts(self, numbers: range) -> Iterator[tuple[int, Scene] | None]:
        """Scenes with ever fewer of these numbers of voters that break the axiom; then None once there are no more."""
        if not (counts := self.counts()):
            return
        low, high = numbers.start, None
        while high is None or low < high:
            most = None if high is None else (low + high - 1) // 2
            if (scene := counts.find(low, most, odd=numbers.step == 2)) is not None:
                yield (high := sum(int(own.sum()) for own in scene.counts.values())), scene
            elif most is None:
                break
            else:
                low = most + 1
        self._rests_on("counts")
        yield None
