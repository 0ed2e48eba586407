"""Scores without features: Bradley-Terry under a normal prior."""

from functools import partial

import numpy as np

from prefs.inference.algebra import one_thread
from prefs.inference.belief import Belief
from prefs.inference.laplace import posterior
from prefs.inference.links import LOGIT
from prefs.inference.newton import Mode
from prefs.model import Model
from prefs.pairs import Pairs

# Wide enough for odds of 50 to 1 against an average item, and what keeps an undefeated item's score finite.
PRIOR_STD = 2.0


@one_thread()
def fit_bradley_terry(pairs: Pairs, prior_std: float = PRIOR_STD, earlier: Model | None = None) -> Model:
    """The most probable scores. With `earlier`, its belief is the prior of the items that it knows."""
    if earlier:
        pairs = pairs.renumbered(list(dict.fromkeys([*earlier.items, *pairs.items])))
    size, arcs = len(pairs.items), pairs.arcs()
    prior = Belief.independent(size, prior_std**2, earlier.belief.causes if earlier else 0)
    if earlier:
        known = earlier.belief_at(np.arange(len(earlier.items)))
        prior.mean[: len(known)], prior.loadings[: len(known)], prior.own[: len(known)] = (
            known.mean,
            known.loadings,
            known.own,
        )
        prior = prior.as_prior()[0]
    mode = Mode(prior, arcs, LOGIT).converge()
    asked = arcs.joined(earlier.arcs, np.argsort(earlier.row)) if earlier else arcs
    return Model(pairs.items, np.arange(size), mode.scores, partial(_belief, mode), asked, notes=pairs.notes)


def _belief(mode: Mode) -> Belief:
    return posterior(mode)[0]
