"""Alpha and the kappas. Each is one minus observed over expected disagreement.

Intervals come from the delta method, with the items as the sample. For Cohen's kappa that is the formula of
Fleiss, Cohen and Everitt (1969).
"""

from collections.abc import Callable
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from annotation.labels import Codes, Floats, Labels, distinct, paired, sums
from annotation.reliability.distances import Cells, distances_within, mid_ranks
from ja_solver.errors import within_limit

MAX_RATIO_VALUES = 20_000
NO_PAIRS = "no item has two labels"
ONE_CATEGORY = "only one category occurs on the items that have two labels, so no disagreement can be expected"


class Estimate(NamedTuple):
    """A coefficient, or the reason that it has no value."""

    value: float | None
    reason: str = ""
    # Its standard error, which is worked out only when it is asked for.
    error: Callable[[], float] = lambda: 0.0

    def interval(self, confidence: float) -> list[float] | None:
        """The normal confidence interval. There is none where the items show no variation."""
        if self.value is None or (error := self.error()) < 1e-12:
            return None
        reach = NormalDist().inv_cdf((1 + confidence) / 2) * error
        return [max(self.value - reach, min(self.value, -1)), min(self.value + reach, 1.0)]


def _one_minus(observed: float, expected: float, error: Callable[[], float]) -> Estimate:
    # Rounding keeps 0 and 1 from showing as 1e-16 off.
    return Estimate(round(float(1 - observed / expected), 14) + 0.0, error=error)


class Pairable:
    """The items that two or more annotators labelled."""

    def __init__(self, labels: Labels) -> None:
        self.categories, weight = len(labels.categories), None if labels.split is None else labels.weight
        cells = Cells.of(labels.item, labels.label, weight, len(labels.items), self.categories)
        self.has_pairs = cells.sizes > 1.5
        place = np.cumsum(self.has_pairs) - 1
        if not self.has_pairs.all():
            kept = self.has_pairs[cells.group]
            cells = Cells(
                place[cells.group[kept]], cells.category[kept], cells.votes[kept], cells.sizes[self.has_pairs]
            )
        self.cells, self.sizes, self.items = cells, cells.sizes.round(), len(cells.sizes)
        self.totals = sums(cells.category, cells.votes, self.categories)
        # The parts of one annotator's split vote are no pair, so their distances are taken off again.
        split = np.zeros(0, int) if labels.split is None else np.flatnonzero(labels.split > 1)
        split = split[self.has_pairs[labels.item[split]]]
        people = len(labels.annotators)
        whose, vote = distinct(paired(place[labels.item[split]], labels.annotator[split], people), self.items * people)
        self._own = Cells.of(vote, labels.label[split], labels.weight[split], len(whose), self.categories)
        self._own_item = whose // max(people, 1)

    def _disagreement(self, level: str, values: Floats) -> tuple[Floats, float]:
        """For each item the summed distance of its ordered pairs of annotators, and the sum of what was no pair."""
        own = self._own.by_group(distances_within(self._own, level, values))
        every = self.cells.by_group(distances_within(self.cells, level, values))
        return every - np.bincount(self._own_item, own, self.items), float(own.sum())

    @cached_property
    def _nominal(self) -> tuple[Floats, float]:
        return self._disagreement("nominal", self.totals)

    def _undefined(self, values: Floats | None = None) -> str:
        used = np.flatnonzero(self.totals) if values is None else np.unique(values[self.totals > 0])
        return NO_PAIRS if not self.items else ONE_CATEGORY if len(used) < 2 else ""

    def alpha(self, level: str, values: Floats | None) -> Estimate:
        """Krippendorff's alpha. Only the nominal level needs no `values`."""
        if reason := self._undefined(None if level == "nominal" else values):
            return Estimate(None, reason)
        scale = self.totals if values is None else values / np.abs(values).max()
        scale = mid_ranks(scale, self.totals) if level == "ordinal" else scale
        if level == "ratio":
            within_limit(self.categories, MAX_RATIO_VALUES, "different values at the ratio level")
        count, categories = self.sizes.sum(), np.arange(self.categories)
        pooled = Cells(np.zeros(self.categories, int), categories, self.totals, np.array([count]))
        to_all = distances_within(pooled, level, scale)
        within, own = self._nominal if level == "nominal" else self._disagreement(level, scale)
        within, between = within / (self.sizes - 1), self.totals @ to_all - own
        ratio = within.sum() * (count - 1) / between

        def error() -> float:
            reach = self.cells.by_group(to_all[self.cells.category])
            pull = within * (count - 1) / between + ratio * (self.sizes / (count - 1) - 2 * reach / between)
            return float(pull.std() * self.items**0.5)

        return _one_minus(ratio, 1, error)

    @cached_property
    def discord(self) -> Floats:
        """For each item, the share of its pairs of annotators that disagree."""
        return self._nominal[0] / (self.sizes * (self.sizes - 1))

    @cached_property
    def shares(self) -> Floats:
        """Each category's mean share of an item's votes."""
        parts = self.cells.votes / self.sizes[self.cells.group]
        return np.bincount(self.cells.category, parts, self.categories) / max(self.items, 1)

    def fleiss(self) -> Estimate:
        """Fleiss' kappa. Every item counts once, however many labels it has."""
        if reason := self._undefined():
            return Estimate(None, reason)
        observed, expected = float(self.discord.mean()), float(1 - self.shares @ self.shares)

        def error() -> float:
            reach = self.cells.by_group(1 - self.shares[self.cells.category]) / self.sizes
            return float((self.discord - 2 * observed / expected * reach).std() / expected / self.items**0.5)

        return _one_minus(observed, expected, error)

    def category_discord(self) -> Floats:
        """For each category, the mean share of pairs in which the first annotator chose it and the second did not."""
        pairs = self.sizes * (self.sizes - 1) * self.items

        def discord(cells: Cells, item: Codes) -> Floats:
            return sums(
                cells.category, cells.votes * (cells.sizes[cells.group] - cells.votes) / pairs[item], self.categories
            )

        return discord(self.cells, self.cells.group) - discord(self._own, self._own_item[self._own.group])

    def coincidences(self) -> Floats:
        """Krippendorff's matrix of ordered pairs of labels, in which each label counts once."""
        from scipy.sparse import csr_array

        def products(cells: Cells, item: Codes) -> Floats:
            shape, where = (len(cells.sizes), self.categories), (cells.group, cells.category)
            weighted = csr_array((cells.votes / (self.sizes[item] - 1), where), shape)
            matrix: Floats = (weighted.T @ csr_array((cells.votes, where), shape)).toarray()
            return matrix

        cells, own = self.cells, self._own
        selves = np.bincount(cells.category, cells.votes / (self.sizes[cells.group] - 1), self.categories)
        item = self._own_item[own.group]
        selves = selves - np.bincount(own.category, own.votes / (self.sizes[item] - 1), self.categories)
        return products(cells, cells.group) - products(own, item) - np.diag(selves)


