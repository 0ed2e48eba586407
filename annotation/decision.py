"""What a rule decided on one question, and what that says of the items and the annotators."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from annotation.labels import MAX_CELLS, MISSING, Codes, Floats, Labels, paired
from annotation.reading import Gold
from annotation.rules.scores import Scores
from ja_solver.errors import within_limit


@contextmanager
def _uncollected() -> Iterator[None]:
    """Making a list for each item would set off the garbage collector again and again, to no end."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@dataclass(frozen=True, eq=False, repr=False)
class Decision:
    """Arrays are in the order of the items, annotators and categories of `source`."""

    source: Labels
    scores: Scores
    gold: Gold | None = None

    @cached_property
    def winners(self) -> list[list[Any]]:
        """Each item's winning labels."""
        names = np.empty(len(self.source.categories) + 1, object)
        names[:-1] = self.source.categories
        with _uncollected():
            lists: list[list[Any]] = names[self.sole][:, None].tolist()
        others = np.flatnonzero(self.sole == MISSING)
        won = self.scores.winners[others]
        flat, bounds = names[self.scores.options[others][won]].tolist(), [0, *won.sum(1).cumsum().tolist()]
        for item, (start, end) in zip(others.tolist(), pairwise(bounds), strict=True):
            lists[item] = flat[start:end]
        return lists

    @cached_property
    def sole(self) -> Codes:
        """The code of each item's only winner, or -1."""
        return self.scores.sole()

    @cached_property
    def _ties(self) -> Codes:
        counts: Codes = self.scores.winners.sum(1)
        return counts

    @property
    def tied(self) -> int:
        """The number of items with several winners."""
        return int(np.count_nonzero(self._ties > 1))

    @property
    def undecided(self) -> int:
        """The number of items with none."""
        return int(np.count_nonzero(self._ties == 0))

    @cached_property
    def margin(self) -> Floats:
        """By how much each winner's score leads the next. It is negative where a label was overruled."""
        values, winners = self.scores.values, self.scores.winners
        rivals = ~winners if self.scores.probabilistic else ~winners & (values != 0)
        second = np.where(rivals, values, -np.inf).max(1)
        lead = (values * winners).sum(1) - np.where(rivals.any(1), second, 0)
        return np.where((self._ties == 1) & (np.abs(lead) > 1e-9), lead, 0.0)

    @cached_property
    def confidence(self) -> Floats:
        """A model's probability of each item's winner, or the winner's share of the votes' weight."""
        shares: Floats = np.where(self.scores.winners, self._shares(self.scores), 0).max(1)
        return shares

    @cached_property
    def posteriors(self) -> Floats:
        """For each item and category a model's probability, or the share of the votes' weight."""
        return self._shares(self.scores.dense(len(self.source.categories)))

    @staticmethod
    def _shares(scores: Scores) -> Floats:
        if scores.probabilistic:
            return scores.values
        weights = np.maximum(scores.values, 0)
        weights = np.where(
            weights.any(1, keepdims=True), weights, scores.winners | ~scores.winners.any(1, keepdims=True)
        )
        shares: Floats = weights / weights.sum(1, keepdims=True)
        return shares

    @cached_property
    def _beliefs(self) -> Floats:
        """What the annotators are judged against, in the cells of the scores."""
        if self.scores.probabilistic:
            return self.scores.values
        return self.scores.winners / np.maximum(self._ties, 1)[:, None]

    @cached_property
    def prior(self) -> Floats:
        """The share of each category among the decided items."""
        cells = (self.scores.options != MISSING) & (self._ties > 0)[:, None]
        totals = np.bincount(self.scores.options[cells], self._beliefs[cells], len(self.source.categories))
        return totals / (totals.sum() or 1.0)

    @cached_property
    def confusion(self) -> Floats:
        """`confusion[a, t, k]` is how often annotator a says k of an item that is t.

        Each row has one further vote spread evenly, so that none is empty and no rate is zero.
        """
        labels, categories = self.source, len(self.source.categories)
        within_limit(len(labels.annotators) * categories**2, MAX_CELLS, "cells of confusion matrices")
        beliefs = Scores(self.scores.options, self._beliefs, self.scores.winners).dense(categories).values
        habit, habits = paired(labels.annotator, labels.label, categories), len(labels.annotators) * categories
        said = [labels.total(habit, habits, beliefs[:, true][labels.item]) for true in range(categories)]
        counts = np.array(said).reshape(categories, -1, categories).swapaxes(0, 1) + 1 / categories
        rates: Floats = counts / counts.sum(2, keepdims=True)
        return rates

    @cached_property
    def workload(self) -> Codes:
        """The number of items that each annotator labelled."""
        return self.source.total(self.source.annotator, len(self.source.annotators)).round().astype(np.int64)

    @cached_property
    def reliability(self) -> Floats:
        """The share of each annotator's labels that the result bears out."""
        labels = self.source
        place = labels.label if self.scores.options.shape[1] == len(labels.categories) else labels.slots[1]
        return labels.total(labels.annotator, len(labels.annotators), self._beliefs[labels.item, place]) / self.workload

    @cached_property
    def bias(self) -> tuple[Codes, Floats]:
        """The category that each annotator most overuses, and by what share of their labels."""
        labels = self.source
        annotator, category, habit = labels.habits
        excess = labels.total(habit, len(category))
        from scipy.sparse import csr_array

        cells = np.nonzero(self._beliefs)
        shape = len(labels.items), len(labels.categories)
        beliefs = csr_array((self._beliefs[cells], (cells[0], self.scores.options[cells])), shape)
        saw = csr_array((np.array(labels.weight), (labels.annotator, labels.item)), (len(self.workload), shape[0]))
        excess = (excess - (saw @ beliefs)[annotator, category]) / self.workload[annotator] if len(labels) else excess
        worst = np.lexsort((-excess.round(12), annotator))[np.searchsorted(annotator, np.arange(len(self.workload)))]
        return category[worst], np.maximum(excess[worst], 0)

    @cached_property
    def review_order(self) -> Codes:
        """The items, those most in need of another look first: undecided, overruled, tied, then by margin."""
        late = np.zeros(len(self.sole)) if self.scores.steps is None else -self.scores.steps
        return np.lexsort((late, self.margin.round(12), self._ties > 0))

    @property
    def scored(self) -> int:
        """The number of items with a gold label."""
        return 0 if self.gold is None else int(np.count_nonzero(self.gold.label != MISSING))

    @property
    def correct(self) -> int:
        """The number of items whose only winner is their gold label."""
        return (
            0 if self.gold is None else int(np.count_nonzero((self.sole == self.gold.label) & (self.sole != MISSING)))
        )
