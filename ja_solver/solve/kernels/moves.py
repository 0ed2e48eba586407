"""Local search on rankings and partitions. `costs[a, b]` is the cost of relating a to b.

A pass moves each element to its best place, after noise below `heat` is added to every option. A heat of `GRAIN`
only breaks ties at random, as costs are multiples of it.
"""

import numpy as np

from ja_solver.solve.jit import float_kernel, kernel
from ja_solver.solve.kernels.chance import State, below
from ja_solver.solve.rows import Floats, Longs

GRAIN = 64
# The cost of a pair that must keep its value: far more than any sum of the others.
WALL = 1 << 44


@kernel
def improve_ranking(costs: Longs, places: Longs, heats: Longs, hopeless: int, state: State) -> None:
    """A pass for each heat, then passes until one gains nothing. A move that loses `hopeless` is not pursued."""
    count = len(places)
    order = np.empty(count, np.int64)
    for alternative in range(count):
        order[places[alternative]] = alternative
    turn, gained = 0, True
    while turn < len(heats) or (gained and turn < len(heats) + 30):
        heat, gained = heats[turn] if turn < len(heats) else GRAIN, False
        turn += 1
        for visit in range(count):
            place = visit if turn % 2 else count - 1 - visit
            moved, best, target = order[place], below(state, heat), place
            against = costs[moved]
            for step in (-1, 1):
                gain, other = 0, place + step
                while 0 <= other < count and gain > -hopeless:
                    gain += step * against[np.uint64(order[np.uint64(other)])]
                    if gain + heat > best:
                        noisy = gain + below(state, heat)
                        if noisy > best:
                            best, target = noisy, other
                    other += step
            step = 1 if target > place else -1
            for other in range(place, target, step):
                order[other] = order[other + step]
            order[target] = moved
            gained |= best >= GRAIN
    for place in range(count):
        places[order[place]] = place


@kernel
def splice_rankings(costs: Longs, places: Longs, rival: Longs) -> None:
    """Wherever two rankings have the same alternatives in a stretch of places, take the rival's order if no worse."""
    count = len(places)
    order = np.empty(count, np.int64)
    for alternative in range(count):
        order[places[alternative]] = alternative
    start = reach = change = 0
    for place in range(count):
        later = order[place]
        if rival[later] < reach:
            for earlier in order[start:place]:
                change += costs[later, earlier] * (rival[later] < rival[earlier])
        reach = max(reach, rival[later])
        if reach == place:
            if change <= 0:
                for alternative in order[start : place + 1]:
                    places[alternative] = rival[alternative]
            start, change = place + 1, 0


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
def improve_partition(costs: Longs, groups: Longs, heats: Longs, state: State) -> None:
    """A pass for each heat, then passes until one gains nothing."""
    count = len(groups)
    joining, sizes = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for group in groups:
        sizes[group] += 1
    turn, gained = 0, True
    while turn < len(heats) or (gained and turn < len(heats) + 30):
        heat, gained = heats[turn] if turn < len(heats) else GRAIN, False
        turn += 1
        for moved in range(count):
            joining[:] = 0
            for other in range(count):
                joining[groups[other]] += costs[moved, other]
            old = target = groups[moved]
            best, may_open = below(state, heat), sizes[old] > 1
            for group in range(count):
                if group == old or not (sizes[group] > 0 or may_open):
                    continue
                may_open &= sizes[group] > 0
                gain = joining[old] - joining[group]
                if gain + heat > best:
                    noisy = gain + below(state, heat)
                    if noisy > best:
                        best, target = noisy, group
            groups[moved] = target
            sizes[old] -= 1
            sizes[target] += 1
            gained |= best >= GRAIN
