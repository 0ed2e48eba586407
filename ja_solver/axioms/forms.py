"""Rules stated over arrays, so that they run on many profiles at once and on symbolic ones."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np

from ja_solver.axioms.agendas.conflicts import projected
from ja_solver.axioms.agendas.domain import domains
from ja_solver.axioms.elections import Votes, exists, join
from ja_solver.axioms.shapes import Array, as_literals, with_complements
from ja_solver.model import Agenda, Tally, as_text
from ja_solver.rules import BUILT_IN, Rule, ScoringRule, ThresholdRule
from ja_solver.solve import Oracle, Point, effort
from ja_solver.solve.screening import consequences

# Preparing every ballot or outcome of the agenda in advance pays only where they are this few.
_FEW_TO_PREPARE = 128
# The prices of leximax double with each literal, and their sums must stay exact as floats.
_MOST_ISSUES_FOR_LEVELS = 21
_EFFORT_FOR_PREMISES = 500_000


def _any_outcome(votes: Votes, outcomes: Array) -> Array:
    return np.ones((len(outcomes), 1), bool)


@dataclass(frozen=True)
class Deciding:
    """A rule with one outcome, whose literals `decide` gives."""

    decide: Callable[[Votes], Array]

    def elect(self, votes: Votes, tie_break: str | None) -> tuple[Array, Array]:
        """The candidates, and whether each wins."""
        return self.decide(votes)[None], np.ones((1, 1), bool)


@dataclass(frozen=True, eq=False)
class Choosing:
    """A rule that tells which of a few fixed candidates win. The largest judgment string comes first."""

    candidates: Array
    wins: Callable[[Votes], Array]

    def elect(self, votes: Votes, tie_break: str | None) -> tuple[Array, Array]:
        """The candidates, and whether each wins."""
        wins = self.wins(votes)
        if tie_break:
            wins = wins & ~exists(wins, ~np.tri(len(wins), dtype=bool)[..., None])
        return self.candidates, wins


@dataclass(frozen=True)
class Optimising:
    """A rule whose winners are the feasible outcomes of least cost among the eligible ones."""

    cost: Callable[[Votes, Array], Array]
    eligible: Callable[[Votes, Array], Array] = _any_outcome
    # What accepting each issue costs, where the cost is the sum of that.
    prices: Callable[[Votes], Array] | None = None

    @classmethod
    def priced(cls, prices: Callable[[Votes], Array], eligible: Callable[[Votes, Array], Array] = _any_outcome) -> Self:
        """The rule whose cost is the sum of the prices of the accepted issues."""
        return cls(lambda votes, outcomes: _priced(outcomes[:, : votes.issues], prices(votes)), eligible, prices)


Form = Deciding | Choosing | Optimising


class ArrayRule(Rule):
    """A resolute rule that brings its own form, and the names of the axioms that it `meets` on every agenda."""

    meets: ClassVar[str]

    @abstractmethod
    def decide(self, votes: Votes) -> Array:
        """The outcome, by literal and scene."""


def built_in_name(rule: Rule) -> str | None:
    """The name, without a parameter, of one of the engine's own rules; None for any other."""
    name = rule.name.partition(":")[0]
    own = BUILT_IN.get(name)
    is_own = type(rule).__module__.startswith("ja_solver.rules") and type(own) is type(rule)
    return name if is_own and (rule is own or isinstance(rule, ThresholdRule)) else None


def reads_tally(rule: Rule) -> bool:
    """Whether the rule sees nothing but the tally."""
    return type(rule).winners in (ThresholdRule.winners, ScoringRule.winners)


def form_of(rule: Rule, agenda: Agenda) -> Form | None:
    """The rule over arrays, if it has such a form. A user's function may yet raise `TypeError` on symbols."""
    if isinstance(rule, ThresholdRule) and reads_tally(rule):
        return Deciding(lambda votes: join(_from_tally(votes, partial(rule.decide, agenda))))
    if isinstance(rule, ScoringRule) and reads_tally(rule):
        return Optimising.priced(partial(_prices, rule))
    if isinstance(rule, ArrayRule):
        return Deciding(rule.decide)
    match built_in_name(rule):
        case "max-hamming":
            return Optimising(_greatest_distance)
        case "average-voter":
            return Optimising.priced(partial(_prices, BUILT_IN["kemeny"]), _is_cast)
        case "majority-voter":
            return Optimising.priced(partial(_prices, BUILT_IN["slater"]), _is_cast)
        case "plurality-voter":
            return Optimising(lambda votes, x: -(_matches(votes, x) * votes.counts[:, None]).sum(0), _is_cast)
        case "premise-based" if _premises_settle_all(agenda):
            premises = np.isin(np.arange(len(agenda)), agenda.premises)[:, None]
            return Optimising.priced(partial(_prices, BUILT_IN["slater"], counted=premises))
        case "premise-based" if 1 < 2 ** len(agenda.premises) <= _FEW_TO_PREPARE:
            return _following_premises(agenda)
        case "reversal-scoring" if (ballots := _if_few(domains(agenda)[0].listed)) is not None:
            return Optimising(partial(_reversal_cost, *_reversal_scores(ballots)))
        case "leximax" if len(agenda) <= _MOST_ISSUES_FOR_LEVELS:
            return Optimising.priced(_level_prices)
        case "msa" | "ranked-agenda" as name if (outcomes := _if_few(domains(agenda)[1].listed)) is not None:
            return _undominated(with_complements(outcomes), _majority if name == "msa" else _as_well_supported)
    return None


