"""Rules that choose among the ballots cast.

A ballot that breaks the outcome's constraints cannot win. One that abstains stands for its feasible completions.
"""

from fractions import Fraction
from functools import partial

import numpy as np

from ja_solver.exact import Integers, narrow
from ja_solver.model import Agenda, Profile
from ja_solver.rules.registry import PlainRule
from ja_solver.rules.scoring import KEMENY, SLATER, ScoringRule
from ja_solver.rules.winners import Listed, Solved, Winners
from ja_solver.solve import Optimum, Signs, Stopped, checkpoint


def _completions(agenda: Agenda, signs: Signs, costs: Integers) -> Optimum:
    """The cheapest feasible outcomes with these judgments, of which there must be one."""
    free = narrow(costs * (signs == 0), headroom=4 * len(signs))
    walls = signs.astype(free.dtype) * (int(np.abs(free).sum()) + 1)
    optimum = Optimum(agenda.feasible, free - walls, len(agenda))
    if optimum.stopped:
        raise Stopped(optimum.stopped)
    return optimum


def _among(agenda: Agenda, ballots: list[Signs], costs: Integers, score: Fraction | None) -> Winners:
    winners: Winners = Listed(agenda, lambda: ballots)
    if not all(signs.all() for signs in ballots):
        winners = Solved(agenda, [_completions(agenda, signs, costs) for signs in ballots])
    winners.score = winners.bound = score
    return winners


def _best_voters(rule: ScoringRule, profile: Profile) -> Winners:
    agenda, (costs, offset, factor) = profile.agenda, rule.objective(profile)
    ballots, _ = profile.ballots.distinct(profile.counts)
    costs, least, best = narrow(costs), None, list[Signs]()
    for signs in ballots.take(ballots.obey(agenda.feasible)).each():
        checkpoint(5 + len(signs) // 100)
        accepted = signs > 0
        cost = int(costs[accepted | (signs == 0) & (costs < 0)].sum())
        if not signs.all() and (least is None or cost <= least):
            point = _completions(agenda, signs, costs).point
            assert point is not None
            cost = int(costs[point[: len(agenda)]].sum())
        if least is None or cost < least:
            least, best = cost, []
        if cost == least:
            best.append(signs)
    return _among(agenda, best, costs, None if least is None else offset + factor * least)


def _plurality_voter(profile: Profile) -> Winners:
    agenda, (ballots, counts) = profile.agenda, profile.ballots.distinct(profile.counts)
    counts = counts * ballots.obey(agenda.feasible)
    most = int(counts.max())
    best = list(ballots.take((counts == most) & (counts > 0)).each())
    return _among(agenda, best, np.zeros(len(agenda), np.int64), most * profile.unit if best else None)


RULES = (
    PlainRule("average-voter", "Kemeny among the ballots cast.", partial(_best_voters, KEMENY), measure=KEMENY.measure),
    PlainRule(
        "majority-voter", "Slater among the ballots cast.", partial(_best_voters, SLATER), measure=SLATER.measure
    ),
    PlainRule("plurality-voter", "The ballots cast most often.", _plurality_voter, measure="the weight of the ballot"),
)
