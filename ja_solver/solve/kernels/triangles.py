"""The transitivity clauses of rankings and partitions: `ab` and `bc` imply `ac`."""

import numpy as np
from numpy.typing import NDArray

from ja_solver.solve.jit import kernel, long
from ja_solver.solve.kernels.chance import State, below
from ja_solver.solve.kernels.rows import blank, trimmed
from ja_solver.solve.rows import Floats, Indices, Longs, Point, Rows, Signs

# Values are scanned as small integers, many to an instruction.
HALF = 4096
_TOLERANCE = 3


@kernel
def _literal(a: int, b: int, elements: int, mirror: int) -> int:
    low, high = min(a, b), max(a, b)
    return (low * (2 * elements - low - 3) // 2 + high) * (1 if a < b else mirror)


@kernel
def _best_third(first: NDArray[np.int16], second: NDArray[np.int16], sign: int, floor: int, state: State) -> int:
    """An index where first + sign * second is greatest, if it passes the floor there; else -1."""
    best, factor = np.int16(floor), np.int16(sign)
    for index in range(len(first)):
        best = max(best, np.int16(first[index] + factor * second[index]))
    if best == floor:
        return -1
    # Of several equally good, take the last up to a random place, going round.
    start, size, nearest = np.int16(below(state, len(first))), np.int16(len(first)), np.int16(-1)
    for index in range(len(first)):
        turned = np.int16(np.int16(index) + start)
        turned = np.int16(turned - size) if turned >= size else turned
        nearest = max(nearest, turned if np.int16(first[index] + factor * second[index]) == best else np.int16(-1))
    return int(nearest - start + size) % len(first)


@kernel
def separate(
    values: Floats, member: Point, awake: Indices, square: NDArray[np.int16], mirror: int, state: State
) -> Rows:
    """For each pair whose value differs from a member of the family, its most violated clause.

    Every violated clause has such a pair. Only the `awake` pairs can differ, from the member or from `square`,
    which holds the values of both orders of each pair.
    """
    elements, candidates = len(square), long(0)
    pairs = np.empty((len(awake), 3), np.int32)
    for position in range(len(awake)):
        column = long(awake[position])
        if column < elements * (elements - 1) // 2:
            a = elements - 2 - (int(np.sqrt(4.0 * elements * (elements - 1) - 8 * column - 7)) - 1) // 2
            b = column + 1 - a * (2 * elements - a - 3) // 2
            value = np.int16(min(0.5, max(-0.5, values[column])) * 2 * HALF)
            square[a, b], square[b, a] = value, mirror * value
            pairs[candidates, 0], pairs[candidates, 1], pairs[candidates, 2] = a, b, member[column]
            candidates += long((value if member[column] else -value) < HALF - _TOLERANCE)
    found, count = blank(2 * candidates, 6 * candidates), long(0)
    for candidate in range(candidates):
        a, b, related = long(pairs[candidate, 0]), long(pairs[candidate, 1]), pairs[candidate, 2] > 0
        for x, z in ((a, b), (b, a)):
            if related if x == a else mirror < 0 and not related:
                y = _best_third(square[x], square[z], mirror, HALF + _TOLERANCE + square[x, z], state)
                first, middle, last = x, y, z
            elif mirror > 0 and not related:
                y = _best_third(square[z], square[x], -mirror, HALF + _TOLERANCE - square[x, z], state)
                first, middle, last = x, z, y
            else:
                continue
            if y >= 0:
                found.literals[3 * count] = -_literal(first, middle, elements, mirror)
                found.literals[3 * count + 1] = -_literal(middle, last, elements, mirror)
                found.literals[3 * count + 2] = _literal(first, last, elements, mirror)
                found.starts[count + 1], found.degrees[count] = 3 * count + 3, 1
                count += 1
    found.weights[: 3 * count] = 1
    return trimmed(found, count)


@kernel
def open_clauses(square: Signs, patterns: Longs, most: int) -> tuple[Rows, bool]:
    """The clauses that a transitively closed matrix of signs leaves open, and whether that is all of them.

    Such a clause has two open pairs, which share an element.
    """
    elements = len(square)
    found, neighbours, count = blank(most, 3 * most), np.empty(elements, np.int64), long(0)
    for shared in range(elements):
        degree = 0
        for other in range(elements):
            neighbours[degree] = other
            degree += square[shared, other] == 0 and other != shared
        for i in range(degree):
            for j in range(i + 1, degree):
                low, high = neighbours[i], neighbours[j]
                if square[low, high] == 0 and shared > low:
                    continue
                a, c = min(shared, low), max(shared, high)
                b = shared + low + high - a - c
                for pattern in range(len(patterns)):
                    ab, bc, ac = patterns[pattern, 0], patterns[pattern, 1], patterns[pattern, 2]
                    if ab == square[a, b] or bc == square[b, c] or ac == square[a, c]:
                        continue
                    if count == most:
                        return found, False
                    end = found.starts[count]
                    for first, second, sign in ((a, b, ab), (b, c, bc), (a, c, ac)):
                        if square[first, second] == 0:
                            found.literals[end] = sign * _literal(first, second, elements, sign)
                            found.weights[end] = 1
                            end += 1
                    found.starts[count + 1], found.degrees[count] = end, 1
                    count += 1
    return trimmed(found, count), True