def _if_few(points: Point | None) -> Point | None:
    return points if points is not None and len(points) <= _FEW_TO_PREPARE else None


def _from_tally(votes: Votes, function: Callable[[Tally], tuple[Any, Any]]) -> list[Array]:
    """The two arrays, by issue and scene, that a rule's function makes of the tally."""
    accept, reject, size = votes.support[: votes.issues], votes.support[votes.issues :], votes.size
    if isinstance(accept, np.ndarray):
        return [side.T for side in function(Tally(accept.T, reject.T, size[:, None]))]
    size = np.broadcast_to(size, accept.shape[1:])
    each = [function(Tally(accept[:, at], reject[:, at], size[at])) for at in range(accept.shape[1])]
    return [np.stack([np.broadcast_to(x, (votes.issues,)) for x in side], 1) for side in zip(*each, strict=True)]


def _prices(rule: Any, votes: Votes, counted: Array = 1) -> Array:
    accepting, rejecting = _from_tally(votes, rule.scores)
    return (accepting - rejecting) * (counted * (1 if rule.minimise else -1))


def _priced(outcomes: Array, prices: Array) -> Array:
    if isinstance(outcomes, np.ndarray) and isinstance(prices, np.ndarray) and outcomes.shape[-1] == 1:
        # Floats are exact here, since the numbers of voters and of issues are limited.
        return (outcomes[..., 0].astype(float) @ prices.astype(float)).astype(np.int64)
    return (outcomes * prices).sum(1)


def _matches(votes: Votes, outcomes: Array) -> Array:
    return (votes.ballots[:, None, : votes.issues] == outcomes[:, : votes.issues]).all(2)


def _is_cast(votes: Votes, outcomes: Array) -> Array:
    return votes.someone(_matches(votes, outcomes))


def _greatest_distance(votes: Votes, outcomes: Array) -> Array:
    distances = (votes.ballots[:, None, : votes.issues] != outcomes[:, : votes.issues]).sum(2)
    return votes.someone(distances[:, :, None] > np.arange(votes.issues)[:, None]).sum(1)


def _premises_settle_all(agenda: Agenda) -> bool:
    """Whether each way to judge the premises leaves exactly one feasible outcome."""
    outcomes, premises = domains(agenda)[1], {premise + 1 for premise in agenda.premises}
    if premises and outcomes.clauses is not None:
        with effort(_EFFORT_FOR_PREMISES):
            conclusions = sorted(set(range(1, len(agenda) + 1)) - premises)
            return outcomes.basis(conclusions) == premises and not projected(outcomes.clauses, premises)
    return False


def _following_premises(agenda: Agenda) -> Choosing:
    """A candidate for each way to judge the premises, which wins unless a majority is against one of them."""
    premises, outcomes = np.isin(np.arange(len(agenda)), agenda.premises), []
    with Oracle(agenda.feasible) as oracle:
        for choice in product((1, -1), repeat=len(agenda.premises)):
            signs = np.zeros(len(agenda), np.int8)
            signs[premises] = choice
            outcomes.append(signs if (entailed := consequences(oracle, signs)) is None else entailed)
    candidates = as_literals(np.array(sorted(outcomes, key=as_text, reverse=True)))
    overruled = (~candidates & np.tile(premises, 2)).T[..., None]
    return Choosing(candidates[..., None], lambda votes: ~exists(votes.majority, overruled))


def _majority(votes: Votes) -> Array:
    return votes.majority[None]


def _as_well_supported(votes: Votes) -> Array:
    """For each literal, those that have at least its support."""
    return votes.support[:, None] <= votes.support


def _undominated(outcomes: Point, wishes: Callable[[Votes], Array]) -> Choosing:
    """An outcome loses if another holds a proper superset of what it holds of one of the sets of `wishes`."""
    only_in_first = (outcomes.T[:, :, None] & ~outcomes.T[:, None])[..., None]

    def wins(votes: Votes) -> Array:
        sets, beaten = wishes(votes), np.zeros((1, 1), bool)
        for at in range(len(sets)):
            gains = exists(sets[at], only_in_first)
            beaten = beaten | (gains & ~gains.swapaxes(0, 1)).any(0)
        return ~beaten

    return Choosing(outcomes[..., None], wins)


def _level_prices(votes: Votes) -> Array:
    """A literal is worth 2 to the number of those with less support, and so more than all of them together."""
    below, steps = (~_as_well_supported(votes)).sum(1), np.arange(2 * votes.issues - 1)[:, None]
    worth = ((below[:, None] > steps) * 2**steps).sum(1)
    return worth[votes.issues :] - worth[: votes.issues]


def _reversal_scores(points: Array) -> tuple[Array, Array]:
    """Every ballot, and the score that it gives each literal."""
    ballots, far = with_complements(points), points.shape[1] + 1
    distances = (points[:, None] != points).sum(2)
    return ballots[..., None], np.where(ballots, far, distances[:, :, None]).min(1) % far * ballots


def _reversal_cost(ballots: Array, scores: Array, votes: Votes, outcomes: Array) -> Array:
    cast = (_matches(votes, ballots) * votes.counts[:, None]).sum(0)
    return -_priced(outcomes, _priced(scores.T[..., None], cast))
