"""Krippendorff's distances between categories, summed over pairs of votes without listing the pairs."""

from typing import NamedTuple

import numpy as np

from annotation.labels import Codes, Floats, counted, paired, sums
from ja_solver.solve import checkpoint


class Cells(NamedTuple):
    """The votes for each category in each group, sorted by group. Only filled cells are kept."""

    group: Codes
    category: Codes
    votes: Floats
    # The votes in each group.
    sizes: Floats

    @classmethod
    def of(cls, group: Codes, category: Codes, weight: Floats | None, groups: int, categories: int) -> "Cells":
        """From single votes."""
        filled, counts = counted(paired(group, category, categories), groups * categories, weight)
        rows, votes = filled // max(categories, 1), counts.astype(np.float64)
        return cls(rows, filled - rows * categories, votes, sums(rows, votes, groups))

    def by_group(self, values: Floats) -> Floats:
        """For each group, the sum over its votes of a value given for each cell."""
        return sums(self.group, self.votes * values, len(self.sizes))


def distances_within(cells: Cells, level: str, values: Floats) -> Floats:
    """For each cell, the summed distance from one of its votes to every vote of its group.

    `values` places the categories on the scale; for the ordinal level they are the mid-ranks.
    """
    sizes = cells.sizes[cells.group]
    if level == "nominal":
        return sizes - cells.votes
    at = values[cells.category]
    if level != "ratio":
        squares = (at - cells.by_group(at)[cells.group] / sizes) ** 2
        return sizes * squares + cells.by_group(squares)[cells.group]
    totals, near = np.zeros(len(at)), np.arange(len(at))
    # The ratio distance has no closed form: pair each cell with the next in its group, the next but one, and so on.
    ends, step = np.searchsorted(cells.group, cells.group, side="right"), 1
    while len(near := near[near + step < ends[near]]):
        checkpoint()
        far = near + step
        apart = ((at[near] - at[far]) / np.maximum(at[near] + at[far], np.finfo(float).tiny)) ** 2
        totals[near] += apart * cells.votes[far]
        totals[far] += apart * cells.votes[near]
        step += 1
    return totals


def mid_ranks(values: Floats, totals: Floats) -> Floats:
    """For each category, the number of votes below its value and half of those at it."""
    place = np.unique(values, return_inverse=True)[1]
    counts = np.bincount(place, totals)
    ranks: Floats = (counts.cumsum() - counts / 2)[place]
    return ranks
