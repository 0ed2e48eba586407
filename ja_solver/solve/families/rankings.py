"""Strict linear orders: the pair (a, b) is true when a is above b."""

import numpy as np

from ja_solver.exact import Integers
from ja_solver.solve.families.bitgraph import bitsets, shortest_path, strong_components, to_matrix
from ja_solver.solve.families.family import MOST_WITNESSES, Family
from ja_solver.solve.rows import Floats, Indices, Longs, Point, Signs, to_signs


class Rankings(Family):
    """No three alternatives form a cycle."""

    mirror = -1
    patterns = ((-1, -1, 1), (1, 1, -1))

    def point(self, labels: Indices) -> Point:
        places = labels.astype(np.int16)
        return self.pairs(places[:, None] < places)

    def labels(self, point: Point) -> Indices:
        places: Indices = (self.elements - 1 - self.matrix(to_signs(point)).sum(1, np.int16)) // 2
        return places

    def extend(self, signs: Signs) -> Point | list[list[int]]:
        arcs = self.matrix(signs) > 0
        components = strong_components(arcs)
        if len(components) == self.elements:
            return self.point(np.argsort(np.ravel(components)))
        successors = bitsets(arcs)
        tangled = [vertex for component in components if len(component) > 1 for vertex in component]
        cycles = (shortest_path(successors, vertex, vertex) for vertex in tangled[:MOST_WITNESSES])
        return sorted(([-literal for literal in self._path_literals(cycle)] for cycle in cycles), key=len)

    def close(self, signs: Signs) -> Signs | None:
        arcs = self.matrix(signs) > 0
        components = strong_components(arcs)
        if len(components) < self.elements:
            return None
        # From the bottom up, so that the highest bit is the nearest alternative below, which brings the most.
        order = np.ravel(components)[::-1]
        below = bitsets(arcs[order][:, order])
        for alternative, unvisited in enumerate(below):
            while unvisited:
                nearest = unvisited.bit_length() - 1
                below[alternative] |= below[nearest]
                unvisited &= ~below[nearest] ^ 1 << nearest
        places = np.argsort(order)
        above = to_matrix(below, self.elements)[places][:, places].view(np.int8)
        return self.pairs(above - above.T)

    def blocks(self, wishes: Signs, tied: Indices) -> tuple[list[list[int]], Indices]:
        arcs = self.matrix(wishes) > 0
        arcs[tied, np.roll(tied, 1)] = True
        components = strong_components(arcs)
        return components, np.argsort([element for component in components for element in component])

    def guess(self, costs: Integers) -> Indices:
        return np.argsort(self.matrix(costs).sum(1), kind="stable").argsort()

    def round(self, values: Floats) -> Longs:
        from ja_solver.solve.kernels.moves import times_below

        return times_below(values, self.elements).argsort(kind="stable").argsort()

    def improve(self, costs: Longs, labels: Longs, descents: int, walks: int, state: Longs) -> None:
        from ja_solver.solve.kernels.moves import improve_ranking

        improve_ranking(costs, labels, descents, walks, state)
