"""Votes as a weighted graph over numbered items, which is all that the numerical code sees of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

# In single or double precision.
Floats = NDArray[Any]
Indices = NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class Arcs:
    """An arc from each winner to its loser. A tie is two arcs of half the weight."""

    size: int
    winner: Indices
    loser: Indices
    weight: Floats

    def __len__(self) -> int:
        return len(self.weight)

    def gaps(self, scores: Floats) -> Floats:
        """Each winner's score less its loser's."""
        gaps = scores.take(self.winner)
        gaps -= scores.take(self.loser)
        return gaps

    def matrix(self, values: Floats | None = None) -> Any:
        """The sparse table of the weights, or of other values, summed by winner and loser."""
        values = self.weight if values is None else values
        return sparse.csr_array((values, (self.winner, self.loser)), (self.size, self.size))

    @cached_property
    def groups(self) -> Indices:
        """A number for each item, the same for those that a chain of comparisons links."""
        from scipy.sparse.csgraph import connected_components

        labels: Indices = connected_components(self.matrix(), directed=False)[1]
        return labels

    def take(self, rows: Indices) -> "Arcs":
        return Arcs(self.size, self.winner[rows], self.loser[rows], self.weight[rows])

    def among(self, items: Indices) -> "Arcs":
        """The arcs between these items, which are numbered anew."""
        return self.renumbered(places(items, self.size), len(items))

    def renumbered(self, number: Indices, size: int) -> "Arcs":
        """The arcs under the items' new numbers. An item whose number is -1 drops out."""
        winner, loser = number[self.winner], number[self.loser]
        kept = (winner >= 0) & (loser >= 0)
        return Arcs(size, winner[kept], loser[kept], self.weight[kept])

    def joined(self, other: "Arcs", number: Indices) -> "Arcs":
        """With the arcs of another graph, whose items have these numbers here."""
        other = other.renumbered(number, self.size)
        winner, loser = np.append(self.winner, other.winner), np.append(self.loser, other.loser)
        return Arcs(self.size, winner, loser, np.append(self.weight, other.weight))

    def merged(self) -> "Arcs":
        """The same graph, with repeated arcs added up if there are enough of them to repay the work."""
        if 2 * self.size**2 > len(self):
            return self
        totals = np.bincount(self.winner * self.size + self.loser, self.weight)
        cells = np.flatnonzero(totals)
        winner = cells // self.size
        return Arcs(self.size, winner, cells - winner * self.size, totals[cells])


def places(chosen: Indices, size: int) -> Indices:
    """For each number below `size`, where it stands in `chosen`, or -1."""
    place = np.full(size, -1)
    place[chosen] = np.arange(len(chosen))
    return place
