"""How far a partial assignment must move before one of its literals can be false."""

import numpy as np

from ja_solver.logic import FALSE, TRUE
from ja_solver.solve.constraints import Constraints
from ja_solver.solve.rows import Longs, Signs, to_literals
from ja_solver.solve.sat import Oracle
from ja_solver.solve.screening import extendable

_MOST_SCREENED_CELLS = 1 << 24


def reversal_distances(constraints: Constraints, signs: Signs) -> Longs:
    """For each literal of the signs, the fewest of them that a point without it breaks; 0 if there is no point."""
    distances = np.zeros(len(signs), np.int64)
    judged = np.flatnonzero(signs)
    for columns in np.array_split(judged, 1 + len(judged) * len(signs) // _MOST_SCREENED_CELLS):
        flipped = np.tile(signs, (len(columns), 1))
        flipped[np.arange(len(columns)), columns] *= -1
        distances[columns] = extendable(constraints, flipped)
    literals = to_literals(signs)
    with Oracle(constraints) as oracle:
        waiting = [literal for literal in literals if not distances[abs(literal) - 1]]
        waiting = [literal for literal in waiting if oracle.solve([-literal]) is not None]
        # exceeds[i] is true when more than `most` of the first i literals are false.
        most, exceeds = -1, [TRUE] * (len(literals) + 1)
        while waiting:
            most, fewer, exceeds = most + 1, exceeds, [FALSE]
            for literal, before in zip(literals, fewer, strict=False):
                exceeds.append(oracle.circuit.any([exceeds[-1], oracle.circuit.all([before, -literal])]))
            for literal in waiting if most > 1 else ():
                if not distances[abs(literal) - 1] and (point := oracle.solve([-exceeds[-1], -literal])) is not None:
                    distances[(distances == 0) & (signs == np.where(point[: len(signs)], -1, 1))] = most
            waiting = [literal for literal in waiting if not distances[abs(literal) - 1]]
    return distances
