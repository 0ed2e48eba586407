"""Rankings with a variable for only some pairs, as where each alternative was compared with a few others."""

import sys
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ja_solver.exact import Integers
from ja_solver.solve.control import checkpoint
from ja_solver.solve.families.family import Separator
from ja_solver.solve.families.rankings import Rankings
from ja_solver.solve.kernels import chance, graphs
from ja_solver.solve.kernels.moves import GRAIN, WALL
from ja_solver.solve.rows import NO_ROWS, Floats, Indices, Longs, Point, Rows, Signs, by_label

# A pass over a sparse graph is cheap, so it gets this many for each that a full one would.
_PASSES_PER_HEAT = 16


@dataclass(frozen=True, eq=False)
class SparseRankings(Rankings):
    """Variable i says that `first[i]` is above `second[i]`, and no cycle of any length is allowed.

    The optimiser makes one for a block of a ranking, and neither splits it further nor writes it out.
    """

    first: Longs = field(repr=False)
    second: Longs = field(repr=False)

    @property
    def variables(self) -> int:
        return len(self.first)

    @property
    def clauses(self) -> int:
        return sys.maxsize

    @cached_property
    def _graph(self) -> graphs.Graph:
        tails, variables = np.concatenate([self.first, self.second]), np.arange(1, self.variables + 1)
        by_tail, starts = by_label(tails, self.elements)
        heads, literals = np.concatenate([self.second, self.first]), np.concatenate([variables, -variables])
        return graphs.Graph(starts, heads[by_tail], literals[by_tail])

    def matrix(self, values: NDArray[Any]) -> NDArray[Any]:
        return values[: self.variables]

    def pairs(self, matrix: NDArray[Any]) -> NDArray[Any]:
        return matrix

    def point(self, labels: Indices) -> Point:
        return labels[self.first] < labels[self.second]

    def labels(self, point: Point) -> Indices:
        return self.round(np.where(point, 0.5, -0.5))

    def guess(self, costs: Integers) -> Indices:
        return self.round(np.sign(costs).astype(np.float64) / -2)

    def round(self, values: Floats) -> Longs:
        return graphs.order(self._graph, values, np.arange(self.elements))

    def extend(self, signs: Signs) -> Point | list[list[int]]:
        values = signs[: self.variables] / 2
        point = self.point(self.round(values))
        if (np.where(point, values, -values) >= 0).all():
            return point
        # An open pair is half false both ways, and so is too long.
        return graphs.short_cycles(self._graph, values, point, 0.25, chance.new_state())[0].literal_lists()

    def close(self, signs: Signs) -> Signs | None:
        return None if isinstance(self.extend(signs), list) else signs[: self.variables]

    def open_clauses(self, signs: Signs, most: int) -> Rows | None:
        return NO_ROWS if signs.all() else None

    def separator(self, values: Floats, state: Longs) -> Separator:
        def separate(values: Floats, member: Point, _: Indices) -> Rows:
            rows, steps = graphs.short_cycles(self._graph, values, member[: self.variables], 0.999, state)
            checkpoint(steps // 150)
            return rows

        return separate

    def improve(self, costs: Longs, labels: Longs, heats: Longs, hopeless: int, state: Longs) -> None:
        if (walls := np.abs(costs) > WALL // 2).any():
            labels[:] = graphs.order(self._graph, np.sign(costs) * walls / -2, labels)
        depths = (labels + 0.5) / self.elements
        for heat in [*heats.tolist(), GRAIN]:
            graphs.anneal(self._graph, costs, depths, np.full(_PASSES_PER_HEAT, heat - GRAIN + 1e-3), state)
            checkpoint(_PASSES_PER_HEAT * self.variables // 40)
        labels[:] = depths.argsort(kind="stable").argsort()

    def splice(self, costs: Longs, labels: Longs, rival: Longs) -> Longs:
        return super(Rankings, self).splice(costs, labels, rival)
