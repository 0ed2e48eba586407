"""Weighted votes: plurality, the bias-correcting rules and the agreement rule (Qing et al., COLING 2014).

Floats settle every clear item. Where two sums are close, fractions decide.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from annotation.labels import MISSING, Codes, Floats, Labels, Mask, grouped
from annotation.rules.scores import Scores
from ja_solver.solve import checkpoint

# A vote's weight, from how often its annotator and everyone chose its category, and one over the number of those.
BIAS_CORRECTIONS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "diff": lambda own, everyone, uniform: 1 + everyone - own,
    "rat": lambda own, everyone, uniform: everyone / own,
    "com": lambda own, everyone, uniform: 1 + uniform - own,
    "inv": lambda own, everyone, uniform: 1 / own,
}
_CLOSE = 1e-9
# The exact score of some votes, each given as its source of weight and the number of ways that it is split.
ExactScore = Callable[[tuple[tuple[int, int], ...]], Fraction]


def plurality(labels: Labels) -> Scores:
    """Each item's most frequent labels."""
    if labels.split is not None:
        return _weighted(labels, None, np.zeros(len(labels), int), lambda votes: _sum(votes, lambda _: Fraction(1)))
    counts = labels.tally()
    return Scores(labels.slots[0], counts, (counts == counts.max(1, keepdims=True)) & (counts > 0))


def bias_corrected(labels: Labels, correction: str) -> Scores:
    """Votes for a category count less from annotators who choose it more often."""
    formula, categories = BIAS_CORRECTIONS[correction], len(labels.categories)
    annotator, category, habit = labels.habits
    uses = _Counts(labels, habit, len(annotator))
    by_annotator = _Counts(labels, labels.annotator, len(labels.annotators))
    by_category = _Counts(labels, labels.label, categories)
    total = round(by_category.floats.sum())
    weights = formula(
        uses.floats / by_annotator.floats[annotator], by_category.floats[category] / total, 1 / categories
    )

    @cache
    def exact(at: int) -> Fraction:
        own, everyone = uses.exact(at) / by_annotator.exact(annotator[at]), by_category.exact(category[at]) / total
        return Fraction(formula(own, everyone, Fraction(1, categories)))

    return _weighted(labels, weights, habit, lambda votes: _sum(votes, exact))


def agreement(labels: Labels, known: Codes | None = None) -> Scores:
    """Each annotator weighs the log odds of their agreeing with the plurality. Nobody agrees with a tie."""
    reference = plurality(labels).sole()
    reference = reference if known is None else np.where(known == MISSING, reference, known)
    annotators, rivals = len(labels.annotators), max(len(labels.categories) - 1, 1)
    agreed = _Counts(labels, labels.annotator, annotators, labels.label == reference[labels.item])
    seen = labels.total(labels.annotator, annotators).round()
    weights = np.log(rivals * (agreed.floats + 0.5) / (seen - agreed.floats + 0.5))
    root = 1 if labels.split is None else math.lcm(*np.unique(labels.split).tolist())

    @cache
    def odds(annotator: int) -> Fraction:
        hits = agreed.exact(annotator)
        return rivals * (2 * hits + 1) / (2 * (int(seen[annotator]) - hits) + 1)

    # Sums of logarithms compare as products do, and a common power clears the roots of split votes.
    def product(votes: tuple[tuple[int, int], ...]) -> Fraction:
        return Fraction(math.prod(odds(annotator) ** (root // split) for annotator, split in votes))

    return _weighted(labels, weights, labels.annotator, product if root <= 60 else None)


class _Counts:
    """The votes in each group, as floats and on demand as fractions."""

    def __init__(self, labels: Labels, group: Codes, groups: int, counted: Mask | None = None) -> None:
        self.floats = labels.total(group, groups, counted)
        splits = np.ones(1, int) if labels.split is None else np.unique(labels.split)
        self._by_split: dict[int, Any] = {1: self.floats}
        if labels.split is not None:
            chosen = True if counted is None else counted
            self._by_split = {int(n): np.bincount(group, (labels.split == n) & chosen, groups) for n in splits}

    def exact(self, group: int) -> Fraction:
        """One group's count."""
        return sum((Fraction(int(counts[group]), split) for split, counts in self._by_split.items()), Fraction(0))


def _sum(votes: tuple[tuple[int, int], ...], weight: Callable[[int], Fraction]) -> Fraction:
    return sum((weight(source) / split for source, split in votes), Fraction(0))


def _weighted(labels: Labels, weights: Floats | None, source: Codes, exact: ExactScore | None) -> Scores:
    """Among the labels that each item was given, those whose votes weigh most. Vote v weighs `weights[source[v]]`."""
    values = labels.tally(None if weights is None else weights[source])
    contenders = np.where(labels.tally() > 0, values, -np.inf)
    best = contenders.max(1, keepdims=True, initial=-1e300)
    winners = contenders >= best - _CLOSE * (1 + np.abs(best))
    options, place = labels.slots
    doubtful = winners & (winners.sum(1, keepdims=True) > 1)
    if exact and len(rows := np.flatnonzero(doubtful.any(1))):
        votes = np.flatnonzero(doubtful[labels.item, place])
        order, starts = grouped(np.searchsorted(rows, labels.item[votes]), len(rows))
        votes = votes[order]
        splits = np.ones(len(votes), int) if labels.split is None else labels.split[votes]
        cast, bounds = list(zip(place[votes].tolist(), source[votes].tolist(), splits.tolist(), strict=True)), starts
        beaten = cache(lambda votes: _beaten(votes, exact))
        for row, start, end in zip(rows.tolist(), bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
            checkpoint()
            for loser in beaten(tuple(sorted(cast[start:end]))):
                winners[row, loser] = False
    return Scores(options, values, winners)


def _beaten(votes: tuple[tuple[int, int, int], ...], exact: ExactScore) -> list[int]:
    """The places whose votes fall short of the best."""
    places = {vote[0] for vote in votes}
    scores = {place: exact(tuple(vote[1:] for vote in votes if vote[0] == place)) for place in places}
    best = max(scores.values())
    return [place for place, score in scores.items() if score < best]
