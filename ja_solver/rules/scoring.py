"""Rules that give each literal a score, and choose the feasible outcomes with the best total."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple, cast

import numpy as np

from ja_solver.errors import InputError, located
from ja_solver.exact import Integers, narrow, to_integers
from ja_solver.model import Profile, Tally
from ja_solver.model.ballots import Labels
from ja_solver.rules.registry import PlainRule, Rule, register
from ja_solver.rules.winners import Solved, Winners
from ja_solver.solve import progress
from ja_solver.solve.distances import Reversals

# From a tally to the score of accepting each issue and the score of rejecting it.
Scores = Callable[[Tally], tuple[Any, Any]]
# Below this total weight, a user's cubes of tallies still fit in int64.
_SMALL_TOTAL = 1 << 20


class Objective(NamedTuple):
    """An outcome's score is `offset + factor * cost`, and the least cost of the accepted issues is the best."""

    costs: Integers
    offset: Fraction
    factor: Fraction

    @classmethod
    def of(cls, accepting: Integers, rejecting: Integers, unit: Fraction, minimise: bool) -> "Objective":
        """From whole scores for the two sides of each issue."""
        offset = int(narrow(rejecting).sum()) * unit
        return cls(accepting - rejecting, offset, unit) if minimise else cls(rejecting - accepting, offset, -unit)


@dataclass(frozen=True)
class ScoringRule(Rule):
    """Scores from the tally. Stated with plain operators, they run on symbolic tallies too."""

    scores: Scores
    minimise: bool = field(default=False, kw_only=True)

    def objective(self, profile: Profile) -> Objective:
        """The scores as whole costs."""
        tally = profile.tally
        if tally.unit != 1 or tally.total >= _SMALL_TOTAL:
            accept, reject = (side.astype(object) * tally.unit for side in (tally.accept, tally.reject))
            tally = Tally(accept, reject, tally.total * tally.unit)
        with located(f"the scores of {self.name}"):
            returned = self.scores(tally)
            try:
                accepting, rejecting = (np.broadcast_to(side, len(profile.agenda)) for side in returned)
            except (TypeError, ValueError):
                raise InputError("return two arrays with a number for each issue: accepted, and rejected.") from None
            whole, unit = to_integers(np.concatenate([accepting, rejecting]))
        return Objective.of(whole[: len(accepting)], whole[len(accepting) :], unit, self.minimise)

    def winners(self, profile: Profile) -> Winners:
        return Solved.minimising(profile.agenda, *self.objective(profile))


@dataclass(frozen=True)
class _Homogeneous(ScoringRule):
    """Whole scores that scale with the weights to this power, so that the tally's counts can stand for them."""

    degree: int = field(default=1, kw_only=True)

    def objective(self, profile: Profile) -> Objective:
        accepting, rejecting = self.scores(profile.tally)
        return Objective.of(accepting, rejecting, profile.unit**self.degree, self.minimise)


def scoring_rule(name: str, *, minimise: bool = False) -> Callable[[Scores], ScoringRule]:
    """Register a function from a `Tally` to the scores of accepting and of rejecting each issue."""
    return lambda scores: register(
        ScoringRule(name, scores.__doc__ or "", scores, minimise=minimise, measure="the total of the scores")
    )


def _disagreements(tally: Tally) -> tuple[Any, Any]:
    return tally.reject, tally.accept


def _overruled(tally: Tally) -> tuple[Any, Any]:
    return (tally.reject > tally.accept) * 1, (tally.accept > tally.reject) * 1


def _approvals(tally: Tally) -> tuple[Any, Any]:
    return tally.accept, tally.accept * 0


def _reversal_scoring(profile: Profile) -> Winners:
    agenda = profile.agenda
    ballots, counts = profile.ballots.distinct(narrow(profile.counts, headroom=len(agenda) ** 2))
    accepting, rejecting = np.zeros((2, len(agenda)), counts.dtype)
    by_formula = isinstance(ballots, Labels) and not agenda.rational.rows.size
    reversals = None if by_formula else Reversals(agenda.rational, len(agenda), len(ballots))
    for voter, signs in enumerate(ballots.each()):
        progress(f"scoring ballot {voter + 1:,} of {len(ballots):,}")
        if reversals:
            distances = reversals.distances(signs)
        else:
            distances = cast(Labels, ballots).take(slice(voter, voter + 1)).reversal_distances()[0]
        scores = distances.astype(counts.dtype) * counts[voter]
        accepting += scores * (signs > 0)
        rejecting += scores * (signs < 0)
    return Solved.minimising(agenda, *Objective.of(accepting, rejecting, profile.unit, minimise=False))


KEMENY = _Homogeneous(
    "kemeny",
    "The least total disagreement with the voters.",
    _disagreements,
    minimise=True,
    measure="the total weight of disagreements",
)
SLATER = _Homogeneous(
    "slater",
    "Overrule the fewest majority judgments.",
    _overruled,
    minimise=True,
    degree=0,
    measure="majority judgments overruled",
)
RULES = (
    KEMENY,
    _Homogeneous(
        "max-approval",
        "The greatest support for the accepted issues: the usual rule under a budget.",
        _approvals,
        measure="the support for the accepted issues",
    ),
    SLATER,
    PlainRule(
        "reversal-scoring",
        "The greatest total, where voters score a judgment by how much they must revise to give it up.",
        _reversal_scoring,
        measure="the total of reversal distances",
    ),
)
