"""Local search on rankings and partitions. `costs[a, b]` is the cost of relating a to b."""

import numpy as np

from ja_solver.solve.jit import float_kernel, kernel
from ja_solver.solve.kernels.chance import State, below
from ja_solver.solve.rows import Floats, Longs

# Moves that cost nothing are nearly always short.
_SIDEWAYS_REACH = 40


@kernel
def _reinsert(costs: Longs, order: Longs, place: int, reach: int, sideways: bool, state: State) -> int:
    """Move the alternative at a place to the best one within reach, and return the gain."""
    moved, best, target, ties = order[place], 0, place, 1
    against = costs[moved]
    for step in (-1, 1):
        gain = 0
        for other in range(place + step, min(len(order), max(-1, place + step * reach)), step):
            gain += step * against[np.uint64(order[np.uint64(other)])]
            if gain > best:
                best, target, ties = gain, other, 1
            elif gain == best and sideways:
                ties += 1
                if below(state, ties) == 0:
                    target = other
    step = 1 if target > place else -1
    for other in range(place, target, step):
        order[other] = order[other + step]
    order[target] = moved
    return best


@kernel
def improve_ranking(costs: Longs, places: Longs, descents: int, walks: int, state: State) -> None:
    """Move one alternative at a time to its best place, then wander over rankings that are no worse."""
    count = len(places)
    order = np.empty(count, np.int64)
    for alternative in range(count):
        order[places[alternative]] = alternative
    for _ in range(descents):
        gain = 0
        for place in range(count):
            gain += _reinsert(costs, order, place, count, descents < 0, state)
        if gain == 0:
            break
    for _ in range(walks * count):
        _reinsert(costs, order, below(state, count), min(count, _SIDEWAYS_REACH), walks > 0, state)
    for place in range(count):
        places[order[place]] = place


@float_kernel
def times_below(values: Floats, elements: int) -> Floats:
    """For each alternative, how far the pairs' values put it below the others."""
    totals, column = np.zeros(elements), 0
    for a in range(elements):
        later, given, above = totals[a + 1 :], values[column:], 0.0
        for b in range(len(later)):
            above += given[b]
            later[b] += given[b]
        totals[a] -= above
        column += len(later)
    return totals


@kernel
def improve_partition(costs: Longs, groups: Longs, descents: int, walks: int, state: State) -> None:
    """Move one element at a time to its best group, then wander over partitions that are no worse."""
    count = len(groups)
    joining, sizes = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for group in groups:
        sizes[group] += 1
    while descents + walks > 0:
        gain = 0
        for turn in range(count):
            moved = turn if descents > 0 else below(state, count)
            joining[:] = 0
            for other in range(count):
                joining[groups[other]] += costs[moved, other]
            old = best = groups[moved]
            ties, may_open = 1, sizes[old] > 1
            for group in range(count):
                if group == old or not (sizes[group] > 0 or may_open):
                    continue
                may_open &= sizes[group] > 0
                if joining[group] < joining[best]:
                    best, ties = group, 1
                elif joining[group] == joining[best] and descents == 0:
                    ties += 1
                    if below(state, ties) == 0:
                        best = group
            gain += joining[old] - joining[best]
            groups[moved] = best
            sizes[old] -= 1
            sizes[best] += 1
        if descents > 0:
            descents = descents - 1 if gain > 0 else 0
        else:
            walks -= 1
