"""PageRank, with each loser passing its weight on to those who beat it."""

import numpy as np

from prefs.inference.arcs import Arcs, Floats

DAMPING = 0.85


def pagerank(arcs: Arcs) -> Floats:
    """Scores that add up to 1. An item that never lost passes its weight to all alike."""
    passing = arcs.matrix(DAMPING * arcs.weight / np.bincount(arcs.loser, arcs.weight)[arcs.loser])
    scores, change = np.full(arcs.size, 1 / arcs.size), 1.0
    while change > 1e-12:
        passed = passing @ scores
        passed += (1 - passed.sum()) / arcs.size
        scores, change = passed, np.abs(passed - scores).sum()
    return scores
