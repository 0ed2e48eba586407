"""Minimal inconsistent sets: the negations of the prime implicates of the constraints, over the issues."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, pairwise, permutations, starmap

import numpy as np

from ja_solver.solve import Family, Point, checkpoint

# Literals that cannot all hold, by rising issue.
Inconsistent = tuple[int, ...]


def minimal_inconsistent(clauses: Iterable[Iterable[int]], issues: int) -> list[Inconsistent]:
    """All of them but the pairs of an issue and its complement, smallest first.

    This is Tison's method: resolve on each variable in turn, keeping only minimal clauses. Once a variable that is
    no issue has had its turn, its clauses go.
    """
    return _in_order(
        {tuple(sorted((-x for x in clause), key=abs)) for clause in _resolved(clauses, range(1, issues + 1), True)}
    )


def projected(clauses: Iterable[Iterable[int]], kept: Container[int]) -> set[frozenset[int]]:
    """Clauses over the kept variables, whose models are those that some model of all the clauses extends."""
    return _resolved(clauses, kept, False)


def _resolved(clauses: Iterable[Iterable[int]], kept: Container[int], on_kept_too: bool) -> set[frozenset[int]]:
    store = _Minimal()
    for clause in sorted(map(frozenset, clauses), key=len):
        store.add(clause)
    waiting = {abs(literal) for literal in store.having if on_kept_too or abs(literal) not in kept}

    def growth(variable: int) -> tuple[bool, int, int]:
        return variable in kept, len(store.with_(variable)) * len(store.with_(-variable)), -variable

    while waiting:
        checkpoint(len(waiting))
        waiting.remove(variable := min(waiting, key=growth))
        positive, negative = (sorted(store.with_(side), key=sorted) for side in (variable, -variable))
        for clause in positive:
            checkpoint(len(negative))
            clashing = {-literal for literal in clause} - {-variable}
            for other in negative:
                if clashing.isdisjoint(other):
                    store.add((clause | other) - {variable, -variable})
        if variable not in kept:
            store.remove(store.with_(variable) | store.with_(-variable))
    return set(chain.from_iterable(store.having.values()))


def cycles(family: Family) -> list[Inconsistent]:
    """The same of rankings or partitions: a chain of related elements whose ends are not related."""
    chains = (c for size in range(3, family.elements + 1) for c in permutations(range(family.elements), size))
    return _in_order({broken_chain(family, elements) for elements in chains})


def broken_chain(family: Family, elements: Sequence[int]) -> Inconsistent:
    """That each element is related to the next, but the first not to the last."""
    checkpoint(2 * len(elements))
    links = starmap(family.literal, pairwise(elements))
    return tuple(sorted([*links, -family.literal(elements[0], elements[-1])], key=abs))


def _in_order(conflicts: Iterable[Inconsistent]) -> list[Inconsistent]:
    return sorted(conflicts, key=lambda literals: (len(literals), [abs(x) for x in literals], literals))


def clauses_of(points: Point) -> Iterator[list[int]]:
    """Clauses whose models are exactly these rows: one for each dead end of their tree of prefixes."""
    pending = [(points, list[int]())]
    while pending:
        rows, clause = pending.pop()
        if not len(rows):
            yield clause
        elif (column := len(clause)) < points.shape[1]:
            checkpoint(10)
            true = rows[:, column]
            pending += [(rows[true], [*clause, -column - 1]), (rows[~true], [*clause, column + 1])]


def places(literals: Iterable[int], issues: int) -> list[int]:
    """Where literals stand on an axis that has the issues and then their complements."""
    return [literal - 1 if literal > 0 else issues - literal - 1 for literal in literals]


def literal_at(place: int | np.integer, issues: int) -> int:
    """The inverse of `places`."""
    return int(place + 1 if place < issues else issues - place - 1)


class _Minimal:
    """Clauses of which none contains another."""

    def __init__(self) -> None:
        self.having: dict[int, set[frozenset[int]]] = {}
        # Each clause under one of its literals only, so that a search for subsets meets it once.
        self._filed: dict[int, set[frozenset[int]]] = {}

    def with_(self, literal: int) -> set[frozenset[int]]:
        return self.having.get(literal, set())

    def add(self, clause: frozenset[int]) -> None:
        shelves = [self._filed.get(literal, ()) for literal in clause]
        checkpoint(15 + sum(map(len, shelves)) // 5)
        if any(map(clause.issuperset, chain.from_iterable(shelves))):
            return
        self.remove(set.intersection(*sorted(map(self.with_, clause), key=len)))
        for literal in clause:
            self.having.setdefault(literal, set()).add(clause)
        self._filed.setdefault(max(clause), set()).add(clause)

    def remove(self, clauses: set[frozenset[int]]) -> None:
        for clause in clauses:
            self._filed[max(clause)].remove(clause)
            for literal in clause:
                self.having[literal].remove(clause)
