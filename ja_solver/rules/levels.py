"""Rules that serve the literals level by level, the best supported first."""

import numpy as np

from ja_solver.model import Profile
from ja_solver.rules.registry import PlainRule
from ja_solver.rules.winners import Solved, Winners
from ja_solver.solve import Maximal, lexicographic, to_literals
from ja_solver.solve.rows import Indices


def _by_support(profile: Profile) -> list[Indices]:
    """All literals, grouped by falling support."""
    issues = np.arange(1, len(profile.agenda) + 1)
    support = np.concatenate([profile.tally.accept, profile.tally.reject])
    order = np.argsort(-support, kind="stable")
    falling = support[order]
    return np.split(np.concatenate([issues, -issues])[order], np.flatnonzero(falling[1:] != falling[:-1]) + 1)


def _msa(profile: Profile) -> Winners:
    agenda, majority = profile.agenda, np.array(to_literals(profile.tally.majority), np.int64)
    return Solved(agenda, [Maximal(agenda.feasible, [majority], len(agenda))])


def _ranked_agenda(profile: Profile) -> Winners:
    agenda = profile.agenda
    return Solved(agenda, [Maximal(agenda.feasible, _by_support(profile), len(agenda))])


def _leximax(profile: Profile) -> Winners:
    agenda = profile.agenda
    optimum, stopped = lexicographic(agenda.feasible, _by_support(profile), len(agenda))
    winners = Solved(agenda, [optimum])
    winners.stopped = stopped
    return winners


RULES = (
    PlainRule("msa", "Overrule an inclusion-minimal part of the majority.", _msa),
    PlainRule("leximax", "Accept the most judgments of the highest support, then of the next, and so on.", _leximax),
    PlainRule("ranked-agenda", "Adopt judgments by falling support for as long as they fit.", _ranked_agenda),
)