class Crossed:
    """Two annotators' confusion matrix on the items that both labelled, as its filled cells."""

    def __init__(self, first: Codes, second: Codes, counts: Floats, categories: int) -> None:
        self.first, self.second, self.items = first, second, round(counts.sum())
        self.shares = counts / max(self.items, 1)
        self.margins = [sums(side, self.shares, categories) for side in (first, second)]

    @property
    def observed(self) -> float:
        """The share of items with the same label."""
        return float(self.shares[self.first == self.second].sum())

    @property
    def chance(self) -> float:
        """The agreement if each chose by their own frequencies at random."""
        return float(self.margins[0] @ self.margins[1])

    @property
    def best(self) -> float:
        """The most agreement that those frequencies allow."""
        return float(np.minimum(*self.margins).sum())

    @property
    def worst(self) -> float:
        """The least."""
        return max(float((self.margins[0] + self.margins[1]).max()) - 1, 0.0)

    def kappa(self, values: Floats | None = None, power: int = 1) -> Estimate:
        """Cohen's kappa; with `values`, weighted by their difference to the power 1 or 2."""
        if not self.items:
            return Estimate(None, NO_PAIRS)
        used = self.margins[0] + self.margins[1] > 0
        if len(np.flatnonzero(used) if values is None else np.unique(values[used])) < 2:
            return Estimate(None, ONE_CATEGORY)
        if values is None:
            apart, reach = (self.first != self.second) * 1.0, [1 - margin for margin in self.margins]
        else:
            values = values / np.abs(values).max()
            apart = np.abs(values[self.first] - values[self.second]) ** power
            reach = [_mean_distances(values, margin, power) for margin in self.margins]
        observed, expected = float(self.shares @ apart), float(self.margins[0] @ reach[1])
        pull = (apart - observed / expected * (reach[1][self.first] + reach[0][self.second])) / expected
        return _one_minus(
            observed, expected, lambda: (self.shares @ (pull - self.shares @ pull) ** 2 / self.items) ** 0.5
        )

    def matrix(self) -> Floats:
        """The counts, with the first annotator's labels down the side."""
        counts = np.zeros((len(self.margins[0]),) * 2)
        counts[self.first, self.second] = self.shares * self.items
        return counts


def _mean_distances(values: Floats, shares: Floats, power: int) -> Floats:
    """For each value, its mean distance to a value drawn by these shares."""
    centred = values - shares @ values
    if power == 2:
        return centred**2 + shares @ centred**2
    order, distances = np.argsort(values), np.empty(len(values))
    distances[order] = centred[order] * (2 * shares[order].cumsum() - 1) - 2 * (shares * centred)[order].cumsum()
    return distances


def crossings(labels: Labels) -> dict[tuple[int, int], Crossed]:
    """The confusion matrix of every pair of annotators who share an item."""
    categories, people = len(labels.categories), len(labels.annotators)
    if people == 2 and labels.split is None:
        given = np.full((2, len(labels.items)), -1, np.int32)
        given[labels.annotator, labels.item] = labels.label
        given = given if given.min() >= 0 else given[:, given.min(0) >= 0]
        cells = Cells.of(given[0], given[1], None, categories, categories)
        return {(0, 1): Crossed(cells.group, cells.category, cells.votes, categories)} if given.size else {}
    from scipy.sparse import csr_array

    annotator, category, habit = labels.habits
    votes = csr_array((np.array(labels.weight), (labels.item, habit)), (len(labels.items), len(category)))
    together = (votes.T @ votes).tocoo()
    kept = np.flatnonzero(annotator[together.row] < annotator[together.col])
    pair = paired(annotator[together.row[kept]], annotator[together.col[kept]], people)
    order = np.argsort(pair, kind="stable")
    pairs, starts = np.unique(pair[order], return_index=True)
    return {
        divmod(key, people): Crossed(
            category[together.row[at]], category[together.col[at]], together.data[at], categories
        )
        for key, at in zip(pairs.tolist(), np.split(kept[order], starts[1:]), strict=False)
    }
