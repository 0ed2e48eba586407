"""Active learning: which pairs to ask about next."""

import math
from dataclasses import replace

import numpy as np

from ja_solver.blas import one_thread
from ja_solver.errors import InputError, unknown
from ja_solver.solve import checkpoint
from prefs.bradley_terry import fit_bradley_terry
from prefs.gppl import Settings, basis_for, fit_gppl
from prefs.inference.arcs import Floats, Indices
from prefs.inference.kernel import Kernel
from prefs.model import Model
from prefs.pairs import Pairs
from prefs.reading.features import Features

STRATEGIES = ("information", "uncertainty", "best", "random")
_SHORTLIST = 50_000
# A probit answer's entropy in bits is close to exp(-gap ** 2 / (2 * _WIDTH)); see Houlsby et al., 2011.
_WIDTH = math.pi * math.log(2) / 2


def information(gap: Floats, variance: Floats) -> Floats:
    """The bits that an answer is expected to tell about the scores (BALD), for gaps in units of the judge's error."""
    before = np.exp(-(gap**2) / (2 * _WIDTH * (1 + variance)))
    after = np.exp(-(gap**2) / (2 * (variance + _WIDTH))) * np.sqrt(_WIDTH / (variance + _WIDTH))
    return np.asarray(before - after)


def strategy_named(strategy: str | None, top: int | None) -> str:
    """The strategy, once it is known to go with `top`."""
    strategy = strategy.strip().lower() if strategy else "best" if top else "information"
    if strategy not in STRATEGIES:
        raise unknown("strategy", strategy, STRATEGIES)
    if strategy == "best" and not (top and top > 0):
        raise InputError("the strategy best needs to know how many items are sought. Give --top N.")
    return strategy


class Learner:
    """Fits growing sets of votes among the same items, which are those of `features` if there are any."""

    def __init__(self, features: Features | None, inducing: int | None = None) -> None:
        self.features, self.settings, self.basis = features, Settings(inducing), None
        if features:
            kernel, everything = Kernel.of(features.values, features.names), np.arange(len(features.items))
            count = self.settings.inducing_for(len(everything))
            self.basis = basis_for(kernel, kernel.points(features.values), everything, count)

    def fit(self, votes: Pairs) -> Model:
        """There may be no votes yet."""
        if not self.features:
            return fit_bradley_terry(votes)
        compared = votes.trimmed() if len(votes) else replace(votes, items=votes.items[:2])
        return fit_gppl(compared, self.features, self.settings, self.basis)


class Chooser:
    """Weighs pairs by what a model believes. Items are positions in the model's `items`."""

    def __init__(self, model: Model, strategy: str, top: int | None, random: np.random.Generator) -> None:
        self.model, self.strategy, self.top, self.random = model, strategy, top, random

    def _doubt(self) -> Floats:
        """For each item, how open it is whether it belongs among the best."""
        from scipy.special import ndtr

        scores = self.model.values()
        if not self.top or self.top >= len(scores):
            raise InputError(f"--top must be less than the number of items, {len(scores):,}.")
        cut = np.sort(scores)[::-1][self.top - 1 : self.top + 1].mean()
        return np.asarray(ndtr(-np.abs(scores - cut) / (self.model.errors() + 1e-9)))

    def promising(self) -> Indices:
        """All items, with those first whose pairs are most worth weighing."""
        order = self.random.permutation(len(self.model.items))
        if self.strategy != "random":
            promise = self._doubt() if self.strategy == "best" else self.model.errors()
            order = order[np.argsort(-promise[order], kind="stable")]
        return order

    @one_thread()
    def choose(self, left: Indices, right: Indices, batch: int) -> Indices:
        """The best of these candidates. Each pick counts as answered for the next, so that a batch does not overlap."""
        order = self.random.permutation(len(left))
        if self.strategy == "random" or not len(left):
            return order[:batch]
        items = np.flatnonzero(np.bincount(np.concatenate([left, right])))
        position = np.zeros(items[-1] + 1, np.intp)
        position[items] = np.arange(len(items))
        doubt = self._doubt()[items] if self.strategy == "best" else np.ones(len(items))
        belief, noise, left, right = self.model.belief_at(items), self.model.link.noise, position[left], position[right]
        gap, variance = belief.gaps(left, right)
        stake, gap, variance = doubt[left] + doubt[right], gap / math.sqrt(noise), variance / noise
        if len(order) > _SHORTLIST:
            worth = self._worth(gap, variance, stake)[order]
            order = order[np.argpartition(-worth, _SHORTLIST)[:_SHORTLIST]]
        left, right, gap, variance, stake = left[order], right[order], gap[order], variance[order], stake[order]
        picked: list[int] = []
        told = np.zeros((min(batch, len(order)), len(items)), np.float32)
        for number in range(len(told)):
            checkpoint()
            worth = self._worth(gap, variance, stake)
            worth[picked] = -np.inf
            picked.append(best := int(worth.argmax()))
            ends = [left[best], right[best]]
            shared = (belief.loadings @ np.subtract(*belief.loadings[ends])).astype(float)
            shared[ends] += belief.own[ends] * [1, -1]
            shared = shared / noise - np.subtract(*told[:number, ends].T) @ told[:number]
            # An answer on an even pair tells as much as a measurement of the gap with variance pi / 2.
            told[number] = shared / math.sqrt(variance[best] + math.pi / 2)
            variance = np.maximum(variance - (told[number, left] - told[number, right]) ** 2, 0)
        return order[picked]

    def _worth(self, gap: Floats, variance: Floats, stake: Floats) -> Floats:
        if self.strategy == "uncertainty":
            # The constant makes the wider of two gaps that are both about zero the less certain.
            return np.asarray(np.sqrt(variance) / (np.abs(gap) + 0.05))
        return information(gap, variance) * stake


def pairs_among(items: Indices) -> tuple[Indices, Indices]:
    left, right = np.triu_indices(len(items), 1)
    return items[left], items[right]
