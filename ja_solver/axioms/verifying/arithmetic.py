"""Satisfiability of a circuit over comparisons of unbounded counts, in exact integers.

SAT proposes which comparisons hold. Where they contradict each other, a clause says so: found by lookup for two or
three of them, and otherwise by the simplex method with branching.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ja_solver.logic import FALSE, TRUE
from ja_solver.logic.integers import Bits, Gates, Integers, Sum
from ja_solver.solve import Oracle, Point, checkpoint

# Whole weights of counts, with no common divisor and the first of them positive.
_Form = tuple[tuple[int, int], ...]
_MOST_FOR_TRIANGLES = 6_000
_LEMMAS_PER_ROUND = 20_000
_UNBOUNDED = -(2**40)


class Arithmetic(Gates):
    """Gates whose sums may be over counts: whole numbers from 0 up, numbered -1, -2 and so on."""

    def __init__(self, oracle: Oracle) -> None:
        super().__init__(spend=checkpoint)
        self._oracle, oracle.circuit = oracle, self
        self._counts = 0
        self._bounds: dict[_Form, dict[int, int]] = {}
        self._scales: set[tuple[_Form, int]] = set()
        self._atoms: dict[int, tuple[_Form, int]] = {}

    def counts(self, number: int) -> Integers:
        """New counts."""
        self._counts += number
        return Integers(self, np.array([{at - self._counts: 1} for at in range(number)], object))

    def times(self, first: int, second: int) -> int:
        if min(first, second) < 0:
            raise TypeError("a product with a count is not linear")
        return super().times(first, second)

    def nonnegative(self, terms: Sum) -> int:
        weights = sorted((variable, weight) for variable, weight in terms.items() if variable != TRUE and weight)
        if not weights or weights[0][0] > 0:
            return super().nonnegative(terms)
        if weights[-1][0] > 0:
            raise TypeError("a sum mixes counts and bits")
        sign, scale = 1 if weights[0][1] > 0 else -1, math.gcd(*(weight for _, weight in weights))
        form = tuple((variable, sign * weight // scale) for variable, weight in weights)
        least = -(terms.get(TRUE, 0) // scale)
        bound = least if sign > 0 else 1 - least
        if bound <= 0 and all(weight > 0 for _, weight in form):
            return TRUE if sign > 0 else FALSE
        self._scales.add((form, scale))
        if bound not in (bounds := self._bounds.setdefault(form, {})):
            bounds[bound] = self.variable()
            self._atoms[bounds[bound]] = form, bound
        return sign * bounds[bound]

    def solve(self, goal: Bits) -> list[int] | None:
        """Values of the counts, to be indexed by their negative numbers, that meet the goal; or None."""
        literal = int(goal.values)
        for bounds in self._bounds.values():
            self.clauses += ([low, -high] for (_, low), (_, high) in pairwise(sorted(bounds.items())))
        triangles = _Triangles(self._bounds, self._scales, self._counts)
        while (point := self._oracle.solve([literal])) is not None:
            if lemmas := triangles.broken(point):
                self.clauses += lemmas
                continue
            true = [False, *point.tolist()]
            reasons = [x for x in self.reasons(literal, lambda x: true[abs(x)] == (x > 0)) if abs(x) in self._atoms]  # noqa: B023
            rows = np.zeros((len(reasons), self._counts + 1), object)
            for row, reason in zip(rows, reasons, strict=True):
                (form, bound), sign = self._atoms[abs(reason)], 1 if reason > 0 else -1
                row[[variable - 1 for variable, _ in form]] = [sign * weight for _, weight in form]
                row[-1] = -bound if reason > 0 else bound - 1
            checkpoint(len(point) // 10 + rows.size // 5)
            values, blamed = whole_solution(rows)
            if values is not None:
                return values
            self.clauses.append([-reasons[row] for row in blamed])
        return None


class _Triangles:
    """Every three compared sums that add up to nothing, so that their lower bounds cannot total more."""

    def __init__(self, bounds: dict[_Form, dict[int, int]], scales: set[tuple[_Form, int]], counts: int) -> None:
        # A side is a form or its negative, times a scale; each of its literals is a lower bound on it.
        sides = [(form, sign * scale) for form, scale in sorted(scales) for sign in (1, -1) if scale < 2**16]
        sides = sides if len(sides) <= _MOST_FOR_TRIANGLES else []
        widest = max((len(bounds[form]) for form, _ in sides), default=1)
        self._literals, self._lows = np.full((len(sides), widest), FALSE), np.full((len(sides), widest), _UNBOUNDED)
        vectors = np.zeros((len(sides), counts), np.int64)
        for side, (form, scale) in enumerate(sides):
            if max(map(abs, [*bounds[form], *(weight for _, weight in form)])) < 2**20:
                vectors[side, [variable for variable, _ in form]] = [scale * weight for _, weight in form]
                for at, (bound, literal) in enumerate(bounds[form].items()):
                    self._literals[side, at] = literal if scale > 0 else -literal
                    self._lows[side, at] = scale * (bound if scale > 0 else bound - 1)
        hashes = vectors @ np.random.default_rng(0).integers(2**62, size=counts)
        order, found = np.argsort(hashes), [np.zeros((0, 3), np.int64)]
        ordered = hashes[order]
        for at, side in enumerate(order):
            checkpoint(20 + len(order) // 30)
            wanted = -ordered[at] - ordered[at:]
            third = np.searchsorted(ordered, wanted).clip(max=len(order) - 1)
            second = np.flatnonzero((ordered[third] == wanted) & (third >= np.arange(at, len(order))))
            three = np.stack([np.full(len(second), side), order[at + second], order[third[second]]], 1)
            found.append(three[~vectors[three].sum(1).any(1)])
        self._three = np.concatenate(found)

    def broken(self, point: Point) -> list[list[int]]:
        """Clauses against the bounds of this model that contradict each other in threes."""
        checkpoint(100 + len(self._three) // 30)
        lows = np.where(Bits(Gates(), self._literals).at(point), self._lows, _UNBOUNDED)
        three = self._three[lows.max(1)[self._three].sum(1) > 0][:_LEMMAS_PER_ROUND]
        return [list(set(clause)) for clause in (-self._literals[three, lows.argmax(1)[three]]).tolist()]


def whole_solution(rows: Any) -> tuple[list[int] | None, list[int]]:
    """Whole x from 0 up with `rows @ (*x, 1) >= 0`; or else None, and the numbers of rows that have none.

    Branching need not end where x is unbounded, so call this under a budget of effort.
    """
    if odd := _odd_equalities(rows):
        return None, odd
    pending, blamed = [rows[:0]], set[int]()
    for branches in pending:
        values, scale, guilty = _simplex(np.vstack([rows, branches]))
        if values is None:
            blamed.update(row for row in guilty if row < len(rows))
            continue
        for guess in (values // scale, -(-values // scale), values):
            if (rows[:, :-1] @ guess + rows[:, -1] >= 0).all():
                return guess.tolist(), []
        column = int(np.flatnonzero(values % scale)[0])
        for sign, constant in ((-1, values[column] // scale), (1, -(values[column] // scale) - 1)):
            branch = np.zeros((1, rows.shape[1]), object)
            branch[0, [column, -1]] = sign, constant
            pending.append(np.vstack([branches, branch]))
    return None, sorted(blamed)


def _odd_equalities(rows: Any) -> list[int]:
    """Rows that pair up as equalities which no whole x meets modulo 2, as a tie among an odd number of voters."""
    numbers = {row: number for number, row in enumerate(map(tuple, rows.tolist()))}
    reduced: dict[int, tuple[int, set[int]]] = {}
    for row, number in numbers.items():
        if (opposite := numbers.get(tuple(-weight for weight in row), -1)) > number:
            bits, used = int("".join("01"[weight & 1] for weight in row), 2), {number, opposite}
            while (pivot := reduced.get(bits.bit_length())) is not None:
                bits, used = bits ^ pivot[0], used ^ pivot[1]
            if bits == 1:
                return sorted(used)
            if bits:
                reduced[bits.bit_length()] = bits, used
    return []


def _simplex(rows: Any) -> tuple[Any, int, Sequence[int]]:
    """The same over fractions: numerators and their denominator, or None and the rows at fault.

    Each row gives a basic variable, times `scale`, in the others. Pivots divide exactly, and Bland's rule ends them.
    """
    table, scale, columns = rows.copy(), 1, rows.shape[1] - 1
    basic, free = np.arange(columns, columns + len(rows)), np.arange(columns)
    while len(short := np.flatnonzero(table[:, -1] < 0)):
        table = table.astype(np.int64 if np.abs(table).max() < 2**30 else object, copy=False)
        checkpoint(40 + table.size // (10 if table.dtype == object else 200))
        stuck = short[(table[short, :-1] <= 0).all(1)]
        if len(stuck):
            row = stuck[np.count_nonzero(table[stuck, :-1][:, free >= columns], axis=1).argmin()]
            return None, 1, [int(x) - columns for x in (basic[row], *free[table[row, :-1] < 0]) if x >= columns]
        row = short[basic[short].argmin()]
        helping = np.flatnonzero(table[row, :-1] > 0)
        column = helping[free[helping].argmin()]
        pivot, across, down = int(table[row, column]), table[row].copy(), table[:, column].copy()
        table = (table * pivot - down[:, None] * across) // scale
        table[row], table[:, column] = -across, down
        table[row, column], scale = scale, pivot
        basic[row], free[column] = free[column], basic[row]
    values = np.zeros(columns, object)
    values[basic[basic < columns]] = table[basic < columns, -1].tolist()
    return values, scale, []
