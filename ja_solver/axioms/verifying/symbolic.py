"""The search for a counterexample by SAT, over symbolic ballots.

An optimising rule is refined by counterexample. Each profile starts with a few symbolic winners that may be any
feasible outcome. Where a model gets the winners wrong, the real rule shows a small change to the first of them that
is better, or as good. That change becomes a candidate in every later model, whatever its ballots.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from ja_solver.axioms.agendas.domain import Domain
from ja_solver.axioms.elections import Election, Votes, join
from ja_solver.axioms.forms import Choosing, Optimising, reads_tally
from ja_solver.axioms.judging import Question, ballots_cast, to_signs_of
from ja_solver.axioms.shapes import Array, Case, Scene, with_complements
from ja_solver.logic import FALSE, TRUE
from ja_solver.logic.integers import Bits, Gates, Integers
from ja_solver.solve import Constraints, Oracle, Point, checkpoint, progress, to_literals, to_signs

_MOST_LITERALS = 30_000_000
_ISSUES_THAT_SORT_VOTERS = 16
_FEW_VOTERS = 3
_CANDIDATES_PER_ROUND = 4


def can_search(question: Question, case: Case) -> bool:
    """Whether SAT can settle the case."""
    if question.form is None or question.ballots.clauses is None or question.outcomes.clauses is None:
        return False
    if case.given.abstains and not reads_tally(question.rule):
        return False
    may_lack_winners = isinstance(question.form, Optimising) and question.ballots is not question.outcomes
    if may_lack_winners and not question.needs_winners:
        return False
    copies = sum(voters * len(case.free(bloc)) for bloc, voters in case.sizes.items())
    size = copies * (3 * len(question.ballots.clauses) + 40 * len(question.agenda))
    if isinstance(question.form, Choosing):
        size += 20 * (len(question.form.candidates) * len(question.agenda)) ** 2
    exact = not isinstance(question.form, Optimising) or bool(question.tie_break)
    return size <= _MOST_LITERALS and (exact or question.axiom.witnesses is not None)


def search(question: Question, case: Case) -> Iterator[Scene]:
    """Scenes in which the axiom fails, until there are no others but for the order of voters."""
    with Oracle(Constraints(0)) as oracle, Oracle(question.agenda.feasible) as feasible:
        gates = oracle.circuit = Gates(spend=checkpoint)
        scene = _symbolic_scene(question, case, gates)
        conflicts = _Conflicts(question.outcomes, gates)
        contests = [_Contest(question, scene, names, gates) for names in question.shape.profiles]
        changed, rounds = True, 0
        while True:
            if changed:
                elections = [contest.election(conflicts) for contest in contests]
                gates.add([int(Bits.of(gates, question.judge(elections, 1)).values[0])])
            if (point := oracle.solve()) is None:
                return
            found = Scene({name: Bits.of(gates, b).at(point) for name, b in scene.ballots.items()}, scene.counts)
            undecided = question.undecided
            if fails := question.judge(question.replay(found), 1)[0]:
                yield found
            changed = not fails and any([contest.refine(found, point, feasible) for contest in contests])  # noqa: C419
            if changed or (not fails and conflicts.refine(point, feasible)):
                question.undecided = undecided
                progress(f"{(rounds := rounds + 1):,} refinements")
            else:
                _exclude(scene, found, gates, any_order=bool(fails) or not case.ordered)


def _symbolic_scene(question: Question, case: Case, gates: Gates) -> Scene:
    scene, issues = Scene({}, {}), len(question.agenda)
    for bloc, voters in case.sizes.items():
        case.start(bloc, scene)
        scene.counts.setdefault(bloc, np.ones((voters, 1), np.int64))
        for name in case.free(bloc):
            points = [question.ballots.member(gates).values[:issues] for _ in range(voters)]
            scene.ballots[name] = with_complements(Bits(gates, np.array(points, np.int64).reshape(voters, issues, 1)))
        if voters > 1 and not case.ordered and bloc not in case.given.counts:
            leading = scene.ballots[case.free(bloc)[0]][:, : min(issues, _ISSUES_THAT_SORT_VOTERS)]
            keys = (leading * _place_values(leading.shape[1])).sum(1)
            (keys[:-1] >= keys[1:]).require()
    return scene


def _place_values(issues: int) -> Array:
    return np.array([[1 << place] for place in reversed(range(issues))], object)


def _exclude(scene: Scene, found: Scene, gates: Gates, any_order: bool) -> None:
    """Rule out one scene."""
    same = [TRUE]
    for bloc in scene.counts:
        names = [name for name, ballots in scene.ballots.items() if name[0] == bloc and isinstance(ballots, Bits)]
        if names and len(scene.counts[bloc]):
            names += [name for name in scene.ballots if name[0] == bloc and name not in names]
            symbols, values = (np.concatenate([part.ballots[name] for name in names], 1) for part in (scene, found))
            if any_order:
                kinds, counts = np.unique(values, axis=0, return_counts=True)
                same.append(int(((symbols[:, None] == kinds).all(2).sum(0) >= counts[:, None]).all().values))
            else:
                same.append(int((symbols == values).all().values))
    gates.add(-literal for literal in same)


class _Contest:
    """What is known so far of the winners of one symbolic profile."""

    def __init__(self, question: Question, scene: Scene, names: tuple[str, ...], gates: Gates) -> None:
        self._question, self._scene, self._names, self._gates = question, scene, names, gates
        self._votes, self._issues = Votes(scene, names), len(question.agenda)
        self._outcomes: list[Array] = []
        self._wins: list[Array] = []
        assert question.form is not None
        if not isinstance(question.form, Optimising):
            outcomes, wins = question.form.elect(self._votes, question.tie_break)
            self._outcomes, self._wins = [outcomes], [wins]
            return
        self._first = question.outcomes.member(gates)
        self._add(self._as_outcome(self._first)).require()
        for _ in range(0 if question.tie_break else (question.axiom.witnesses or 1) - 1):
            self._add(self._as_outcome(question.outcomes.member(gates))).require()
        cast = self._votes.ballots
        if question.ballots is question.outcomes and len(cast) <= _FEW_VOTERS and isinstance(cast, Bits):
            # Few voters' own ballots are strong rivals, and they come for free.
            for row in range(len(cast)):
                self._add(cast[row : row + 1], (cast[row] | self._votes.opposite(cast[row])).all(0))

    @cached_property
    def _form(self) -> Optimising:
        assert isinstance(self._question.form, Optimising)
        return self._question.form

    def _as_outcome(self, point: Array) -> Array:
        return with_complements(point[None, : self._issues, None])

    def cost(self, votes: Votes, outcomes: Array) -> Array:
        """The rule's cost, under which only the largest of tied outcomes is the cheapest if ties are broken."""
        return self._untied(self._form.cost(votes, outcomes), outcomes[:, : self._issues] * 1)

    def _untied(self, cost: Array, accepted: Array) -> Array:
        if not self._question.tie_break:
            return cost
        cost = cost.astype(object) if isinstance(cost, np.ndarray) else cost
        return cost * (1 << self._issues) - (accepted * _place_values(self._issues)).sum(1)

    @cached_property
    def _least(self) -> Array:
        return self.cost(self._votes, self._as_outcome(self._first))

    @cached_property
    def _prices(self) -> tuple[Array, Array] | None:
        prices = None if self._form.prices is None else self._form.prices(self._votes)
        return prices.sides() if isinstance(prices, Integers) else None

    def _excess(self, outcomes: Array) -> Array:
        """By how much outcomes cost more than the first winner."""
        if self._prices is None:
            return self.cost(self._votes, outcomes) - self._least
        # Losses and gains are kept apart issue by issue, so that the solver can see where one of them is nil.
        (dear, cheap), first, other = self._prices, self._first[: self._issues, None], outcomes[:, : self._issues]
        added, dropped = other & ~first, first & ~other
        return self._untied((added * dear + dropped * cheap - added * cheap - dropped * dear).sum(1), added - dropped)

    def elects(self, outcomes: Array) -> Array:
        """Whether feasible outcomes are as good as the first winner."""
        return self._form.eligible(self._votes, outcomes) & (self._excess(outcomes) <= 0)

    def _add(self, outcome: Array, feasible: Any = True) -> Bits:
        """Make an outcome a candidate, which the first winner must match. Returns whether it wins."""
        runs = Bits.of(self._gates, self._form.eligible(self._votes, outcome) & feasible)
        excess = self._excess(outcome)
        (~runs | (excess >= 0)).require()
        self._outcomes.append(outcome)
        wins: Bits = runs & (excess <= 0)
        self._wins.append(wins)
        return wins

    def election(self, conflicts: "_Conflicts") -> Election:
        """The election as an axiom sees it."""
        election = Election(self._scene, self._names)
        election.outcomes, election.wins, election.conflicts = join(self._outcomes), join(self._wins), conflicts
        if isinstance(self._question.form, Optimising):
            election.elects = self.elects  # type: ignore[method-assign]
        return election

    def refine(self, found: Scene, point: Point, feasible: Oracle) -> bool:
        """Add candidates that the model overlooked, if there are any."""
        if not isinstance(self._question.form, Optimising):
            return False
        votes, issues = Votes(found, self._names), self._issues
        winners = self._question.winners(next(ballots_cast(votes)))[0][:, :issues]
        first = self._first.at(point)
        claimed = join(self._outcomes).at(point)[join(self._wins).at(point)[:, 0], :issues, 0]
        winners = winners[np.argsort((winners != first[:issues]).sum(1), kind="stable")]
        missed = winners[~(winners[:, None] == claimed).all(2).any(1)][:_CANDIDATES_PER_ROUND]
        cost = self.cost(votes, self._as_outcome(first))
        for winner in missed:
            if beaten := (self.cost(votes, self._as_outcome(winner)) < cost).all():
                winner = self._smaller_change(votes, first[:issues], winner, cost, feasible)
            feasible.prefer(to_literals(to_signs(first)))
            rival = feasible.solve(to_literals(to_signs(winner)))
            assert rival is not None
            self._add_change(np.flatnonzero(rival[: len(first)] != first), rival)
            if beaten:
                break
        return len(missed) > 0

    def _smaller_change(self, votes: Votes, start: Point, better: Point, cost: Array, feasible: Oracle) -> Point:
        """An outcome that beats the start too, and differs from it on fewer issues where it can."""
        literals = np.array(to_literals(to_signs(start)))
        for issue in np.flatnonzero(start != better):
            if start[issue] != better[issue]:
                checkpoint(200)
                feasible.prefer(to_literals(to_signs(better)))
                if (point := feasible.solve([*literals[start == better].tolist(), int(literals[issue])])) is not None:
                    outcome = self._as_outcome(point)
                    if (self._form.eligible(votes, outcome) & (self.cost(votes, outcome) < cost)).all():
                        better = point[: self._issues]
        return better

    def _add_change(self, variables: Array, values: Point) -> None:
        """The candidate that is the first winner with these variables set, wherever that is feasible."""
        point = self._first.values.copy()
        point[variables] = np.where(values[variables], TRUE, FALSE)
        feasible = self._question.outcomes.obeyed(changed := Bits(self._gates, point), variables)
        self._add(self._as_outcome(changed), feasible)


