"""Depth-first search on the dual's account of the cost.

A point costs the dual bound plus its penalty: the reduced cost of each variable set against it, and each row's
slack times its price. Penalties only grow as variables are set, so a branch ends once they pass the budget.
"""

import numpy as np

from ja_solver.solve.jit import kernel
from ja_solver.solve.rows import Longs, Point, Rows, Signs

OPEN, FOUND, FINISHED = 0, 1, 2


@kernel
def occurrences(rows: Rows, variables: int) -> tuple[Longs, Longs, Longs]:
    """For each variable a range; and for each place in it, a row and the variable's signed weight there."""
    starts = np.zeros(variables + 2, np.int64)
    for literal in rows.literals:
        starts[abs(literal) + 1] += 1
    for variable in range(variables):
        starts[variable + 2] += starts[variable + 1]
    owners, signed = np.empty(len(rows.literals), np.int64), np.empty(len(rows.literals), np.int64)
    for row in range(len(rows.degrees)):
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            literal = rows.literals[entry]
            place = starts[abs(literal)]
            owners[place], signed[place] = row, rows.weights[entry] if literal > 0 else -rows.weights[entry]
            starts[abs(literal)] += 1
    return starts, owners, signed


@kernel
def descend(
    rows: Rows,
    prices: Longs,
    reduced: Longs,
    order: Longs,
    first_values: Signs,
    part_starts: Longs,
    limits: Longs,
    budget: int,
    step: int,
    shown: int,
    points: Point,
) -> tuple[Longs, int, int]:
    """Search each independent part of `order` until it is finished or has done its limit of work.

    With a positive step, each point found must beat the last by that much, and the best is left in `points[0]`.
    With step 0 there is one part, and `points` fills with those that differ on the first `shown` variables, which
    lead the order. Returns each part's flags, the number of points listed and the work done.
    """
    starts, literals, weights, degrees = rows
    variables = len(reduced)
    ranges, owners, signed = occurrences(rows, variables)
    least, most, heaviest = -degrees, -degrees, np.zeros(len(degrees), np.int64)
    for row in range(len(degrees)):
        for entry in range(starts[row], starts[row + 1]):
            most[row] += weights[entry]
            heaviest[row] = max(heaviest[row], weights[entry])
    values, trail = np.zeros(variables, np.int8), np.empty(variables, np.int64)
    # For each decision whose other value is untried: its place on the trail and in the order, and the penalty.
    decisions = np.empty((variables, 3), np.int64)
    flags, listed, work = np.zeros(len(limits), np.int64), 0, 0
    for part in range(len(limits)):
        position, end, limit = part_starts[part], part_starts[part + 1], work + limits[part]
        depth = length = done = penalty = 0
        allowed, best = budget, 0
        while work < limit and listed < len(points):
            clash = penalty > allowed
            while done < length and not clash:
                column = trail[done]
                value = values[column]
                done += 1
                penalty += max(0, reduced[column] * value)
                work += 2 + ranges[column + 1] - ranges[column]
                for place in range(ranges[column], ranges[column + 1]):
                    row, weight = owners[place], signed[place] * value
                    if weight > 0:
                        least[row] += weight
                        penalty += prices[row] * max(0, min(weight, least[row]))
                        forces = prices[row] * (min(0, least[row]) + heaviest[row]) > allowed - penalty
                    else:
                        most[row] += weight
                        clash |= most[row] < 0
                        forces = most[row] < heaviest[row] and least[row] < 0
                    if clash or not forces or least[row] == most[row]:
                        continue
                    work += starts[row + 1] - starts[row]
                    for entry in range(starts[row], starts[row + 1]):
                        other, sign = abs(literals[entry]) - 1, 1 if literals[entry] > 0 else -1
                        if values[other] != 0:
                            continue
                        if weights[entry] <= most[row]:
                            extra = prices[row] * max(0, min(0, least[row]) + weights[entry])
                            if extra <= allowed - penalty:
                                continue
                            sign = -sign
                        values[other], trail[length] = sign, other
                        length += 1
                clash |= penalty > allowed
            if not clash:
                while position < end and values[order[position]] != 0:
                    position += 1
                if position < end:
                    column = order[position]
                    if abs(reduced[column]) > allowed - penalty:
                        values[column] = -1 if reduced[column] > 0 else 1
                    else:
                        values[column] = first_values[column]
                        decisions[depth, 0], decisions[depth, 1], decisions[depth, 2] = (length, position, penalty)
                        depth += 1
                    trail[length] = column
                    length += 1
                    continue
                for place in range(length):
                    points[listed, trail[place]] = values[trail[place]] > 0
                work += length
                flags[part], best = FOUND, penalty
                if step > 0:
                    allowed = penalty - step
                else:
                    listed += 1
                    while depth > 0 and decisions[depth - 1, 1] >= shown:
                        depth -= 1
            if depth == 0:
                flags[part] |= FINISHED
                budget -= best
                break
            depth -= 1
            kept, position, penalty = decisions[depth, 0], decisions[depth, 1], decisions[depth, 2]
            other_value = -values[trail[kept]]
            for undone in range(kept, length):
                column = trail[undone]
                if undone < done:
                    for place in range(ranges[column], ranges[column + 1]):
                        weight = signed[place] * values[column]
                        least[owners[place]] -= max(0, weight)
                        most[owners[place]] -= min(0, weight)
                values[column] = 0
            values[trail[kept]], done, length = other_value, kept, kept + 1
        if flags[part] == FINISHED:
            break
    return flags, listed, work
