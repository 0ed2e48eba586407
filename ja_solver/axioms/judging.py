"""Whether an axiom fails in concrete scenes: by the real rule, or by its form over arrays where that is faster."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from ja_solver.axioms.agendas.domain import domains
from ja_solver.axioms.arguments import MAX_ISSUES
from ja_solver.axioms.catalogue import standard_name
from ja_solver.axioms.elections import Election, Votes
from ja_solver.axioms.forms import Choosing, Form, Optimising, built_in_name, form_of, reads_tally
from ja_solver.axioms.registry import Axiom
from ja_solver.axioms.shapes import Array, Case, Scene, Shape, as_literals, with_complements
from ja_solver.errors import within_limit
from ja_solver.model import Agenda, Judgments, Profile
from ja_solver.model.judgments import from_literals
from ja_solver.rules import Rule, aggregate
from ja_solver.solve import Rankings, Signs, Stopped, checkpoint, listening

MAX_TIES = 2_000
_MAX_CELLS = 500_000_000
_CELLS_PER_BATCH = 2_000_000
_MOST_REMEMBERED = 200_000
_BLIND_TO_NAMES = (
    *("majority", "kemeny", "slater", "msa", "leximax", "ranked-agenda", "young", "dodgson", "max-hamming"),
    *("reversal-scoring", "average-voter", "majority-voter", "plurality-voter"),
)


class Question:
    """A rule and an axiom on an agenda. `undecided` is set once a scene had too many tied winners to judge."""

    def __init__(self, agenda: Agenda, rule: Rule, axiom: Axiom, tie_break: str | None) -> None:
        within_limit(len(agenda), MAX_ISSUES, "issues to check axioms on")
        self.agenda, self.rule, self.axiom, self.tie_break = agenda, rule, axiom, tie_break
        self.ballots, self.outcomes = domains(agenda)
        self.ordered = axiom.ordered or not rule.anonymous
        self.shape = axiom.shape if self.ordered else axiom.shape.unordered()
        self.undecided = False
        # A profile on which the rule has no winner breaks no axiom, unless this is unset.
        self.needs_winners = True
        self._remembered: dict[bytes, tuple[Array, bool]] = {}

    @cached_property
    def form(self) -> Form | None:
        """The rule over arrays, if it has such a form."""
        return form_of(self.rule, self.agenda)

    @cached_property
    def vectorised(self) -> bool:
        """Whether many scenes are judged at once. A user's function of a tally gets one tally at a time."""
        if self.form is None or self.axiom.ordered or (reads_tally(self.rule) and not built_in_name(self.rule)):
            return False
        return not isinstance(self.form, Optimising) or self.outcomes.listed is not None

    @cached_property
    def symmetric(self) -> bool:
        """Whether a counterexample stays one when alternatives are renamed, so that one ballot of `x` will do."""
        name, axiom = built_in_name(self.rule), standard_name(self.axiom)
        rankings = isinstance(self.ballots.plain, Rankings) and self.ballots is self.outcomes
        return rankings and not self.tie_break and name in _BLIND_TO_NAMES and bool(axiom) and "x" in self.shape.names

    def cases(self, voters: int, up_to_symmetry: bool = False) -> Iterator[Case]:
        """The layouts of so many voters."""
        given = Scene({}, {})
        if up_to_symmetry and self.symmetric:
            ballot = with_complements(np.ones((1, len(self.agenda), 1), bool))
            given = Scene({"x": ballot}, {"x": np.ones((1, 1), np.int64)})
        return (Case(self.shape, sizes, self.ordered, given) for sizes in self.shape.layouts(voters))

    def cells(self, rows: int) -> int:
        """About how many numbers the arrays of a scene with so many rows of ballots hold."""
        literals, candidates = 2 * len(self.agenda), 1
        if self.vectorised and isinstance(self.form, Optimising) and self.outcomes.listed is not None:
            candidates = len(self.outcomes.listed) * (1 if reads_tally(self.rule) else rows)
        elif isinstance(self.form, Choosing):
            candidates = len(self.form.candidates) ** 2 // 4
        within_limit(literals * (4 * rows + candidates), _MAX_CELLS, f"comparisons in one check of {self.axiom.name}")
        return literals * (rows * (literals if self.axiom.span == "pair" else 4) + candidates)

    def batch(self, rows: int) -> int:
        """How many such scenes to judge at once."""
        return max(1, min(_CELLS_PER_BATCH // self.cells(rows), 8192 if self.vectorised else 64))

    def failing(self, scene: Scene) -> Array:
        """For each scene, whether the axiom fails in it."""
        if not self.vectorised or (not reads_tally(self.rule) and scene.abstains):
            return self.judge(self.replay(scene), scene.width)
        checkpoint(300 + scene.width * self.cells(sum(map(len, scene.counts.values()))) // 300)
        return self.judge(self.by_form(scene, self.outcomes.refutes), scene.width)

    def judge(self, elections: Sequence[Election], width: int) -> Array:
        """For each scene, numbers or symbols: whether the axiom fails, where the rule has winners at all."""
        checkpoint()
        fails = self.axiom.failures(elections).any(0)
        for election in elections:
            fails = fails & election.wins.any(0) if self.needs_winners else fails | ~election.wins.any(0)
        return np.broadcast_to(fails, (width,))

    def by_form(self, scene: Scene, conflicts: Callable[[Array], Array]) -> list[Election]:
        """The elections of a scene, where the rule decides or all its possible outcomes are listed."""
        assert self.form is not None
        elections = elections_in(self.shape, scene, conflicts)
        for election in elections:
            if isinstance(self.form, Optimising):
                election.outcomes, election.wins = self._candidates, self._cheapest(election)
            else:
                election.outcomes, election.wins = self.form.elect(election, self.tie_break)
        return elections

    @cached_property
    def _candidates(self) -> Array:
        return with_complements(self.outcomes.listed)[..., None]

    def _cheapest(self, votes: Votes) -> Array:
        assert isinstance(self.form, Optimising)
        costs, eligible = self.form.cost(votes, self._candidates), self.form.eligible(votes, self._candidates)
        if self.tie_break:
            costs = costs * len(costs) + np.arange(len(costs))[:, None]
        if isinstance(costs, np.ndarray) and isinstance(eligible, np.ndarray):
            return eligible & (costs == np.where(eligible, costs, np.iinfo(np.int64).max).min(0))
        return eligible & ~(eligible[:, None] & (costs[:, None] < costs)).any(0)

    def replay(self, scene: Scene) -> list[Election]:
        """The elections of a scene, by the real rule."""
        elections = elections_in(self.shape, scene, self.outcomes.refutes)
        for election in elections:
            found = [self.winners(signs) for signs in ballots_cast(election)]
            self.undecided |= not all(complete for _, complete in found)
            most = max([1, *(len(winners) for winners, complete in found if complete)])
            election.outcomes = np.zeros((most, 2 * election.issues, len(found)), bool)
            election.wins = np.zeros((most, len(found)), bool)
            for at, (winners, complete) in enumerate(found):
                if complete:
                    election.outcomes[: len(winners), :, at], election.wins[: len(winners), at] = winners, True
        return elections

    def winners(self, signs: Signs) -> tuple[Array, bool]:
        """The real rule's winners on these ballots, by winner and literal, and whether they are all."""
        rows = [ballot.tobytes() for ballot in signs]
        key = b"".join(rows if self.ordered else sorted(rows))
        checkpoint(20 + len(rows))
        if key not in self._remembered:
            checkpoint(1500)
            with listening(None):
                result = aggregate(Profile(self.agenda, Judgments(signs)), self.rule, MAX_TIES, self.tie_break)
            if result.stopped in ("time", "interrupt"):
                raise Stopped(result.stopped)
            if len(self._remembered) * max(100, len(key)) > 100 * _MOST_REMEMBERED:
                self._remembered.clear()
            outcomes = np.array(result.signs, np.int8).reshape(-1, len(self.agenda))
            self._remembered[key] = as_literals(outcomes), result.complete
        return self._remembered[key]


def elections_in(shape: Shape, scene: Scene, conflicts: Callable[[Array], Array]) -> list[Election]:
    """An election for each profile, as yet without outcomes."""
    elections = [Election(scene, names) for names in shape.profiles]
    for election in elections:
        election.conflicts = conflicts
    return elections


def ballots_cast(votes: Votes) -> Iterator[Signs]:
    """For each scene, a row of signs for each voter."""
    signs = to_signs_of(np.moveaxis(votes.ballots, -1, 0))
    width = max(len(signs), votes.counts.shape[1])
    counts = np.broadcast_to(votes.counts.T, (width, len(votes.counts)))
    return (signs[at % len(signs)].repeat(counts[at], 0) for at in range(width))


def to_signs_of(literals: Array) -> Signs:
    """Judgment sets whose last axis is the literals, as signs."""
    return from_literals(*np.split(literals, 2, axis=-1))
