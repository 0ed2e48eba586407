"""What rankings and partitions share: a variable for each pair of elements, and clauses on every triple."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ja_solver.errors import within_limit
from ja_solver.solve.control import checkpoint
from ja_solver.solve.rows import Floats, Indices, Longs, Point, Rows, Signs

MAX_WRITTEN_CLAUSES = 30_000_000
# More witnesses of one broken point seldom shorten a search.
MOST_WITNESSES = 30
# A large matrix is mirrored this many rows at a time, which the cache can hold.
_BAND = 256
# From values, a point of the family and the variables whose values may differ from it, to clauses that they break.
Separator = Callable[[Floats, Point, Indices], Rows]


@lru_cache(maxsize=8)
def _upper_triangle(elements: int) -> Point:
    positions = np.arange(elements, dtype=np.int16)
    return positions[:, None] < positions


@dataclass(frozen=True)
class Family(ABC):
    """A relation on `elements` things. Pairs a < b are the variables 1, 2, ... in lexicographic order."""

    elements: int
    # The value of the pair (b, a) relative to that of (a, b).
    mirror: ClassVar[int]
    # The signs that the pairs ab, bc and ac have in each clause on a triple a < b < c.
    patterns: ClassVar[tuple[tuple[int, int, int], ...]]

    @property
    def variables(self) -> int:
        """The number of pairs."""
        return math.comb(self.elements, 2)

    @property
    def clauses(self) -> int:
        """The number of clauses that the family stands for."""
        return math.comb(self.elements, 3) * len(self.patterns)

    def column(self, first: Any, second: Any) -> Any:
        """The index of the pair `first` < `second`, for numbers or arrays of them."""
        return first * (2 * self.elements - first - 3) // 2 + second - 1

    def literal(self, first: int, second: int) -> int:
        """The literal that relates two different elements in this order."""
        if first < second:
            return int(self.column(first, second) + 1)
        return self.mirror * self.literal(second, first)

    def pair(self, column: Any) -> tuple[Any, Any]:
        """The inverse of `column`."""
        from_end = (np.sqrt(8.0 * (self.variables - column) - 7).astype(np.int64) - 1) // 2
        first = self.elements - 2 - from_end
        return first, column - self.column(first, 0)

    def matrix(self, values: NDArray[Any]) -> NDArray[Any]:
        """A signed value for each pair, as a square matrix with both orders of every pair."""
        square = np.zeros((self.elements, self.elements), values.dtype)
        square[_upper_triangle(self.elements)] = values[: self.variables]
        combine = np.add if self.mirror > 0 else np.subtract
        for start in range(0, self.elements, _BAND):
            band = slice(start, start + _BAND)
            combine(square[start:, band], square[band, start:].T, out=square[start:, band])
        return square

    def pairs(self, matrix: NDArray[Any]) -> NDArray[Any]:
        """The inverse of `matrix`."""
        values: NDArray[Any] = matrix[_upper_triangle(self.elements)]
        return values

    def among(self, elements: Indices) -> tuple[Self, Indices]:
        """The family on some of the elements, in rising order, and the indices of its pairs here."""
        smaller, narrow = type(self)(len(elements)), elements.astype(np.int32)
        return smaller, smaller.pairs(self.column(narrow, 0)[:, None] + narrow).astype(np.int64)

    def rows(self) -> Rows:
        """Every clause."""
        within_limit(self.clauses, MAX_WRITTEN_CLAUSES, "transitivity clauses to write out")
        triples = np.fromiter(combinations(range(self.elements), 3), np.dtype((np.int32, 3)))
        variables = self.column(triples[:, [0, 1, 0]], triples[:, [1, 2, 2]]) + 1
        return Rows.of_clauses((variables[:, None] * np.array(self.patterns, np.int32)).reshape(-1, 3))

    @abstractmethod
    def point(self, labels: Indices) -> Point:
        """The pairs' values, given each element's place in a ranking or group in a partition, counted from 0."""

    @abstractmethod
    def labels(self, point: Point) -> Indices:
        """The inverse of `point`, for a point that the family allows."""

    def holds(self, point: Point) -> bool:
        """Whether the point breaks no clause."""
        return bool((self.point(self.labels(point)) == point).all())

    @abstractmethod
    def extend(self, signs: Signs) -> Point | list[list[int]]:
        """A point that has these signs and breaks no clause, or else implied clauses that the signs break."""

    @abstractmethod
    def close(self, signs: Signs) -> Signs | None:
        """The signs and all that they imply, or None if no point has them."""

    def open_clauses(self, signs: Signs, most: int) -> Rows | None:
        """What is left of the clauses under closed signs, or None if that is more than `most` of them."""
        from ja_solver.solve.kernels import triangles

        clauses, whole = triangles.open_clauses(self.matrix(signs), np.array(self.patterns), min(most, self.clauses))
        checkpoint(clauses.size // 20 if whole else most // 20)
        return clauses if whole else None

    def separator(self, values: Floats, state: Longs) -> Separator:
        """A search for broken clauses, for values that start as these."""
        from ja_solver.solve.kernels import triangles

        square = self.matrix((values * (2 * triangles.HALF)).astype(np.int16))
        np.fill_diagonal(square, triangles.HALF * (self.mirror > 0))
        return lambda values, member, awake: triangles.separate(values, member, awake, square, self.mirror, state)

    @abstractmethod
    def blocks(self, wishes: Signs, tied: Indices) -> Longs:
        """For each element, the number of a block that can be optimised by itself. The `tied` elements share one.

        As labels, the numbers give each pair across two blocks its wished value, which no optimum denies it.
        """

    @abstractmethod
    def guess(self, costs: NDArray[Any]) -> Indices:
        """Fair labels for these costs, at once."""

    @abstractmethod
    def round(self, values: Floats) -> Longs:
        """Labels near values between -1/2 and 1/2."""

    @abstractmethod
    def improve(self, costs: Longs, labels: Longs, heats: Longs, hopeless: int, state: Longs) -> None:
        """Local search on the labels, in place, as `kernels.moves` describes it."""

    def splice(self, costs: Longs, labels: Longs, rival: Longs) -> Longs:
        """Labels that cost no more than either of these."""
        own, other = (int(self.pairs(costs)[self.point(option)].sum(dtype=np.float64)) for option in (labels, rival))
        return rival if other <= own else labels

    def _path_literals(self, path: Sequence[int]) -> list[int]:
        return [self.literal(path[step], path[step + 1]) for step in range(len(path) - 1)]
