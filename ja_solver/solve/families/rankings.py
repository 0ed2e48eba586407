"""Strict linear orders: the pair (a, b) is true when a is above b."""

import numpy as np

from ja_solver.exact import Integers
from ja_solver.solve.control import checkpoint
from ja_solver.solve.families.bitgraph import bitsets, component_numbers, shortest_path, strong_components, to_matrix
from ja_solver.solve.families.family import MOST_WITNESSES, Family
from ja_solver.solve.rows import Floats, Indices, Longs, Point, Signs, to_signs

_BATCH = 2000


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

    def adopt(self, literals: Indices) -> Point:
        """A ranking that has each of the literals that fits with the earlier ones that it has."""
        at_least = np.eye(self.elements, dtype=bool)
        for start in range(0, len(literals), _BATCH):
            batch = literals[start : start + _BATCH]
            first, second = self.pair(np.abs(batch) - 1)
            pairs = np.where(batch > 0, [first, second], [second, first]).T
            for upper, lower in pairs[~(at_least[first, second] | at_least[second, first])].tolist():
                if not (at_least[upper, lower] or at_least[lower, upper]):
                    at_least[at_least[:, upper] > at_least[:, lower]] |= at_least[lower]
                    checkpoint(5 + self.elements // 100)
        return self.point(at_least.sum(0).argsort(kind="stable").argsort())

    def blocks(self, wishes: Signs, tied: Indices) -> Longs:
        arcs = self.matrix(wishes)
        if len(tied):
            arcs[tied, np.roll(tied, 1)] = arcs[np.roll(tied, 1), tied] = 0
        if 10 * np.count_nonzero(wishes) < 9 * len(wishes):
            arcs[tied, np.roll(tied, 1)] = 1
            return component_numbers(arcs > 0)
        # Landau: the first k beat all the others exactly when their wins less losses add up to k (n - k).
        scores = arcs.sum(1, np.int16)
        order, counts = (-scores).argsort(kind="stable"), np.arange(1, self.elements + 1)
        ends = scores[order].cumsum(dtype=np.int64) == counts * (self.elements - counts)
        numbers = np.empty(self.elements, np.int64)
        numbers[order] = ends.cumsum() - ends
        return numbers

    def guess(self, costs: Integers) -> Indices:
        return np.argsort(self.matrix(costs).sum(1), kind="stable").argsort()

    def round(self, values: Floats) -> Longs:
        from ja_solver.solve.kernels.moves import times_below

        return times_below(values, self.elements).argsort(kind="stable").argsort()

    def improve(self, costs: Longs, labels: Longs, heats: Longs, hopeless: int, state: Longs) -> None:
        from ja_solver.solve.kernels.moves import improve_ranking

        improve_ranking(costs, labels, heats, hopeless, state)

    def splice(self, costs: Longs, labels: Longs, rival: Longs) -> Longs:
        from ja_solver.solve.kernels.moves import splice_rankings

        splice_rankings(costs, labels, rival)
        return labels
