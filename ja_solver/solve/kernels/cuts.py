"""{0, 1/2} cuts (Caprara and Fischetti): add up rows so that every weight is even, halve, and round the degree up.

The values break such a cut if the total degree is odd and the rows' slacks sum to less than 1. A variable's nearer
bound counts as a row too. Gaussian elimination modulo 2, tightest rows first, finds the sums that are even.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ja_solver.solve.jit import kernel, long
from ja_solver.solve.kernels.rows import blank, trimmed
from ja_solver.solve.rows import Floats, Longs, Rows

FRACTIONAL = 0.03
# Long cuts slow the ascent down for little gain.
_SLACK_PER_ENTRY = 0.0015
_MOST_ENTRIES = 300
_HEAVIEST_DEGREE = 1 << 20


@kernel
def slacks_and_parities(rows: Rows, values: Floats) -> tuple[Floats, Longs]:
    """Each row's slack once its nearly whole variables are evened out, and the parity of its degree.

    Variables are counted from their nearer bounds.
    """
    starts, literals, weights, degrees = rows
    slacks, parities = np.empty(len(degrees)), np.empty(len(degrees), np.int64)
    for row in range(len(degrees)):
        slack, parity = -float(degrees[row]), degrees[row]
        for entry in range(starts[row], starts[row + 1]):
            value = values[abs(literals[entry]) - 1] * (1 if literals[entry] > 0 else -1)
            slack += weights[entry] * (0.5 + value)
            parity += weights[entry] * (value > 0 or (value == 0 and literals[entry] < 0))
            if weights[entry] & 1 and 0.5 - abs(value) <= FRACTIONAL:
                slack += 0.5 - abs(value)
        slacks[row] = max(0.0, slack) + _SLACK_PER_ENTRY * (starts[row + 1] - starts[row])
        slacks[row] += degrees[row] > _HEAVIEST_DEGREE
        parities[row] = parity & 1
    return slacks, parities


@kernel
def odd_sums(rows: Rows, bits: Longs, slacks: Floats, parities: Longs, order: Longs) -> tuple[Longs, Longs, Floats]:
    """Sets of rows that give broken cuts, as ranges and row numbers, and how good each looks.

    `bits` numbers the fractional variables. Their bounds follow the rows in `slacks` and `order`.
    """
    starts, literals, weights, degrees = rows
    size = len(slacks) - len(degrees)
    words = size // 64 + 1
    # A vector has a bit for each variable, then one for each pivot whose owner it includes, then the parity.
    basis, vector = np.empty((size, 2 * words + 1), np.int64), np.empty(2 * words + 1, np.int64)
    owners, count = np.full(size, -1, np.int64), 0
    ranges, merits = np.zeros(len(order) + 1, np.int64), np.empty(len(order))
    members = np.empty(40 * len(order) + size + 1, np.int64)
    for row in order:
        vector[:] = 0
        if row < len(degrees):
            vector[-1] = parities[row]
            for entry in range(starts[row], starts[row + 1]):
                bit = bits[abs(literals[entry]) - 1]
                if bit >= 0:
                    vector[bit >> 6] |= (weights[entry] & 1) << (bit & 63)
        else:
            vector[row - len(degrees) >> 6] = 1 << (row - len(degrees) & 63)
        pivot = -1
        for word in range(words):
            while vector[word] != 0 and pivot < 0:
                bit = 64 * word + trailing_zeros(vector[word])
                if owners[bit] < 0:
                    pivot = bit
                    continue
                other = basis[bit]
                for place in range(len(vector)):
                    vector[place] ^= other[place]
        if pivot >= 0:
            vector[words + (pivot >> 6)] ^= 1 << (pivot & 63)
            owners[pivot] = row
            for place in range(len(vector)):
                basis[pivot, place] = vector[place]
        elif vector[-1] and ranges[count] <= 40 * len(order):
            slack, end = slacks[row], ranges[count] + 1
            members[end - 1] = row
            for word in range(words):
                rest = vector[words + word]
                while rest != 0 and slack < 1:
                    members[end] = owners[64 * word + trailing_zeros(rest)]
                    slack, end, rest = slack + slacks[members[end]], end + 1, rest & rest - 1
            if slack < 0.9:
                merits[count], ranges[count + 1] = (1 - slack) ** 2 / (end - ranges[count]), end
                count += 1
    return ranges, members, merits[:count]


@kernel
def halve(rows: Rows, ranges: Longs, members: Longs, chosen: Longs, values: Floats) -> Rows:
    """The cuts of the chosen sets of rows. Each is valid whatever the sets are."""
    starts, literals, weights, degrees = rows
    cuts, sums, count = (
        blank(len(chosen), len(chosen) * _MOST_ENTRIES + 1),
        np.zeros(len(values), np.int64),
        long(0),
    )
    for number in chosen:
        degree, end, negated = 0, cuts.starts[count], 0
        last = end + _MOST_ENTRIES
        for collecting in range(2):
            for row in members[ranges[number] : ranges[number + 1]]:
                if row >= len(degrees):
                    continue
                degree += 0 if collecting else degrees[row]
                for entry in range(starts[row], starts[row + 1]):
                    column = abs(literals[entry]) - 1
                    if not collecting:
                        sums[column] += weights[entry] if literals[entry] > 0 else -weights[entry]
                        degree -= 0 if literals[entry] > 0 else weights[entry]
                        continue
                    weight, sums[column] = sums[column], 0
                    if weight & 1:
                        weight, degree = (weight - 1, degree - 1) if values[column] > 0 else (weight + 1, degree)
                    if weight != 0:
                        cuts.literals[end] = column + 1 if weight > 0 else -column - 1
                        cuts.weights[end] = abs(weight) // 2
                        negated, end = negated - min(0, weight // 2), min(last, end + 1)
        cuts.starts[count + 1], cuts.degrees[count] = end, (degree + 1) // 2 + negated
        count += cuts.starts[count] < end < last
    return trimmed(cuts, count)
