"""Transitivity where few of all pairs were asked: a variable for each of those, and a clause for each bad cycle."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from annotation.labels import Codes, Floats, Mask, inverse
from ja_solver.solve import checkpoint

_MOST_SWEEPS = 20
# For each neighbour of a thing, what is gained by joining it, or by coming after it.
Pulls = list[tuple[int, int]]


def components(nodes: int, tails: Codes, heads: Codes, strong: bool = False) -> Codes:
    """For each node of a graph, the number of its connected, or strongly connected, component."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(tails), bool), (tails, heads)), (nodes, nodes))
    numbers: Codes = connected_components(graph, connection="strong" if strong else "weak")[1]
    return numbers


@dataclass(frozen=True, eq=False)
class Graph:
    """Edge e says whether `left[e]` is the same as, or if `ordered` comes before, `right[e]`."""

    nodes: int
    left: Codes
    right: Codes
    ordered: bool

    def among(self, edges: Codes) -> "Graph":
        """Some of the edges, with their nodes numbered anew."""
        nodes, ends = np.unique([self.left[edges], self.right[edges]], return_inverse=True)
        left, right = ends.reshape(2, -1)
        return Graph(len(nodes), left, right, self.ordered)

    def arcs(self, related: Mask) -> Codes:
        """The tails and the heads of the edges, with those that are not related turned round."""
        return np.where(related, [self.left, self.right], [self.right, self.left])

    def tangles(self, wishes: Codes) -> Codes:
        """A number for each set of edges that transitivity binds together, and -1 for edges that it leaves free.

        A wish is 1 or -1 for an edge that by itself is best related or unrelated, and 0 where that is open.
        """
        onward, back = wishes >= 0, wishes <= 0 if self.ordered else wishes >= 0
        tails = np.concatenate([self.left[onward], self.right[back]])
        heads = np.concatenate([self.right[onward], self.left[back]])
        component = components(self.nodes, tails, heads, strong=True)
        inside = component[self.left] == component[self.right]
        if not self.ordered:
            inside &= np.isin(component[self.left], component[self.left[inside & (wishes <= 0)]])
        return np.where(inside, component[self.left], -1)

    def bad_cycles(self, related: Mask) -> Iterator[list[int]]:
        """Short cycles of edges that cannot all be as they are. There is none only if the relation is transitive."""
        import networkx as nx

        tangled = self.tangles(np.where(related, 1, -1)) >= 0
        arcs = np.column_stack([*self.arcs(related), np.arange(len(related))])
        graph = nx.DiGraph() if self.ordered else nx.Graph()
        steps = arcs[tangled & (related | self.ordered)].tolist()
        graph.add_weighted_edges_from(steps, "edge")
        for tail, head, edge in steps if self.ordered else arcs[tangled & ~related].tolist():
            path = nx.bidirectional_shortest_path(graph, head, tail)
            checkpoint(3 * len(path) ** 2)
            yield [edge, *(graph.get_edge_data(*step)["edge"] for step in pairwise(path))]

    def fair_relation(self, gains: Codes) -> Mask:
        """A transitive relation, from moving one thing at a time to where its edges gain most. It may not be best."""
        pulls: list[Pulls] = [[] for _ in range(self.nodes)]
        for left, right, gain in zip(self.left.tolist(), self.right.tolist(), gains.tolist(), strict=True):
            pulls[left].append((right, -gain if self.ordered else gain))
            pulls[right].append((left, gain))
        if self.ordered:
            ranks = _order(pulls, self._potentials(np.sign(gains)))
            return ranks[self.left] < ranks[self.right]
        groups = _groups(pulls)
        same: Mask = groups[self.left] == groups[self.right]
        return same

    def _potentials(self, steps: Codes) -> Floats:
        """A number for each node such that, by least squares, each edge rises by its step."""
        from scipy.sparse import coo_array
        from scipy.sparse.linalg import lsqr

        cells = np.tile(np.arange(len(steps)), 2), np.concatenate([self.left, self.right])
        potentials: Floats = lsqr(coo_array((np.repeat([-1.0, 1.0], len(steps)), cells)), steps, iter_lim=500)[0]
        return potentials


def _groups(pulls: list[Pulls]) -> Codes:
    group = list(range(len(pulls)))
    for sweep in range(1, _MOST_SWEEPS + 1):
        before = group.copy()
        for node, own in enumerate(pulls):
            # Staying comes first, and so wins a tie. The other is a new group.
            gains = defaultdict(int, {group[node]: 0, sweep * len(pulls) + node: 0})
            for other, gain in own:
                gains[group[other]] += gain
            group[node] = max(gains, key=gains.__getitem__)
        if group == before:
            break
    return np.array(group)


def _order(pulls: list[Pulls], start: Floats) -> Codes:
    ranks = inverse(np.argsort(start, kind="stable"))
    for _ in range(_MOST_SWEEPS):
        place = ranks.tolist()
        for node, own in enumerate(pulls):
            places, gains = zip(*sorted((place[other], gain) for other, gain in own), strict=True)
            totals, bounds = [0, *accumulate(gains)], [places[0] - 2, *places, places[-1] + 2]
            gap = totals.index(max(totals))
            place[node] = (bounds[gap] + bounds[gap + 1]) / 2
        ranks = inverse(np.argsort(place, kind="stable"))
    return ranks
