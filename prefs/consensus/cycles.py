"""Why an order has to go against some majorities."""

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from prefs.inference.arcs import Arcs, Indices


def broken_cycles(winner: Indices, loser: Indices, place: Indices, most: int) -> tuple[int, list[list[int]]]:
    """How many majorities the order overrules, and for up to `most` of them the shortest cycle that it breaks there.

    The rest of each cycle is majorities that the order keeps. One overruled by a constraint may lie on no cycle.
    """
    kept = place[winner] < place[loser]
    graph = Arcs(len(place), winner[kept], loser[kept], np.ones(kept.sum())).matrix()
    overruled = np.flatnonzero(~kept)
    cycles: list[list[int]] = []
    for arc in overruled[np.lexsort([place[winner[overruled]], place[loser[overruled]]])][: most + 200]:
        if len(cycles) == most:
            break
        before, path = breadth_first_order(graph, loser[arc])[1], [int(winner[arc])]
        while before[path[-1]] >= 0:
            path.append(int(before[path[-1]]))
        if len(path) > 1:
            cycles.append(path[::-1])
    return len(overruled), cycles
