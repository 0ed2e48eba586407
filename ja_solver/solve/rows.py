"""Many linear rows in flat arrays."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ja_solver.logic import Row

# A value for every variable; variable v is at index v - 1.
Point = NDArray[np.bool_]
# A value for some variables: 1 true, -1 false, 0 open.
Signs = NDArray[np.int8]
Indices = NDArray[np.integer[Any]]
Longs = NDArray[np.int64]
Floats = NDArray[np.float64]


def to_signs(point: Point) -> Signs:
    """The same values, as signs."""
    return point.view(np.int8) * np.int8(2) - np.int8(1)


def to_literals(signs: Signs) -> list[int]:
    """The literals that the signs make true."""
    known = np.flatnonzero(signs)
    literals: list[int] = ((known + 1) * signs[known]).tolist()
    return literals


def offsets(lengths: Indices) -> Longs:
    """Where each run of these lengths starts, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def by_label(labels: Indices, count: int) -> tuple[Longs, Longs]:
    """Positions sorted by their label, and where each of `count` labels starts among them."""
    return labels.argsort(kind="stable"), offsets(np.bincount(labels, minlength=count))


class Rows(NamedTuple):
    """Row i has the literals and weights from `starts[i]` to `starts[i + 1]`, each variable at most once."""

    starts: Longs
    literals: NDArray[np.int32]
    weights: Longs
    degrees: Longs

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Rows":
        """From rows in the normal form of `linear_row`."""
        return cls(
            offsets(np.array([len(row.literals) for row in rows], np.int64)),
            np.fromiter(chain.from_iterable(row.literals for row in rows), np.int32),
            np.fromiter(chain.from_iterable(row.weights for row in rows), np.int64),
            np.array([row.degree for row in rows], np.int64),
        )

    @classmethod
    def of_clauses(cls, clauses: Sequence[Sequence[int]] | Indices) -> "Rows":
        """From clauses that name no variable twice, or a 2-D array of them."""
        if isinstance(clauses, np.ndarray):
            starts = np.arange(len(clauses) + 1) * clauses.shape[1]
            literals = clauses.astype(np.int32).ravel()
        else:
            starts = offsets(np.fromiter(map(len, clauses), np.int64))
            literals = np.fromiter(chain.from_iterable(clauses), np.int32)
        return cls(starts, literals, np.ones(len(literals), np.int64), np.ones(len(clauses), np.int64))

    @classmethod
    def of_units(cls, literals: Sequence[int] | Indices) -> "Rows":
        """Rows that make each literal true."""
        return cls.of_clauses(np.asarray(literals, np.int32).reshape(-1, 1))

    @classmethod
    def join(cls, parts: Iterable["Rows"]) -> "Rows":
        """The rows of all the parts, in order."""
        filled = [part for part in parts if part.size]
        if len(filled) < 2:
            return filled[0] if filled else NO_ROWS
        return cls(
            offsets(np.concatenate([part.lengths for part in filled])),
            np.concatenate([part.literals for part in filled]),
            np.concatenate([part.weights for part in filled]),
            np.concatenate([part.degrees for part in filled]),
        )

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.degrees)

    @property
    def lengths(self) -> Longs:
        """The number of literals in each row."""
        return self.starts[1:] - self.starts[:-1]

    def columns(self) -> NDArray[np.int32]:
        """For each entry, the index of its variable."""
        return np.abs(self.literals) - np.int32(1)

    def used(self) -> NDArray[np.int32]:
        """The indices of the variables that occur, rising."""
        columns = np.sort(self.columns())
        return columns[np.diff(columns, prepend=-1) > 0]

    def take(self, chosen: Indices | Point) -> "Rows":
        """The rows with these numbers, or under this mask."""
        lengths = self.lengths[chosen]
        starts = offsets(lengths)
        entries = np.repeat(self.starts[:-1][chosen] - starts[:-1], lengths) + np.arange(starts[-1])
        return Rows(starts, self.literals[entries], self.weights[entries], self.degrees[chosen])

    def renamed(self, literal_of: Indices) -> "Rows":
        """The rows with variable v replaced by the literal `literal_of[v - 1]`."""
        return self._replace(literals=(literal_of[self.columns()] * np.sign(self.literals)).astype(np.int32))

    def unless(self, literals: Indices) -> "Rows":
        """Each row, excused where its own literal is true. The literals' variables must be new to the rows."""
        ends = self.starts[1:]
        return Rows(
            self.starts + np.arange(self.size + 1),
            np.insert(self.literals, ends, literals),
            np.insert(self.weights, ends, self.degrees),
            self.degrees,
        )

    def totals(self, values: NDArray[Any]) -> Longs:
        """For each row, the sum of a value given for each entry. Wrapping on the way cancels out."""
        running = offsets(values)
        return running[self.starts[1:]] - running[self.starts[:-1]]

    def slacks(self, point: Point) -> Longs:
        """By how much each row holds; negative where it is broken."""
        return self.totals(self.weights * (point[self.columns()] == (self.literals > 0))) - self.degrees

    def hold(self, point: Point) -> bool:
        """Whether the point meets every row."""
        return not self.size or bool((self.slacks(point) >= 0).all())

    def clause_mask(self) -> Point:
        """Which rows any one of their literals satisfies."""
        mask: Point = self.totals(self.weights < np.repeat(self.degrees, self.lengths)) == 0
        return mask & (self.degrees > 0)

    def literal_lists(self) -> list[list[int]]:
        """The literals of each row."""
        literals = self.literals.tolist()
        return [literals[start:end] for start, end in pairwise(self.starts.tolist())]

    def each(self) -> Iterator[Row]:
        """The rows one by one."""
        literals, weights = self.literals.tolist(), self.weights.tolist()
        for (start, end), degree in zip(pairwise(self.starts.tolist()), self.degrees.tolist(), strict=True):
            yield Row(literals[start:end], weights[start:end], degree)


NO_ROWS = Rows.of([])
