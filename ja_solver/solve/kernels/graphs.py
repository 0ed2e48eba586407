"""Rankings of which only some pairs matter: orders, short cycles and annealing on their graph."""

import heapq
from typing import NamedTuple

import numpy as np

from ja_solver.solve.jit import kernel, long
from ja_solver.solve.kernels.chance import State, below
from ja_solver.solve.kernels.rows import blank, trimmed
from ja_solver.solve.rows import Floats, Longs, Point, Rows

_WHOLE = 1 << 16
# Each arc counts as a little longer than it is, so that cycles have few of them.
_HOP = _WHOLE // 50
_VERTEX_BITS = 16
_MOST_STEPS = 4_000_000


class Graph(NamedTuple):
    """The arcs from element a are `starts[a]` to `starts[a + 1]`. Each has the literal "a is above its head"."""

    starts: Longs
    heads: Longs
    literals: Longs


@kernel
def _along(values: Floats, literal: int) -> float:
    value: float = values[abs(literal) - 1]
    return value if literal > 0 else -value


@kernel
def order(graph: Graph, values: Floats, priorities: Longs) -> Longs:
    """Places, each going to the element that the rest push down least. Values with no cycle are all obeyed."""
    starts, heads, literals = graph
    count = len(priorities)
    places, down, up = np.full(count, -1, np.int64), np.zeros(count, np.int64), np.full(count, _WHOLE, np.int64)
    strengths = np.empty(len(heads), np.int64)
    for a in range(count):
        for arc in range(starts[a], starts[a + 1]):
            strengths[arc] = int(_along(values, literals[arc]) * _WHOLE)
            down[a], up[a] = down[a] + max(0, -strengths[arc]), up[a] + max(0, strengths[arc])
    keys, heap = np.empty(count, np.int64), [long(-1)]
    heap.pop()
    for a in range(count):
        keys[a] = (-(-down[a] * 4096 // up[a]) << _VERTEX_BITS | priorities[a]) << _VERTEX_BITS | a
        heapq.heappush(heap, keys[a])
    for place in range(count):
        key = heapq.heappop(heap)
        while key != keys[key % (1 << _VERTEX_BITS)]:
            key = heapq.heappop(heap)
        a = key % (1 << _VERTEX_BITS)
        places[a], keys[a] = place, -1
        for arc in range(starts[a], starts[a + 1]):
            b = heads[arc]
            if places[b] < 0 and strengths[arc] != 0:
                down[b], up[b] = down[b] - max(0, strengths[arc]), up[b] - max(0, -strengths[arc])
                keys[b] = (-(-down[b] * 4096 // up[b]) << _VERTEX_BITS | priorities[b]) << _VERTEX_BITS | b
                heapq.heappush(heap, keys[b])
    return places


@kernel
def short_cycles(graph: Graph, values: Floats, member: Point, limit: float, state: State) -> tuple[Rows, int]:
    """Clauses against cycles shorter than the limit, and the steps taken. An arc is as long as it is false.

    Every cycle has an arc that the ranking `member` denies, so Dijkstra's search looks for a way back for those.
    """
    starts, heads, literals = graph
    count, most = len(starts) - 1, int(limit * _WHOLE)
    # Most arcs are too long for any such cycle, and the search does not see them.
    ends, tails = np.zeros(count + 1, np.int64), np.empty(len(heads), np.int64)
    arcs, lengths = np.empty(len(heads), np.int64), np.empty(len(heads), np.int64)
    for a in range(count):
        ends[a + 1] = ends[a]
        for arc in range(starts[a], starts[a + 1]):
            tails[arc], arcs[ends[a + 1]] = a, arc
            lengths[arc] = int((0.5 - min(0.5, max(-0.5, _along(values, literals[arc])))) * _WHOLE)
            ends[a + 1] += lengths[arc] < most
    keys, distances, parents = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.int64)
    seen, closing = np.full(count, -1, np.int64), np.full(count, -1, np.int64)
    found, rows, steps, first = blank(len(member), 8 * len(member) + count), long(0), long(0), below(state, count)
    for turn in range(count):
        source, wanted, reach = (first + turn) % count, 0, 0
        for arc in range(starts[source], starts[source + 1]):
            if member[abs(literals[arc]) - 1] == (literals[arc] > 0) and _WHOLE - lengths[arc] < most:
                closing[heads[arc]], wanted, reach = arc, wanted + 1, max(reach, most - _WHOLE + lengths[arc])
        seen[source], keys[source], distances[source] = source, 0, 0
        heap = [long(source)]
        while wanted and heap:
            key = heapq.heappop(heap)
            a = key % (1 << _VERTEX_BITS)
            if key >> _VERTEX_BITS != keys[a]:
                continue
            if closing[a] >= 0 and tails[closing[a]] == source:
                wanted, end = wanted - 1, found.starts[rows]
                if distances[a] + _WHOLE - lengths[closing[a]] < most and end + count <= len(found.literals):
                    found.literals[end], b = literals[closing[a]], a
                    while b != source:
                        end += 1
                        found.literals[end], b = -literals[parents[b]], tails[parents[b]]
                    found.starts[rows + 1], found.degrees[rows] = end + 1, 1
                    rows += end > found.starts[rows] + 1
            steps += 10 + ends[a + 1] - ends[a]
            for arc in arcs[ends[a] : ends[a + 1]]:
                b, key = heads[arc], keys[a] + lengths[arc] + _HOP
                if distances[a] + lengths[arc] < reach and (seen[b] != source or key < keys[b]):
                    seen[b], keys[b], distances[b], parents[b] = source, key, distances[a] + lengths[arc], arc
                    heapq.heappush(heap, key << _VERTEX_BITS | b)
        if rows and steps > _MOST_STEPS:
            break
    found.weights[: found.starts[rows]] = 1
    return trimmed(found, rows), steps


@kernel
def anneal(graph: Graph, costs: Longs, depths: Floats, heats: Floats, state: State) -> None:
    """A pass for each heat, in which each element draws a new depth from 0 to 1, by its Boltzmann weights."""
    starts, count = graph.starts, len(depths)
    heads, rises = graph.heads.copy(), np.empty(len(graph.heads))
    for arc in range(len(heads)):
        rises[arc] = -costs[graph.literals[arc] - 1] if graph.literals[arc] > 0 else costs[-graph.literals[arc] - 1]
    edges, totals = np.zeros(count + 2), np.zeros(count + 1)
    for heat in heats:
        for a in range(count):
            start, degree, least = starts[a], starts[a + 1] - starts[a], 0.0
            # The neighbours stay nearly sorted from one pass to the next.
            for arc in range(start, start + degree):
                head, rise, slot = heads[arc], rises[arc], arc
                while slot > start and depths[heads[slot - 1]] > depths[head]:
                    heads[slot], rises[slot], slot = heads[slot - 1], rises[slot - 1], slot - 1
                heads[slot], rises[slot] = head, rise
            totals[0], edges[degree + 1] = 0.0, 1.0
            for gap in range(degree):
                edges[gap + 1], totals[gap + 1] = depths[heads[start + gap]], totals[gap] + rises[start + gap]
                least = min(least, totals[gap + 1])
            mass = 0.0
            for gap in range(degree + 1):
                excess = (totals[gap] - least) / heat
                if excess < 12:
                    mass += (edges[gap + 1] - edges[gap] + 1e-12) * (np.exp(-excess) if excess > 0 else 1.0)
                totals[gap] = mass
            drawn, gap = (below(state, long(1 << 30)) + 0.5) / (1 << 30) * mass, 0
            while totals[gap] < drawn:
                gap += 1
            passed = totals[gap - 1] if gap else 0.0
            depths[a] = edges[gap] + (edges[gap + 1] - edges[gap]) * (drawn - passed) / (totals[gap] - passed)
