"""The transitivity clauses of rankings and partitions: `ab` and `bc` imply `ac`."""

import numpy as np
from numpy.typing import NDArray

from ja_solver.solve.jit import kernel
from ja_solver.solve.kernels.chance import State, below
from ja_solver.solve.kernels.rows import blank, trimmed
from ja_solver.solve.rows import Floats, Longs, Point, Rows, Signs

# Values are scanned as small integers, many to an instruction.
_HALF = 4096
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
    index = below(state, len(first))
    while first[index] + sign * second[index] != best:
        index = index + 1 if index + 1 < len(first) else 0
    return index


@kernel
def separate(values: Floats, member: Point, elements: int, mirror: int, state: State) -> Rows:
    """For each pair whose value differs from a member of the family, its most violated clause.

    Every violated clause has such a pair.
    """
    square = np.empty((elements, elements), np.int16)
    column = candidates = 0
    for a in range(elements):
        square[a, a] = _HALF * (mirror > 0)
        row, given, members = square[a, a + 1 :], values[column:], member[column:]
        for b in range(len(row)):
            row[b] = np.int16(min(0.5, max(-0.5, given[b])) * 2 * _HALF)
            candidates += (row[b] if members[b] else -row[b]) < _HALF - _TOLERANCE
        column += len(row)
    for low in range(0, elements, 32):
        for b in range(low, elements):
            for a in range(low, min(low + 32, b)):
                square[b, a] = mirror * square[a, b]
    found = blank(2 * candidates, 6 * candidates)
    column = count = 0
    for a in range(elements):
        for b in range(a + 1, elements):
            related = member[column]
            column += 1
            if (square[a, b] if related else -square[a, b]) >= _HALF - _TOLERANCE:
                continue
            for x, z in ((a, b), (b, a)):
                if related if x == a else mirror < 0 and not related:
                    y = _best_third(square[x], square[z], mirror, _HALF + _TOLERANCE + square[x, z], state)
                    first, middle, last = x, y, z
                elif mirror > 0 and not related:
                    y = _best_third(square[z], square[x], -1, _HALF + _TOLERANCE - square[x, z], state)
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
    found, neighbours, count = blank(most, 3 * most), np.empty(elements, np.int64), 0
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
                        return trimmed(found, 0), False
                    end = found.starts[count]
                    for first, second, sign in ((a, b, ab), (b, c, bc), (a, c, ac)):
                        if square[first, second] == 0:
                            found.literals[end] = sign * _literal(first, second, elements, 1)
                            found.weights[end] = 1
                            end += 1
                    found.starts[count + 1], found.degrees[count] = end, 1
                    count += 1
    return trimmed(found, count), True
