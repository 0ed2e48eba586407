"""Points that make a subset-maximal set of literals true, level after level."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ja_solver.logic import TRUE
from ja_solver.solve.constraints import Constraints
from ja_solver.solve.control import progress
from ja_solver.solve.families import Rankings
from ja_solver.solve.rows import Indices, Point, to_literals, to_signs
from ja_solver.solve.sat import Oracle
from ja_solver.solve.solutions import Solutions, distinct

LARGE_RANKING = 10
_ORDERS_TRIED = 16


class Maximal(Solutions):
    """The points that no other beats.

    One point beats another if, at the first level where their true literals differ, it has a proper superset.
    These are the outcomes of adopting literals greedily, over all orders within the levels (Brewka's preferred
    subtheories), and no order is ever enumerated.
    """

    def __init__(self, constraints: Constraints, levels: Sequence[Indices], shown: int) -> None:
        self.constraints, self.shown = constraints, shown
        self._levels = [level for level in levels if len(level)]
        self.point = next(self._adopting(), None)
        if self.point is None:
            with Oracle(constraints) as oracle:
                self._prefer(oracle)
                start = oracle.solve()
                self.point = None if start is None else self._raise(oracle, start, [])

    def __iter__(self) -> Iterator[Point]:
        first = [] if self.point is None else [self.point]
        return distinct(chain(first, self._adopting(skip=1), self._by_exclusion()), self.shown)

    def _adopting(self, skip: int = 0) -> Iterator[Point]:
        """Some members, with no SAT, where nothing but transitivity binds a ranking. They may repeat."""
        family = self.constraints.family
        if not (isinstance(family, Rankings) and self.constraints.only_family):
            return
        for seed in range(skip, _ORDERS_TRIED if family.elements >= LARGE_RANKING else 0):
            orders = map(np.random.default_rng(seed).permutation, self._levels)
            yield family.adopt(np.concatenate([np.zeros(0, np.int64), *orders]))

    def _by_exclusion(self) -> Iterator[Point]:
        with Oracle(self.constraints) as oracle:
            point = self.point
            while point is not None:
                yield point
                self._exclude_beaten(oracle, point)
                oracle.circuit.add(to_literals(-to_signs(point[: self.shown])))
                self._prefer(oracle)
                start = oracle.solve()
                point = None if start is None else self._raise(oracle, start, [])

    def find(self, extra: Constraints) -> Point | None:
        switch = max(self.constraints.variables, extra.variables) + 1
        switched = extra.rows.unless(np.full(extra.rows.size, -switch))
        with Oracle(self.constraints.with_rows(switched, switch)) as oracle:
            self._prefer(oracle)
            while (start := oracle.solve([switch])) is not None:
                candidate = self._raise(oracle, start, [switch])
                best = self._raise(oracle, candidate, [])
                if all((_true(level, best) == _true(level, candidate)).all() for level in self._levels):
                    return candidate
                self._exclude_beaten(oracle, best)
        return None

    def _prefer(self, oracle: Oracle) -> None:
        oracle.prefer(literal for level in reversed(self._levels) for literal in level.tolist())

    def _raise(self, oracle: Oracle, point: Point, given: list[int]) -> Point:
        """A point that equals or beats this one, and that nothing with the given literals beats."""
        adopted, decided = list(given), set[int]()
        for number, level in enumerate(self._levels, 1):
            progress(f"level {number:,} of {len(self._levels):,}")
            waiting = level[~np.isin(np.abs(level), list(decided))]
            while True:
                held = _true(waiting, point)
                adopted += waiting[held].tolist()
                decided.update(np.abs(waiting[held]).tolist())
                waiting = waiting[~np.isin(np.abs(waiting), np.abs(waiting[held]))]
                if not len(waiting):
                    break
                wanted = int(waiting[0])
                if (better := oracle.solve([*adopted, wanted])) is not None:
                    point = better
                else:
                    waiting = waiting[1:]
                    adopted.append(-wanted)
                    decided.add(abs(wanted))
        return point

    def _exclude_beaten(self, oracle: Oracle, point: Point) -> None:
        circuit, level_so_far = oracle.circuit, TRUE
        for level in self._levels:
            held = _true(level, point)
            keeps_all = circuit.all(level[held].tolist())
            circuit.add([-level_so_far, keeps_all, *level[~held].tolist()])
            level_so_far = circuit.all([level_so_far, keeps_all])


def _true(literals: Indices, point: Point) -> Point:
    held: Point = point[np.abs(literals) - 1] == (literals > 0)
    return held
