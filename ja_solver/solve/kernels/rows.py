"""Loops over rows: propagating, restricting, merging and finding independent parts."""

import numpy as np

from ja_solver.solve.jit import float_kernel, kernel, long
from ja_solver.solve.rows import Floats, Longs, Rows, Signs

# Propagation only saves work later, so a very long chain of implications may be left unfinished.
_MOST_PASSES = 40


@kernel
def blank(rows: int, entries: int) -> Rows:
    """Room for rows, to be filled and then `trimmed`."""
    starts = np.empty(rows + 1, np.int64)
    starts[0] = 0
    return Rows(starts, np.empty(entries, np.int32), np.empty(entries, np.int64), np.empty(rows, np.int64))


@kernel
def trimmed(rows: Rows, count: int) -> Rows:
    """The first rows, without copying."""
    end = rows.starts[count]
    return Rows(rows.starts[: count + 1], rows.literals[:end], rows.weights[:end], rows.degrees[:count])


@kernel
def propagate(rows: Rows, prices: Longs, budget: int, fixed: Signs) -> bool:
    """Fix what the rows force, where a row's slack times its price may not pass the budget. False on a clash."""
    starts, literals, weights, degrees = rows
    count = len(degrees)
    for turn in range(_MOST_PASSES):
        changed = False
        for step in range(count):
            row = step if turn % 2 == 0 else count - 1 - step
            least = most = -degrees[row]
            for entry in range(starts[row], starts[row + 1]):
                value = fixed[abs(literals[entry]) - 1] * literals[entry]
                least += weights[entry] * (value > 0)
                most += weights[entry] * (value >= 0)
            price = prices[row] if len(prices) else 0
            if most < 0 or price * least > budget:
                return False
            if least == most or (least >= 0 and price == 0):
                continue
            for entry in range(starts[row], starts[row + 1]):
                column, sign = abs(literals[entry]) - 1, 1 if literals[entry] > 0 else -1
                if fixed[column] == 0 and weights[entry] > most:
                    fixed[column], changed = sign, True
                elif fixed[column] == 0 and price * (least + weights[entry]) > budget:
                    fixed[column], changed = -sign, True
        if not changed:
            break
    return True


@kernel
def restrict(rows: Rows, fixed: Signs, renamed: Longs) -> tuple[Rows, Longs]:
    """The rows not yet met, over the open variables under their new numbers; and which rows those were."""
    starts, literals, weights, degrees = rows
    kept, origins = blank(len(degrees), len(literals)), np.empty(len(degrees), np.int64)
    count = long(0)
    for row in range(len(degrees)):
        end, degree = kept.starts[count], degrees[row]
        for entry in range(starts[row], starts[row + 1]):
            column, sign = abs(literals[entry]) - 1, 1 if literals[entry] > 0 else -1
            if fixed[column] == 0:
                kept.literals[end], kept.weights[end] = sign * renamed[column], weights[entry]
                end += 1
            elif fixed[column] == sign:
                degree -= weights[entry]
        if degree > 0:
            kept.starts[count + 1], kept.degrees[count], origins[count] = end, degree, row
            count += 1
    return trimmed(kept, count), origins[:count]


@float_kernel
def violated(rows: Rows, values: Floats) -> Rows:
    """The rows that fail, where each variable has a value that is clipped to lie from -1/2 to 1/2."""
    starts, literals, weights, degrees = rows
    found, count = blank(len(degrees), len(literals)), long(0)
    for row in range(len(degrees)):
        total = 0.0
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            value = min(0.5, max(-0.5, values[np.uint64(abs(literals[entry]) - 1)]))
            total += weights[entry] * (0.5 + (value if literals[entry] > 0 else -value))
        if total < degrees[row] - 1e-6:
            end = found.starts[count]
            for entry in range(starts[row], starts[row + 1]):
                found.literals[end], found.weights[end] = literals[entry], weights[entry]
                end += 1
            found.starts[count + 1], found.degrees[count] = end, degrees[row]
            count += 1
    return trimmed(found, count)


@kernel
def merge(pool: Rows, multipliers: Floats, fresh: Rows) -> tuple[Rows, Floats]:
    """The pool's rows that have a multiplier, then the fresh rows that are not among them yet."""
    most = len(pool.degrees) + len(fresh.degrees)
    merged, kept = blank(most, len(pool.literals) + len(fresh.literals)), np.zeros(most)
    slots = 64
    while slots < 2 * most:
        slots *= 2
    # Two rows with one fingerprint cost the bound a row, never its validity.
    seen, count = np.zeros(slots, np.int64), long(0)
    for source in range(2):
        starts, literals, weights, degrees = pool if source == 0 else fresh
        for row in range(len(degrees)):
            if source == 0 and multipliers[row] <= 0:
                continue
            end, fingerprint = merged.starts[count], degrees[row]
            for entry in range(starts[row], starts[row + 1]):
                mixed = (literals[entry] + (weights[entry] << 32)) * 0x2545F4914F6CDD1D
                fingerprint += (mixed ^ mixed >> 29) * 0x5851F42D4C957F2D
                merged.literals[end], merged.weights[end] = literals[entry], weights[entry]
                end += 1
            slot = fingerprint >> 30 & slots - 1
            while seen[slot] != 0 and seen[slot] != fingerprint:
                slot = slot + 1 & slots - 1
            if source == 0 or seen[slot] == 0:
                seen[slot] = fingerprint
                merged.starts[count + 1], merged.degrees[count] = end, degrees[row]
                kept[count] = multipliers[row] if source == 0 else 0.0
                count += 1
    return trimmed(merged, count), kept[:count]


@kernel
def components(rows: Rows, variables: int) -> Longs:
    """For each variable, the number of its part: variables that share a row share a part."""
    parents = np.arange(variables)
    for row in range(len(rows.degrees)):
        first = -1
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            root = abs(rows.literals[entry]) - 1
            while parents[root] != root:
                parents[root] = parents[parents[root]]
                root = parents[root]
            if first >= 0:
                parents[max(first, root)] = min(first, root)
            first = root if first < 0 else min(first, root)
    parts, count = np.empty(variables, np.int64), 0
    for variable in range(variables):
        parts[variable] = count if parents[variable] == variable else parts[parents[variable]]
        count += parents[variable] == variable
    return parts
