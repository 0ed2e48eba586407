"""The whole check of a proof of optimality: whole numbers, and nothing but the standard library.

Variables are 0 or 1, and numbered from 1. The literal -v stands for 1 - v. A row says that some (weight, literal)
terms add up to at least its degree. Every step of a proof is the same: take multiples of known rows away from a
sum, and see how small the rest can be.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

Terms = Sequence[Sequence[int]]
Row = tuple[Terms, int]


class Rejected(Exception):
    """The proof does not hold."""


class Claim(NamedTuple):
    """Of all points that obey the rows, none has a smaller total of its true variables' costs than this one.

    The first variables are the pairs a < b of some elements, in lexicographic order. They say that a is above b,
    where `labels` are places in a ranking, or that a is with b, where they are the groups of a partition.
    """

    costs: Sequence[int]
    rows: Sequence[Row]
    ranking: bool
    labels: Sequence[int]
    other_values: Sequence[bool]


def audit(claim: Claim, rows: Iterable[Mapping[str, Any]], cases: Sequence[Mapping[str, Any]]) -> int:
    """The least cost, if the rows and the cases prove the claim."""
    cost, known = _cost(claim), _true_rows(claim, rows)
    _require(_exhaustive(case["assume"] for case in cases), "the cases leave something out")
    floor, divisor = sum(min(0, each) for each in claim.costs), math.gcd(*claim.costs) or 1
    for number, case in enumerate(cases):
        scale, assumed = case["scale"], {abs(literal): literal > 0 for literal in case["assume"]}
        _require(scale > 0 and all(0 < v <= len(claim.costs) for v in assumed), f"case {number} is malformed")
        total, changes = _take_away(known, case["prices"], [])
        total += scale * floor
        for variable in changes.keys() | assumed.keys():
            own = scale * claim.costs[variable - 1]
            reduced = own + changes[variable]
            total += (reduced * assumed[variable] if variable in assumed else min(0, reduced)) - min(0, own)
        _require(total == case["total"], f"the prices of case {number} do not give its total")
        # Every cost is a multiple of the divisor, so a better point would be better by at least that.
        _require(total > scale * (cost - divisor), f"case {number} leaves room for a better outcome")
    return cost


def _cost(claim: Claim) -> int:
    pairs = [a < b if claim.ranking else a == b for a, b in combinations(claim.labels, 2)]
    point = [*pairs, *claim.other_values]
    _require(len(point) == len(claim.costs), "the outcome does not fit the agenda")
    _require(not claim.ranking or len(set(claim.labels)) == len(claim.labels), "the outcome has ties")
    for terms, degree in claim.rows:
        weight = sum(weight for weight, literal in terms if point[abs(literal) - 1] == (literal > 0))
        _require(weight >= degree, "the outcome breaks a constraint")
    return sum(cost for cost, value in zip(claim.costs, point, strict=True) if value)


def _true_rows(claim: Claim, rows: Iterable[Mapping[str, Any]]) -> list[Row]:
    given = {(frozenset(map(tuple, terms)), degree) for terms, degree in claim.rows}
    known: list[Row] = []
    for number, row in enumerate(rows):
        if "triangle" in row:
            a, b, c = row["triangle"]
            _require(len({a, b, c}) == 3 and 0 <= min(a, b, c) <= max(a, b, c) < len(claim.labels), "a bad triangle")
            known.append(([(1, -_pair(claim, a, b)), (1, -_pair(claim, b, c)), (1, _pair(claim, a, c))], 1))
            continue
        terms, degree = row["terms"], row["degree"]
        _require(all(0 < abs(literal) <= len(claim.costs) for _, literal in terms), f"row {number} is malformed")
        if "half_of" in row:
            # Twice the terms is even, so it is enough that it passes twice the degree less two.
            doubled = [(2 * weight, literal) for weight, literal in terms]
            total, changes = _take_away(known, [(parent, 1) for parent in row["half_of"]], doubled)
            holds = total + sum(min(0, change) for change in changes.values()) > 2 * degree - 2
        else:
            distinct = frozenset(map(tuple, terms))
            holds = len(distinct) == len(terms) and (distinct, degree) in given
        _require(holds, f"row {number} does not follow from the constraints")
        known.append((terms, degree))
    return known


def _pair(claim: Claim, a: int, b: int) -> int:
    """The literal that relates a to b."""
    if a > b:
        return -_pair(claim, b, a) if claim.ranking else _pair(claim, b, a)
    return a * len(claim.labels) - a * (a + 1) // 2 + b - a


def _take_away(known: Sequence[Row], prices: Terms, terms: Terms) -> tuple[int, Counter[int]]:
    """The terms less each row's surplus times its price, as a constant and a coefficient for each variable.

    No surplus is negative at a point that obeys the rows, so there this is at most the terms.
    """
    constant, coefficients, terms = 0, Counter[int](), list(terms)
    for row, price in prices:
        _require(0 <= row < len(known) and price >= 0, "a price is negative, or of a row not yet known")
        constant += price * known[row][1]
        terms += [(-price * weight, literal) for weight, literal in known[row][0]]
    for weight, literal in terms:
        constant += weight if literal < 0 else 0
        coefficients[abs(literal)] += weight if literal > 0 else -weight
    return constant, coefficients


def _exhaustive(assumptions: Iterable[list[int]]) -> bool:
    """Whether joining neighbours that differ in the sign of their last literal leaves one case, with no assumption."""
    stack: list[list[int]] = []
    for literals in assumptions:
        while literals and stack and stack[-1] == [*literals[:-1], -literals[-1]]:
            literals = stack.pop()[:-1]
        stack.append(literals)
    return stack == [[]]


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)
