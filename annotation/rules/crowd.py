"""What the statistical models share: the votes as a sparse matrix, and the loop that fits a model to them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.labels import MAX_CELLS, MISSING, Codes, Floats, Labels
from ja_solver.errors import within_limit
from ja_solver.solve import Stopped, checkpoint, progress
from ja_solver.solve.control import Reason

MOST_ROUNDS = 100


class Crowd:
    """The items that have votes, against the habits: the pairs of an annotator and a label that they use.

    Beliefs have a row for each category and a column for each such item. Tables have a row for each habit.
    """

    def __init__(self, labels: Labels, known: Codes | None = None) -> None:
        from scipy.sparse import csr_array

        self.categories, self.annotators = len(labels.categories), len(labels.annotators)
        self.annotator, self.label, habit = labels.habits
        for count, what in ((len(labels.items), "items"), (len(self.label), "pairs of an annotator and a label")):
            within_limit(count * self.categories, MAX_CELLS, f"{what} times categories")
        self._labelled = labels.labelled
        self.items = int(np.count_nonzero(self._labelled))
        item = labels.item if self._labelled.all() else (np.cumsum(self._labelled, dtype=np.int32) - 1)[labels.item]
        self.votes = csr_array((np.ascontiguousarray(labels.weight), (item, habit)), (self.items, len(self.label)))
        self._transposed = self.votes.T
        self.uses = labels.total(habit, len(self.label))
        # Where a table has the category that its row's habit names.
        self.diagonal = np.arange(len(self.label)), self.label
        self._first_habits = np.searchsorted(self.annotator, np.arange(self.annotators))
        known = np.full(self.items, MISSING) if known is None else known[self._labelled]
        self.known_items = np.flatnonzero(known != MISSING)
        self.known = known[self.known_items]
        self.stopped: Reason | None = None

    @cached_property
    def counts(self) -> Floats:
        """The votes for each category and item."""
        return self.by_item(self.on_diagonal(1.0))

    def shares(self) -> Floats:
        """The beliefs that every model starts from."""
        return self.clamped(self.counts / self.counts.sum(0))

    def on_diagonal(self, values: Floats | float) -> Floats:
        """A table that has a value only where a habit's label is the true category."""
        table = np.zeros((len(self.label), self.categories))
        table[self.diagonal] = values
        return table

    def by_item(self, table: Floats) -> Floats:
        """For each item, the sum of the rows of its votes."""
        return np.ascontiguousarray((self.votes @ table).T)

    def by_habit(self, beliefs: Floats) -> Floats:
        """For each habit, the sum of the columns of its items."""
        table: Floats = self._transposed @ beliefs.T
        return table

    def of_annotator(self, table: NDArray[Any]) -> NDArray[Any]:
        """For each habit, the sum over all the habits of its annotator."""
        totals: NDArray[Any] = np.add.reduceat(table, self._first_habits)[self.annotator]
        return totals

    def clamped(self, beliefs: Floats) -> Floats:
        """The beliefs, made certain of the known labels in place."""
        if len(self.known):
            beliefs[:, self.known_items] = self.known == np.arange(self.categories)[:, None]
        return beliefs

    def settle(self, name: str, update: Callable[[Floats], Floats], tolerance: float) -> Floats:
        """Update the beliefs until the mean item's belief moves by less than `tolerance`, or the run is stopped."""
        beliefs = self.shares()
        for done in range(1, MOST_ROUNDS + 1):
            try:
                checkpoint()
            except Stopped as stop:
                self.stopped = stop.reason
                break
            before, beliefs = beliefs, self.clamped(update(beliefs))
            before -= beliefs
            if (moved := np.abs(before, out=before).sum() / self.items) < tolerance:
                break
            progress(f"{name}: round {done}, beliefs moved by {moved:.2g}")
        return beliefs

    def posteriors(self, beliefs: Floats) -> Floats:
        """A row for every item; one without votes has the mean belief."""
        if self._labelled.all():
            return beliefs.T
        full = np.repeat(beliefs.mean(1, keepdims=True), len(self._labelled), axis=1)
        full[:, self._labelled] = beliefs
        return full.T


def softmax(logs: NDArray[Any]) -> NDArray[Any]:
    """Columns of log-probabilities to probabilities, in place."""
    logs -= logs.max(0)
    np.exp(logs, out=logs)
    logs /= logs.sum(0)
    return logs
