"""Equivalence relations: the pair (a, b) is true when a and b are in the same group."""

import numpy as np

from ja_solver.exact import Integers
from ja_solver.solve.families.bitgraph import bitsets, component_numbers, shortest_path
from ja_solver.solve.families.family import MOST_WITNESSES, Family
from ja_solver.solve.rows import Floats, Indices, Longs, Point, Signs


class Partitions(Family):
    """No three elements have exactly two pairs together."""

    mirror = 1
    patterns = ((-1, -1, 1), (-1, 1, -1), (1, -1, -1))

    def point(self, labels: Indices) -> Point:
        return self.pairs(labels[:, None] == labels)

    def labels(self, point: Point) -> Indices:
        first_of_group: Indices = (self.matrix(point) | np.eye(self.elements, dtype=bool)).argmax(1)
        return first_of_group

    def extend(self, signs: Signs) -> Point | list[list[int]]:
        point = self.point(self.blocks(signs, np.zeros(0, np.int64)))
        torn = np.flatnonzero(point & (signs[: self.variables] < 0))[:MOST_WITNESSES]
        if not len(torn):
            return point
        neighbours = bitsets(self.matrix(signs > 0))
        paths = (shortest_path(neighbours, *map(int, self.pair(column))) for column in torn)
        clauses = (
            [int(column) + 1, *(-literal for literal in self._path_literals(path))]
            for column, path in zip(torn, paths, strict=True)
        )
        return sorted(clauses, key=len)

    def close(self, signs: Signs) -> Signs | None:
        groups = self.blocks(signs, np.zeros(0, np.int64))
        firsts, seconds = np.nonzero(self.matrix(signs < 0))
        apart = np.zeros((self.elements, self.elements), bool)
        apart[groups[firsts], groups[seconds]] = True
        if apart.diagonal().any():
            return None
        return self.point(groups).view(np.int8) - self.pairs(apart[groups][:, groups]).view(np.int8)

    def blocks(self, wishes: Signs, tied: Indices) -> Longs:
        links = self.matrix(wishes > 0)
        links[tied, np.roll(tied, 1)] = True
        return component_numbers(links)

    def guess(self, costs: Integers) -> Indices:
        return self.labels(costs[: self.variables] < 0)

    def round(self, values: Floats) -> Longs:
        return self.labels(values[: self.variables] > 0).astype(np.int64)

    def improve(self, costs: Longs, labels: Longs, heats: Longs, hopeless: int, state: Longs) -> None:
        from ja_solver.solve.kernels.moves import improve_partition

        improve_partition(costs, labels, heats, state)
