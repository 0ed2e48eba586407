"""Crowd labels as integers, with their names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ja_solver.errors import within_limit

Codes = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

MISSING = -1
MAX_CELLS = 100_000_000
# With more categories than this, a vote keeps only those that each item was given.
_DENSE_CATEGORIES = 16


@dataclass(frozen=True, eq=False, repr=False)
class Labels:
    """The votes on one question: `annotators[annotator[v]]` gave `items[item[v]]` the label `categories[label[v]]`.

    Votes are in the order of the source, without blanks and repeats. Items and annotators are in order of first
    appearance, and categories are sorted. An item may have no vote; every annotator has one.
    """

    item: Codes
    annotator: Codes
    label: Codes
    items: Sequence[Any]
    annotators: Sequence[Any]
    categories: Sequence[Any]
    # For each vote, how many different labels its annotator gave its item. None where that is always one.
    split: Codes | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.item)

    def __repr__(self) -> str:
        sizes = len(self), len(self.items), len(self.annotators), len(self.categories)
        return "Labels({:,} labels, {:,} items, {:,} annotators, {:,} categories)".format(*sizes)

    @cached_property
    def weight(self) -> Floats:
        """The part of its annotator's say on its item that each vote is."""
        return np.broadcast_to(1.0, len(self)) if self.split is None else 1 / self.split

    def total(self, group: Codes, groups: int, values: NDArray[Any] | None = None) -> Floats:
        """For each group of votes, the sum of their weights times `values`."""
        if self.split is not None:
            values = self.weight if values is None else values / self.split
        return sums(group, values, groups)

    @cached_property
    def labelled(self) -> Mask:
        """Which items have a vote."""
        return np.bincount(self.item, minlength=len(self.items)) > 0

    @cached_property
    def slots(self) -> tuple[Codes, Codes]:
        """For each item a row of categories, in rising order and padded with -1, and each vote's place in its row."""
        items, categories = len(self.items), len(self.categories)
        if categories <= _DENSE_CATEGORIES:
            return every_category(items, categories), self.label
        given, cell = distinct(paired(self.item, self.label, categories), items * categories)
        rows = given // categories
        places = np.arange(len(given)) - np.searchsorted(rows, rows)
        within_limit(items * (width := int(places.max(initial=0)) + 1), MAX_CELLS, "items times labels of one item")
        options = np.full((items, width), MISSING, np.int32, order="F")
        options[rows, places] = given % categories
        return options, places[cell]

    def tally(self, values: NDArray[Any] | None = None) -> Floats:
        """The votes, each counted `values` times, for every place in the rows of `slots`."""
        options, place = self.slots
        # A column for each place in memory makes sums and maxima over short rows fast.
        return self.total(paired(place, self.item, len(options)), options.size, values).reshape(options.shape[::-1]).T

    @cached_property
    def habits(self) -> tuple[Codes, Codes, Codes]:
        """The annotator and the category of each such pair that occurs, sorted, and each vote's pair."""
        categories = len(self.categories)
        pairs, habit = distinct(paired(self.annotator, self.label, categories), len(self.annotators) * categories)
        return pairs // categories, pairs % categories, habit

    def take(self, votes: Mask) -> "Labels":
        """Some of the votes, on the same items and categories."""
        present, annotator = distinct(self.annotator[votes], len(self.annotators))
        return replace(
            self,
            item=self.item[votes],
            annotator=annotator,
            label=self.label[votes],
            annotators=[self.annotators[code] for code in present.tolist()],
            split=None if self.split is None or (self.split[votes] == 1).all() else self.split[votes],
        )


def every_category(items: int, categories: int) -> Codes:
    """Rows of slots that each hold all the categories."""
    within_limit(items * categories, MAX_CELLS, "items times categories")
    return np.broadcast_to(np.arange(max(categories, 1), dtype=np.int32), (items, max(categories, 1)))


def sums(group: Codes, values: NDArray[Any] | None, groups: int) -> Floats:
    """The sum of the values in each group, or its size."""
    return np.bincount(group, values, groups).astype(np.float64, copy=False)


def paired(major: Codes, minor: Codes, minors: int) -> Codes:
    """One number for each pair of codes, which sorts as the pairs do."""
    keys = major.astype(np.int64)
    keys *= minors
    keys += minor
    return keys


def distinct(keys: Codes, bound: int) -> tuple[Codes, Codes]:
    """The sorted distinct keys, all below `bound`, and the position of each key among them."""
    if bound > 4 * len(keys) + 1000:
        values, positions = np.unique(keys, return_inverse=True)
        return values, positions.astype(np.int32)
    occurs = np.zeros(bound, bool)
    occurs[keys] = True
    return np.flatnonzero(occurs), (np.cumsum(occurs, dtype=np.int32) - 1)[keys]


def counted(keys: Codes, bound: int, weight: Floats | None = None) -> tuple[Codes, NDArray[Any]]:
    """The sorted distinct keys, all below `bound`, and the number or the positive weight of each."""
    if bound <= 4 * len(keys):
        counts = np.bincount(keys, weight)
        filled = np.flatnonzero(counts > 0)
        return filled, counts[filled]
    values, positions = distinct(keys, bound)
    return values, np.bincount(positions, weight)


def grouped(group: Codes, groups: int) -> tuple[Codes, Codes]:
    """Positions sorted by their group, and where each group starts among them."""
    starts = np.zeros(groups + 1, np.int64)
    np.cumsum(np.bincount(group, minlength=groups), out=starts[1:])
    # Sorting keys with the position in their low bits is several times as fast as a stable argsort.
    keys = paired(group, np.arange(len(group), dtype=np.int32), 1 << 32)
    keys.sort()
    return keys.astype(np.int32), starts


def number(name: Any) -> float | None:
    """The finite number that a name spells, if any. A decimal comma counts."""
    if isinstance(name, str) and name[:1].isalpha():
        return None
    try:
        value = float(name.replace(",", ".").replace("_", " ") if isinstance(name, str) else name)
    except (TypeError, ValueError, OverflowError):
        return None
    return value if abs(value) < np.inf else None


def sorted_order(names: Sequence[Any]) -> Codes:
    """The positions of the names in sorted order: numbers by value, and then text."""
    values = np.array([np.inf if (value := number(name)) is None else value for name in names])
    by_text = np.array(sorted(range(len(names)), key=list(map(str, names)).__getitem__), np.int32)
    return by_text[np.argsort(values[by_text], kind="stable")]


def inverse(order: Codes) -> Codes:
    """The place that each position has in `order`."""
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return places
