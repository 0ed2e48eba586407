"""Active learning: which pairs to ask about next."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ja_solver.errors import InputError, located, plural, unknown, within_limit
from ja_solver.formats.files import FilePath, place
from ja_solver.report import Report, Reportable, Table
from ja_solver.solve import checkpoint
from prefs.algebra import one_thread
from prefs.arcs import Floats, Indices
from prefs.bradley_terry import fit_bradley_terry
from prefs.features import Features
from prefs.gppl import Settings, basis_for, fit_gppl
from prefs.kernel import Kernel
from prefs.model import Model
from prefs.pair_tables import read_pairs
from prefs.pairs import Pairs, pair_keys
from prefs.scores import records, shortened
from prefs.storage import load

STRATEGIES = ("information", "uncertainty", "best", "random")
MAX_BATCH = 2_000
# Of more items than this, only the pairs among the most promising are weighed.
POOL = 1_000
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


def unasked(model: Model, left: Indices, right: Indices) -> Indices:
    """Which of these pairs the model has no vote on."""
    size, arcs = model.arcs.size, model.arcs
    keys = pair_keys(model.row[left], model.row[right], size)
    return np.flatnonzero(~np.isin(keys, pair_keys(arcs.winner, arcs.loser, size)))


def pairs_among(items: Indices) -> tuple[Indices, Indices]:
    left, right = np.triu_indices(len(items), 1)
    return items[left], items[right]


@dataclass(frozen=True, repr=False)
class Questions(Reportable):
    """Pairs to ask about: left, right, and the present probability that left wins."""

    strategy: str
    pairs: Sequence[tuple[str, str, float]]
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {"strategy": self.strategy, "pairs": records(self._shown()), "notes": list(self.notes)}

    def _shown(self) -> Table:
        return Table(["left", "right", "probability"], self.pairs)

    def table(self) -> Table:
        """A form to fill in. It leaves out the probabilities, which would sway whoever does."""
        return Table(["left", "right", "label"], [[left, right, None] for left, right, _ in self.pairs])

    def report(self) -> Report:
        return Report([*shortened(self._shown()), "\n".join(self.notes)])


def next_pairs(
    model: Model | FilePath,
    batch: int = 2,
    *,
    strategy: str | None = None,
    top: int | None = None,
    features: Any = None,
    texts: Any = None,
    embedding: str | None = None,
    pairs: Any = None,
    repeat: bool = False,
    seed: int = 0,
) -> Questions:
    """The pairs whose answers would help most.

    Args:
        model: A model, or its file.
        batch: How many pairs.
        strategy: One of `STRATEGIES`. The default is "information", or "best" if `top` is given.
        top: How many of the best items are sought.
        features: The items to choose from, in place of the model's own; likewise `texts`, with `embedding`.
        pairs: A table of the only pairs that may be asked.
        repeat: Whether a pair may be asked again while others have never been.
        seed: Settles equally good pairs, and which item is on the left.
    """
    strategy, model, random = strategy_named(strategy, top), load(model), np.random.default_rng(seed)
    if batch < 1:
        raise InputError("the batch must have at least one pair.")
    within_limit(batch, MAX_BATCH, "pairs in a batch")
    described = model.read_items(features, texts, embedding)
    model = model.about(described)
    notes = [] if described is None else list(model.notes)
    chooser = Chooser(model, strategy, top, random)
    if pairs is None:
        left, right = pairs_among(chooser.promising()[:POOL])
    else:
        allowed = read_pairs(pairs, labelled=False)
        with located(place(pairs)):
            position = model.positions(allowed.items)
        rows = np.unique(allowed.keys(), return_index=True)[1]
        rows = rows[allowed.left[rows] != allowed.right[rows]]
        left, right = position[allowed.left[rows]], position[allowed.right[rows]]
    if not len(left):
        raise InputError("there is no pair of different items to choose from.")
    fresh = np.arange(len(left)) if repeat else unasked(model, left, right)
    picked = fresh[chooser.choose(left[fresh], right[fresh], batch)]
    if len(picked) < batch and len(old := np.setdiff1d(np.arange(len(left)), fresh)):
        notes.append(f"{plural(len(fresh), 'pair')} had no vote yet, so pairs are asked again.")
        picked = np.append(picked, old[chooser.choose(left[old], right[old], batch - len(picked))])
    left, right = random.permuted([left[picked], right[picked]], axis=0)
    chosen = zip(left.tolist(), right.tolist(), model.chances(left, right).tolist(), strict=True)
    return Questions(strategy, [(model.items[a], model.items[b], chance) for a, b, chance in chosen], tuple(notes))
