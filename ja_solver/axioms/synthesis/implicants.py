"""A gate of a circuit, written out as a disjunction of conjunctions of its inputs."""

import math

from ja_solver.logic import FALSE, TRUE
from ja_solver.logic.integers import Gates
from ja_solver.solve import checkpoint


class TooMany(Exception):
    """A gate has more implicants than were allowed."""


class Implicants:
    """The conjunctions of cells of which one holds exactly when a gate does."""

    def __init__(self, gates: Gates, most: float = math.inf) -> None:
        self._gates, self._most = gates, most
        self._known: dict[int, list[frozenset[int]]] = {TRUE: [frozenset()], FALSE: []}

    def __call__(self, literal: int) -> list[frozenset[int]]:
        if literal not in self._known:
            ways = self._gates.ways(literal)
            terms = [frozenset([literal])] if ways is None else [term for way in ways for term in self._all(way)]
            self._known[literal] = self._minimal(terms)
        return self._known[literal]

    def _all(self, literals: list[int]) -> list[frozenset[int]]:
        pending, cells, choices = list(literals), [], []
        for literal in pending:
            if (ways := self._gates.ways(literal)) is None:
                cells.append(literal)
            elif len(ways) == 1:
                pending += ways[0]
            else:
                choices.append(literal)
        terms = [frozenset(cells)]
        for part in map(self, choices):
            terms = self._minimal([term | other for term in terms for other in part])
        return terms

    def _minimal(self, terms: list[frozenset[int]]) -> list[frozenset[int]]:
        checkpoint(5 + 2 * len(terms))
        kept: list[frozenset[int]] = []
        for term in sorted(terms, key=len):
            if not any(-literal in term for literal in term) and not any(map(term.issuperset, kept)):
                kept.append(term)
                if len(kept) > self._most:
                    raise TooMany
        return kept
