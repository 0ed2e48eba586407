"""Pairwise votes, with their items' names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from prefs.inference.arcs import Arcs, Floats, Indices


@dataclass(frozen=True, eq=False)
class Pairs:
    """Votes on pairs of numbered items. `share` is the left item's: 1, 0, a half for a tie, or NaN for no label."""

    items: Sequence[str]
    left: Indices
    right: Indices
    share: Floats
    weight: Floats
    annotator: pl.Series | None = None
    group: pl.Series | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.left)

    def take(self, rows: Indices) -> "Pairs":
        """These votes, among the same items."""
        annotator, group = (None if cells is None else cells.gather(rows) for cells in (self.annotator, self.group))
        votes = self.left[rows], self.right[rows], self.share[rows], self.weight[rows]
        return Pairs(self.items, *votes, annotator, group, self.notes)

    def decided(self) -> "Pairs":
        """Without the ties."""
        return self.take(np.flatnonzero(self.share != 0.5))

    def trimmed(self) -> "Pairs":
        """Without the items that no vote mentions."""
        used, ends = np.unique(np.concatenate([self.left, self.right]), return_inverse=True)
        return replace(self, items=[self.items[item] for item in used], left=ends[: len(self)], right=ends[len(self) :])

    def renumbered(self, items: Sequence[str]) -> "Pairs":
        """The same votes among these items, which must include the present ones."""
        position = {item: at for at, item in enumerate(items)}
        number = np.array([position[item] for item in self.items], np.intp)
        return replace(self, items=items, left=number[self.left], right=number[self.right])

    def grouped(self) -> dict[str, Indices]:
        """The rows of each group, in order of appearance. Without groups, all rows are under ''."""
        if self.group is None:
            return {"": np.arange(len(self))}
        rows = self.group.to_frame("group").with_row_index().group_by("group", maintain_order=True).agg("index")
        return {name: part.to_numpy() for name, part in zip(rows["group"], rows["index"], strict=True)}

    def split(self) -> dict[str, "Pairs"]:
        """Each group as votes of its own."""
        return {name: replace(self.take(rows).trimmed(), notes=()) for name, rows in self.grouped().items()}

    def keys(self) -> Indices:
        """A number for each vote's pair, whichever way round it was shown."""
        return pair_keys(self.left, self.right, len(self.items))

    def arcs(self) -> Arcs:
        if (self.share == 1).all():
            return Arcs(len(self.items), self.left, self.right, self.weight).merged()
        won, lost = self.share > 0, self.share < 1
        return Arcs(
            len(self.items),
            np.concatenate([self.left[won], self.right[lost]]),
            np.concatenate([self.right[won], self.left[lost]]),
            np.concatenate([(self.weight * self.share)[won], (self.weight * (1 - self.share))[lost]]),
        ).merged()


def pair_keys(left: Indices, right: Indices, size: int) -> Indices:
    """The smaller number of each pair times `size`, plus the larger."""
    return np.asarray(np.minimum(left, right).astype(np.int64) * size + np.maximum(left, right))
