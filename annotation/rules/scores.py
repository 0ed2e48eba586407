"""What every rule gives: a score for each item's categories, and the winners among them."""

from dataclasses import dataclass, replace

import numpy as np

from annotation.labels import MISSING, Codes, Floats, Labels, Mask, every_category
from ja_solver.solve.control import Reason

# Probabilities this close are equal but for rounding.
TIED = 1e-9


@dataclass(frozen=True, eq=False)
class Scores:
    """Each array has a row for each item. `options` says which category each cell is about, -1 for none."""

    options: Codes
    # Summed weights of votes, or a model's probabilities.
    values: Floats
    winners: Mask
    probabilistic: bool = False
    # For greedy consensus, the step at which each item was locked in.
    steps: Codes | None = None
    notes: tuple[str, ...] = ()
    stopped: Reason | None = None

    @classmethod
    def of_probabilities(cls, labels: Labels, posteriors: Floats) -> "Scores":
        """The most probable categories of each item that has a vote."""
        winners = (posteriors >= posteriors.max(1, keepdims=True) - TIED) & labels.labelled[:, None]
        return cls(every_category(*posteriors.shape), posteriors, winners, True)

    def dense(self, categories: int) -> "Scores":
        """The same scores with a cell for every category."""
        if self.options.shape[1] == categories and (self.options == np.arange(categories)).all():
            return self
        options = every_category(len(self.options), categories)
        rows, places = np.nonzero(self.options != MISSING)
        values, winners = np.zeros(options.shape, order="F"), np.zeros(options.shape, bool, order="F")
        cells = rows, self.options[rows, places]
        values[cells], winners[cells] = self.values[rows, places], self.winners[rows, places]
        return replace(self, options=options, values=values, winners=winners)

    def sole(self) -> Codes:
        """Each item's only winner, or -1 where it is tied or undecided."""
        return np.where(self.winners.sum(1) == 1, (self.options * self.winners).sum(1), MISSING)

    def knowing(self, known: Codes, categories: int) -> "Scores":
        """With each known category as its item's only winner."""
        dense, rows = self.dense(categories), np.flatnonzero(known != MISSING)
        winners = dense.winners.copy(order="F")
        winners[rows] = known[rows, None] == dense.options[rows]
        return replace(dense, winners=winners)

    def tie_broken(self, policy: str) -> "Scores":
        """With only the first or the last of each item's winners."""
        ordered = self.winners if policy == "first" else self.winners[:, ::-1]
        kept = ordered & (ordered.cumsum(1) == 1)
        return replace(self, winners=kept if policy == "first" else kept[:, ::-1])
