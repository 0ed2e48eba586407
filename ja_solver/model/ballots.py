"""Ballots in the agenda's own code: signs, ranks or group labels, a row for each voter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ja_solver.exact import Integers
from ja_solver.solve import Constraints, Point, Signs, extendable
from ja_solver.solve.rows import Indices

MAX_CELLS = 1_000_000_000
# The label of an element on whose pairs the voter abstains.
ABSENT = -1
# Voters are tallied in batches of about this many judgments, which stay in the processor's cache.
_BATCH = 1 << 19
# Pairs are tallied for this many first elements at a time, which skips most of the square below its diagonal.
_BAND = 128
# Below this total weight, sums over all issues and products with a quota fit in int64.
_MODEST_TOTAL = 1 << 36


@dataclass(frozen=True, eq=False)
class Tally:
    """For each issue the weight that accepts it and the weight that rejects it, in multiples of `unit`."""

    accept: Any
    reject: Any
    total: Any
    unit: Fraction = Fraction(1)

    @property
    def majority(self) -> Signs:
        """The side that has more weight on each issue, or 0 on a tie."""
        signs: Signs = (self.accept > self.reject).view(np.int8) - (self.reject > self.accept).view(np.int8)
        return signs


@dataclass(frozen=True, eq=False)
class Ballots(ABC):
    """A matrix with a row for each voter."""

    matrix: NDArray[Any]

    def __len__(self) -> int:
        return len(self.matrix)

    def take(self, voters: Indices | Point | slice) -> Self:
        """Some of the ballots."""
        return replace(self, matrix=self.matrix[voters])

    def distinct(self, weights: Integers) -> tuple[Self, Integers]:
        """Each ballot that has weight, once, and its total weight."""
        rows, weights = np.ascontiguousarray(self.matrix[weights > 0]), weights[weights > 0]
        keys = rows.view(f"V{rows.strides[0]}").ravel() if rows.size else np.zeros(len(rows))
        _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
        totals = np.zeros(len(firsts), weights.dtype)
        np.add.at(totals, kinds, weights)
        return replace(self, matrix=rows[firsts]), totals

    def each(self) -> Iterator[Signs]:
        """The judgments of one voter after another."""
        return (self.take(slice(voter, voter + 1)).signs()[0] for voter in range(len(self)))

    @abstractmethod
    def signs(self) -> Signs:
        """Every voter's judgment on every issue."""

    @abstractmethod
    def support(self, weights: Integers) -> tuple[Integers, Integers]:
        """The weight for each issue, and the weight against it."""

    def obey(self, constraints: Constraints) -> Point:
        """Which ballots can be completed within the constraints."""
        return extendable(constraints, self.signs())

    def _weigh(self, weights: Integers, marks: Callable[[NDArray[Any]], Point]) -> Integers:
        """The weighted sum over voters of the boolean array that `marks` gives each row."""
        total = int(weights.sum())
        if total >= 2**62:
            high, low = (self._weigh(part, marks).astype(object) for part in (weights >> 31, weights & 2**31 - 1))
            return np.asarray(high * 2**31 + low)
        weights = weights.astype(np.min_scalar_type(total))
        sums = np.zeros(marks(self.matrix[:0]).shape[1:], weights.dtype)
        batch, unweighted = max(1, _BATCH // max(1, sums.size)), (weights == 1).all()
        for start in range(0, len(self), batch):
            marked = marks(self.matrix[start : start + batch]).view(np.uint8)
            if not unweighted:
                sums += np.einsum("v,v...->...", weights[start : start + batch], marked)
            else:
                sums += marked[0] if batch == 1 else marked.sum(0, sums.dtype)
        return sums

    def tally(self, weights: Integers, unit: Fraction) -> Tally:
        """The ballots counted."""
        total = int(weights.sum())
        accept, reject = (side.astype(np.int64 if total < _MODEST_TOTAL else object) for side in self.support(weights))
        return Tally(accept, reject, total, unit)


class Judgments(Ballots):
    """A column for each issue: 1 accepts it, -1 rejects it, 0 abstains."""

    def signs(self) -> Signs:
        return self.matrix

    def support(self, weights: Integers) -> tuple[Integers, Integers]:
        return self._weigh(weights, lambda rows: rows > 0), self._weigh(weights, lambda rows: rows < 0)


class Labels(Ballots):
    """A column for each element of a ranking or partition agenda, as int16."""

    def obey(self, constraints: Constraints) -> Point:
        if not constraints.rows.size:
            return np.ones(len(self), bool)
        elements = constraints.elements_in_rows()
        return extendable(constraints.among(elements)[0], replace(self, matrix=self.matrix[:, elements]).signs())

    def _weigh_pairs(self, weights: Integers, test: Callable[[NDArray[Any], NDArray[Any]], Point]) -> Integers:
        """For each pair, the weight of the voters whose two labels pass the test."""
        positions = np.arange(self.matrix.shape[1], dtype=np.int16)

        def band(top: int) -> Integers:
            square = self._weigh(weights, lambda rows: test(rows[:, top : top + _BAND, None], rows[:, None, top:]))
            return np.asarray(square[positions[top : top + _BAND, None] < positions[top:]])

        return np.concatenate([band(top) for top in range(0, len(positions), _BAND)])

    def _pairs(self) -> tuple[NDArray[Any], NDArray[Any], Point]:
        """For each voter and pair, its two labels and whether both are given."""
        first, second = (self.matrix[:, side] for side in np.triu_indices(self.matrix.shape[1], 1))
        return first, second, (first != ABSENT) & (second != ABSENT)

    @abstractmethod
    def reversal_distances(self) -> Integers:
        """For each voter and pair, the fewest of their judgments that change if that one does."""


class Ranks(Labels):
    """Lower is better, equal ranks tie, and none is skipped."""

    def signs(self) -> Signs:
        first, second, judged = self._pairs()
        signs: Signs = np.sign(second - first).astype(np.int8) * judged
        return signs

    def support(self, weights: Integers) -> tuple[Integers, Integers]:
        # Unsigned, `ABSENT` is above nothing; signed, it is below nothing.
        accept = self._weigh_pairs(weights, lambda first, second: (first & 0x7FFF) < second)
        if (self.matrix.max(1) == self.matrix.shape[1] - 1).all():
            # With no tie and no gap, whoever does not accept a pair rejects it.
            return accept, int(weights.sum()) - accept
        return accept, self._weigh_pairs(weights, lambda first, second: first > (second & 0x7FFF))

    def reversal_distances(self) -> Integers:
        sizes = _sizes(self.matrix)
        through = np.take_along_axis(sizes.cumsum(1), self.matrix, 1)
        before = through - np.take_along_axis(sizes, self.matrix, 1)
        a, b = np.triu_indices(self.matrix.shape[1], 1)
        between: Integers = np.maximum(before[:, a] - through[:, b], before[:, b] - through[:, a])
        return between + 1


class Groups(Labels):
    """Equal labels are one group, and each is less than the number of elements."""

    def signs(self) -> Signs:
        first, second, judged = self._pairs()
        signs: Signs = np.where(first == second, np.int8(1), np.int8(-1)) * judged
        return signs

    def support(self, weights: Integers) -> tuple[Integers, Integers]:
        same = self._weigh_pairs(weights, lambda first, second: (first & 0x7FFF) == second)
        both = self._weigh_pairs(weights, lambda first, second: (first != ABSENT) & (second != ABSENT))
        return same, both - same

    def reversal_distances(self) -> Integers:
        first, second, _ = self._pairs()
        own, other = (np.take_along_axis(_sizes(self.matrix), side, 1) for side in (first, second))
        return np.asarray(own - 1 + other * (first != second))


def dense_ranks(values: NDArray[np.float64]) -> NDArray[np.int16]:
    """Each row's values replaced by 0, 1, 2, ... in their order, and NaN by `ABSENT`."""
    order = values.argsort(1)
    ordered = np.take_along_axis(values, order, 1)
    ranks = np.empty(values.shape, np.int16)
    np.put_along_axis(ranks, order, (np.diff(ordered, axis=1, prepend=ordered[:, :1]) != 0).cumsum(1), 1)
    return np.where(np.isnan(values), np.int16(ABSENT), ranks)


def _sizes(labels: NDArray[Any]) -> Integers:
    """For each voter and label, how many elements have it; `ABSENT` is counted last."""
    sizes = np.zeros((len(labels), labels.shape[1] + 1), np.int64)
    np.add.at(sizes, (np.arange(len(labels))[:, None], labels), 1)
    return sizes
