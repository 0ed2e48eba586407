"""Linear rows over literals, and their encoding as gates."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from ja_solver.logic.circuit import FALSE, TRUE, Circuit

# A decision diagram propagates better than adders, but its size is linear only under such a cap.
_DIAGRAM_NODES_PER_TERM = 32


class Row(NamedTuple):
    """The true literals must weigh at least `degree`. A clause has weights and degree 1."""

    literals: Sequence[int]
    weights: Sequence[int]
    degree: int


def linear_row(terms: Iterable[tuple[int, int]], bound: int) -> Row:
    """The normal form of "these (weight, literal) terms sum to at least `bound`".

    It has each variable once, with a positive weight no larger than the degree. A row that always holds is
    empty with degree 0.
    """
    by_variable: dict[int, int] = defaultdict(int)
    for weight, literal in terms:
        if literal < 0:
            bound, weight = bound - weight, -weight
        by_variable[abs(literal)] += weight
    bound -= by_variable.pop(TRUE, 0) + sum(weight for weight in by_variable.values() if weight < 0)
    if bound <= 0:
        return Row([], [], 0)
    literals = [variable if weight > 0 else -variable for variable, weight in by_variable.items() if weight]
    weights = [min(abs(weight), bound) for weight in by_variable.values() if weight]
    divisor = math.gcd(*weights) or bound
    return Row(literals, [weight // divisor for weight in weights], -(-bound // divisor))


def at_least(circuit: Circuit, row: Row) -> int:
    """The literal that is true when the row holds."""
    if row.degree <= 0:
        return TRUE
    if row.degree > sum(row.weights):
        return FALSE
    if row.degree <= min(row.weights):
        return circuit.any(row.literals)
    terms = sorted(zip(row.weights, row.literals, strict=True), reverse=True)
    return _diagram(circuit, terms, row.degree) or _compare(circuit, binary_sum(circuit, terms), row.degree)


def _diagram(circuit: Circuit, terms: Sequence[tuple[int, int]], degree: int) -> int | None:
    """A gate for each term and each amount still needed there; None if those are too many."""
    remaining = list(accumulate(weight for weight, _ in reversed(terms)))[::-1]
    needs, room = [{degree}], _DIAGRAM_NODES_PER_TERM * len(terms)
    for (weight, _), rest in zip(terms, remaining[1:], strict=False):
        needs.append({left for need in needs[-1] for left in (need, need - weight) if 0 < left <= rest})
        room -= len(needs[-1])
        if room < 0:
            return None
    met: dict[int, int] = {}
    for (weight, literal), level in zip(reversed(terms), reversed(needs), strict=True):
        met = {
            need: circuit.any(
                [
                    met.get(need, FALSE),
                    circuit.all([literal, TRUE if need <= weight else met.get(need - weight, FALSE)]),
                ]
            )
            for need in sorted(level)
        }
    return met[degree]


def binary_sum(circuit: Circuit, terms: Iterable[tuple[int, int]]) -> list[int]:
    """The bits, lowest first, of the sum of (weight, literal) terms with positive weights."""
    columns: dict[int, deque[int]] = defaultdict(deque)
    for weight, literal in terms:
        for place in range(weight.bit_length()):
            if weight >> place & 1:
                columns[place].append(literal)
    bits: list[int] = []
    while columns:
        column = columns.pop(len(bits), deque([FALSE]))
        while len(column) > 1:
            a, b, c = column.popleft(), column.popleft(), column.popleft() if column else FALSE
            column.append(circuit.xor(circuit.xor(a, b), c))
            columns[len(bits) + 1].append(circuit.majority(a, b, c))
        bits.append(column[0])
    return bits


def _compare(circuit: Circuit, bits: Sequence[int], bound: int) -> int:
    reaches = TRUE
    for place, bit in enumerate(bits):
        reaches = circuit.all([bit, reaches]) if bound >> place & 1 else circuit.any([bit, reaches])
    return reaches