class _Conflicts:
    """Whether symbolic judgment sets are inconsistent. Unless all conflicts are listed, that too is refined."""

    def __init__(self, domain: Domain, gates: Gates) -> None:
        self._domain, self._gates = domain, gates
        self._claims: dict[bytes, tuple[Bits, Bits]] = {}

    def __call__(self, judgments: Array) -> Array:
        if self._domain.conflicts is not None:
            return self._domain.conflicts_in(judgments)
        sets = Bits.of(self._gates, judgments).reshape(-1, 2 * self._domain.issues)
        return np.stack([self._claim(sets[at]) for at in range(len(sets))]).reshape(*judgments.shape[:-2], 1, 1)

    def _claim(self, judgments: Bits) -> Bits:
        if (key := judgments.values.tobytes()) not in self._claims:
            extension = with_complements(self._domain.member(self._gates)[: self._domain.issues], 0)
            self._claims[key] = judgments, (judgments & ~extension).any(0)
        return self._claims[key][1]

    def refine(self, point: Point, feasible: Oracle) -> bool:
        """Show the solver an extension of each set that it took for inconsistent, if there is one."""
        refined = False
        for judgments, inconsistent in self._claims.values():
            signs = to_signs_of(judgments.at(point))
            if inconsistent.at(point) and signs.max() < 2 and (found := feasible.solve(to_literals(signs))) is not None:
                # Any set is consistent that obeys the constraints once it takes the rest from this extension.
                accepted, rejected = judgments[: len(signs)], judgments[len(signs) :]
                filled: Array = np.concatenate([accepted | (~rejected & found[: len(signs)]), found[len(signs) :]])
                (~inconsistent | (accepted & rejected).any(0) | ~self._domain.obeyed(filled)).require()
                refined = True
        return refined
