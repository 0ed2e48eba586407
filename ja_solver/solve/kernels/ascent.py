"""Dual ascent: the linear relaxation solved by a proximal method, one multiplier at a time.

Each variable has a value from -1/2 (false) to 1/2 (true). Its `pull` is its centre, less its cost, plus the
multipliers of its rows times its weight in them; its value is the pull, clipped. Costs and multipliers are
scaled by the proximal step.
"""

import numpy as np
from numpy.typing import NDArray

from ja_solver.solve.jit import float_kernel, kernel
from ja_solver.solve.rows import Floats, Longs, Point, Rows, Signs

# Most of a row's variables are clipped, so the step that is safe for all of them is too timid.
_BOLDNESS = 1.5
_WIDE_ROW = 40
SWEEPS = 10
# The pull of a fixed variable.
IMMOVABLE = 1e12


@float_kernel
def ascend(pool: Rows, multipliers: Floats, pull: Floats, sweeps: int) -> float:
    """Raise the multiplier of each row that the values break, and lower those of rows with slack.

    Returns a rough measure of how much the bound rose.
    """
    starts, literals, weights, degrees = pool
    columns, signed = np.empty(len(literals), np.uint32), np.empty(len(literals))
    needs, rates = np.empty(len(degrees)), np.empty(len(degrees))
    for row in range(len(degrees)):
        need, square = float(degrees[row]), 1e-9
        for entry in range(starts[row], starts[row + 1]):
            weight = float(weights[entry])
            columns[entry], signed[entry] = (abs(literals[entry]) - 1, weight if literals[entry] > 0 else -weight)
            need, square = need - weight / 2, square + weight * weight
        needs[row], rates[row] = need, _BOLDNESS / square
    rise = 0.0
    for _ in range(sweeps):
        for row in range(len(degrees)):
            start, end = np.uint64(starts[row]), np.uint64(starts[row + 1])
            if end - start == 3:
                second, third = start + np.uint64(1), start + np.uint64(2)
                a, b, c = pull[columns[start]], pull[columns[second]], pull[columns[third]]
                lack = needs[row] - signed[start] * min(0.5, max(-0.5, a))
                lack -= signed[second] * min(0.5, max(-0.5, b)) + signed[third] * min(0.5, max(-0.5, c))
                step = max(-multipliers[row], lack * rates[row])
                pull[columns[start]] = a + step * signed[start]
                pull[columns[second]] = b + step * signed[second]
                pull[columns[third]] = c + step * signed[third]
            else:
                lack = needs[row]
                for entry in range(start, end):
                    lack -= signed[entry] * min(0.5, max(-0.5, pull[columns[entry]]))
                step = max(-multipliers[row], lack * rates[row])
                if step == 0:
                    continue
                if end - start > _WIDE_ROW:
                    # Double the step for as long as it falls short of the row's best multiplier.
                    for _ in range(30):
                        longer, left = max(-multipliers[row], 2 * step), needs[row]
                        for entry in range(start, end):
                            moved = pull[columns[entry]] + longer * signed[entry]
                            left -= signed[entry] * min(0.5, max(-0.5, moved))
                        if left * lack <= 0 or longer == step:
                            break
                        step = longer
                for entry in range(start, end):
                    pull[columns[entry]] += step * signed[entry]
            multipliers[row] += step
            rise += step * lack
    return rise


@float_kernel
def pulls(pool: Rows, multipliers: Floats, centre: Floats, costs: Floats, fixed: Signs, step: float) -> Floats:
    """The pulls from scratch."""
    pull = np.empty(len(costs))
    for column in range(len(costs)):
        pull[column] = centre[column] - step * costs[column] if fixed[column] == 0 else fixed[column] * IMMOVABLE
    for row in range(len(pool.degrees)):
        for entry in range(pool.starts[row], pool.starts[row + 1]):
            literal = pool.literals[entry]
            pull[abs(literal) - 1] += multipliers[row] * pool.weights[entry] * (1 if literal > 0 else -1)
    return pull


@kernel
def awaken(literals: NDArray[np.int32], is_awake: Point, awake: NDArray[np.int32], count: int) -> int:
    """Add the literals' variables to the first `count` of `awake`, and return the new count."""
    for literal in literals:
        column = abs(literal) - 1
        if not is_awake[column]:
            is_awake[column], awake[count] = True, column
            count += 1
    return count


@float_kernel
def recentre(
    pool: Rows, multipliers: Floats, pull: Floats, centre: Floats, costs: Floats, step: float, awake: NDArray[np.int32]
) -> tuple[float, float]:
    """Move the centre to the current values. Returns the change in its cost, and how far the bound is below that."""
    change = loss = 0.0
    for column in awake:
        value, gain = min(0.5, max(-0.5, pull[column])), pull[column] - centre[column]
        change += costs[column] * (value - centre[column])
        loss += abs(gain) / 2 - gain * value
        pull[column], centre[column] = value + gain, value
    for row in range(len(pool.degrees)):
        slack = -float(pool.degrees[row])
        for entry in range(pool.starts[row], pool.starts[row + 1]):
            value = centre[abs(pool.literals[entry]) - 1]
            slack += pool.weights[entry] * (0.5 + (value if pool.literals[entry] > 0 else -value))
        loss += multipliers[row] * slack
    return change, loss / step


@float_kernel
def mass(pool: Rows, multipliers: Floats, total: float) -> float:
    """A number that no partial sum in `price` can pass, given the total size of the costs."""
    for row in range(len(pool.degrees)):
        weight = float(pool.degrees[row])
        for entry in range(pool.starts[row], pool.starts[row + 1]):
            weight += 2.0 * pool.weights[entry]
        total += multipliers[row] * weight
    return total + 1


@kernel
def price(pool: Rows, prices: Longs, costs: Longs, fixed: Signs) -> int:
    """Turn the costs into reduced costs, in place, and return the bound. Exact."""
    bound = 0
    for row in range(len(pool.degrees)):
        bound += prices[row] * pool.degrees[row]
        for entry in range(pool.starts[row], pool.starts[row + 1]):
            literal, amount = pool.literals[entry], prices[row] * pool.weights[entry]
            costs[abs(literal) - 1] -= amount if literal > 0 else -amount
            bound -= 0 if literal > 0 else amount
    for column in range(len(costs)):
        bound += min(0, costs[column]) if fixed[column] == 0 else costs[column] * (fixed[column] > 0)
    return bound
