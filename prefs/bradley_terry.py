"""Scores without features: Bradley-Terry under a normal prior."""

from functools import partial

import numpy as np

from ja_solver.blas import one_thread
from prefs.inference.arcs import Arcs, Floats
from prefs.inference.belief import Belief
from prefs.inference.laplace import posterior
from prefs.inference.links import LOGIT, Propagated
from prefs.inference.newton import Mode
from prefs.model import Model
from prefs.pairs import Pairs

# Wide enough for odds of 50 to 1 against an average item, and what keeps an undefeated item's score finite.
USUAL_PRIOR_STD = 2.0
# The usual prior counts as so many items' scores when the votes call for a wider one.
_USUAL_WEIGHT = 10
# Votes that never contradict each other would widen it for ever.
_WIDEST_STD = 5.0
_MOST_WIDENINGS = 8


@one_thread()
def fit_bradley_terry(pairs: Pairs, prior_std: float | None = None, earlier: Model | None = None) -> Model:
    """The most probable scores. With `earlier`, its belief is the prior of the items that it knows."""
    if earlier:
        pairs = pairs.renumbered(list(dict.fromkeys([*earlier.items, *pairs.items])))
    size, arcs, notes = len(pairs.items), pairs.arcs(), pairs.notes
    prior = Belief.independent(size, (prior_std or USUAL_PRIOR_STD) ** 2)
    if earlier:
        prior = earlier.belief_at(np.arange(len(earlier.items))).followed_by(prior[len(earlier.items) :]).as_prior()[0]
    mode = Mode(prior, arcs, LOGIT, None if earlier else _log_odds(arcs, prior)).converge()
    if not (earlier or prior_std) and _widen(mode):
        notes = (*notes, f"The scores spread widely, so the prior's std was raised to {mode.prior.own[0] ** 0.5:.1f}.")
    asked = arcs.joined(earlier.arcs, np.argsort(earlier.row)) if earlier else arcs
    return Model(pairs.items, np.arange(size), mode.scores, partial(_belief, mode), asked, notes=notes)


def _log_odds(arcs: Arcs, prior: Belief) -> Floats:
    """A start that saves a step or two: each item's odds against its opponents, who spread as much as it."""
    won, lost = (np.bincount(end, arcs.weight, arcs.size) + 2 / prior.own for end in (arcs.winner, arcs.loser))
    odds = np.log(won / lost)
    return np.asarray((odds - odds.mean()) * np.sqrt(1 + min(odds.var(), 2) / 2))


def _widen(mode: Mode) -> bool:
    """Refit under a wider prior while the evidence calls for one, by MacKay's update.

    A prior that is too narrow makes intervals miss. One that is too wide only makes them cautious, so it stays.
    Among wide scores most votes are lopsided, and the peak understates the gaps: these fits are of the mean.
    """
    for number in range(_MOST_WIDENINGS):
        variance = mode.prior.own[0]
        freedom = (mode.degrees / (mode.degrees + 1 / variance)).sum()
        wanted = (mode.scores @ mode.scores + _USUAL_WEIGHT * USUAL_PRIOR_STD**2) / (freedom + _USUAL_WEIGHT)
        if (wanted := min(wanted, _WIDEST_STD**2)) < 1.03 * variance:
            return number > 0
        mode.prior = Belief.independent(len(mode.scores), wanted)
        mode.relink(Propagated(LOGIT, mode.sketch().census().cavity))
        mode.converge()
    return True


def _belief(mode: Mode) -> Belief:
    return posterior(mode)[0]
