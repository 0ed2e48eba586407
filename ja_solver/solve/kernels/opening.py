"""The first rounds on a ranking in one call. Most real elections end here, sooner than Python could set them up."""

import numpy as np

from ja_solver.solve.jit import kernel, long
from ja_solver.solve.kernels.ascent import SWEEPS, ascend, awaken, recentre
from ja_solver.solve.kernels.chance import State
from ja_solver.solve.kernels.moves import GRAIN, improve_ranking, splice_rankings, times_below
from ja_solver.solve.kernels.rows import blank, merge
from ja_solver.solve.kernels.triangles import HALF, separate
from ja_solver.solve.rows import Floats, Indices, Longs, Point, Rows

_PASSES = 2
_STALL_ROUNDS = 6
_MOST_ROUNDS = 100
# The kernel meets no checkpoint, so it stops after about a third of a second's work.
_MOST_WORK = 2_000_000_000


@kernel
def _follow(best: Longs, costs: Longs, member: Point, is_awake: Point, awake: Indices, count: int) -> tuple[int, int]:
    """Make `member` the ranking's point and wake the pairs denied their wish. Returns its cost and the count."""
    column = cost = 0
    for a in range(len(best)):
        later, own, points, denied = best[a + 1 :], costs[column:], member[column:], 0
        for b in range(len(later)):
            points[b] = best[a] < later[b]
            cost += own[b] * points[b]
            denied += (own[b] >= 0) if points[b] else (own[b] <= 0)
        for b in range(len(later) if denied else 0):
            if ((own[b] >= 0) if points[b] else (own[b] <= 0)) and not is_awake[column + b]:
                is_awake[column + b], awake[count] = True, column + b
                count += 1
        column += len(later)
    return cost, count


@kernel
def open_ranking(
    costs: Longs, elements: int, step: float, hopeless: int, grain: int, state: State
) -> tuple[Point, Rows, Floats, Floats]:
    """Local search and dual ascent until the bounds meet or stall: the best point, rows, multipliers and values."""
    pairs = len(costs)
    matrix, square = np.empty((elements, elements), np.int64), np.empty((elements, elements), np.int16)
    prices, values, pull = np.empty(pairs), np.empty(pairs), np.empty(pairs)
    column, centre_cost = 0, 0.0
    for a in range(elements):
        matrix[a, a] = square[a, a] = 0
        for b in range(a + 1, elements):
            cost, wish = costs[column], long(costs[column] < 0) - long(costs[column] > 0)
            matrix[a, b], matrix[b, a] = cost * GRAIN, -cost * GRAIN
            square[a, b], square[b, a] = wish * HALF, -wish * HALF
            prices[column], values[column], pull[column] = cost, wish / 2, wish / 2 - step * cost
            centre_cost += min(cost, 0)
            column += 1
    member, is_awake, awake = np.empty(pairs, np.bool_), np.zeros(pairs, np.bool_), np.empty(pairs, np.int32)
    pool, multipliers, heats = blank(long(0), long(0)), np.zeros(0), np.empty(_PASSES, np.int64)
    best, places, history = np.empty(elements, np.int64), np.empty(elements, np.int64), np.empty(_MOST_ROUNDS)
    heats[:] = GRAIN
    best_pool, best_multipliers, estimate = pool, multipliers, centre_cost
    upper = count = work = long(0)
    for turn in range(_MOST_ROUNDS):
        if turn % 3 == 0:
            below = times_below(values, elements)
            for a in range(elements):
                place = 0
                for b in range(elements):
                    place += (below[b] < below[a]) | ((below[b] == below[a]) & (b < a))
                (places if turn else best)[a] = place
            improve_ranking(matrix, places if turn else best, heats, hopeless, state)
            if turn:
                splice_rankings(matrix, best, places)
            upper, count = _follow(best, costs, member, is_awake, awake, count)
        history[turn], gap = estimate, upper - 0.999 * grain - estimate
        work += count * (elements + 500)
        stalled = turn >= _STALL_ROUNDS and estimate - history[turn - _STALL_ROUNDS] <= 0.1 * gap
        if gap <= 0 or stalled or work > _MOST_WORK:
            break
        for _ in range(2):
            fresh = separate(pull, member, awake[:count], square, long(-1), state)
            count = awaken(fresh.literals, is_awake, awake, count)
            pool, multipliers = merge(pool, multipliers, fresh)
            ascend(pool, multipliers, pull, long(SWEEPS))
        change, loss = recentre(pool, multipliers, pull, values, prices, step, awake[:count])
        centre_cost += change
        if centre_cost - loss > estimate:
            best_pool, best_multipliers, estimate = pool, multipliers.copy(), centre_cost - loss
    return member, best_pool, best_multipliers, values
