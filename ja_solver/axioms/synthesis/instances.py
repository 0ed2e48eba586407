"""Axioms as clauses over a table: each runs on concrete ballots, with the table's cells as the outcome.

Where the scenes are few, all their instances are added at once. Otherwise a batch is added only when the table in
hand breaks the axiom in it, and scenes with few different ballots come first.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ja_solver.axioms.agendas.domain import Domain
from ja_solver.axioms.catalogue import standard_name
from ja_solver.axioms.elections import Election, join
from ja_solver.axioms.enumeration import MAX_SCENES, Stage, stages
from ja_solver.axioms.judging import ballots_cast, elections_in
from ja_solver.axioms.registry import Axiom
from ja_solver.axioms.shapes import Array, Case, Shape
from ja_solver.axioms.synthesis.engine import RuleSearch
from ja_solver.axioms.synthesis.implicants import Implicants, TooMany
from ja_solver.axioms.synthesis.tables import Layout
from ja_solver.axioms.synthesis.windows import View, views
from ja_solver.errors import InputError
from ja_solver.logic.integers import NOT_SYMBOLIC, Bits, Gates
from ja_solver.solve import Point, Signs, checkpoint, progress

_AT_ONCE, _AT_ONCE_TO_COUNT, _BATCH, _MOST_BROKEN = 2_000, 300_000, 8_192, 1_000
_MOST_CLAUSES_EACH = 100
_MOST_SOURCES = 20_000
_FEW_CLAUSES_EACH = ("completeness", "complement-freeness", "consistency")


class Origin(NamedTuple):
    """The profiles of an instance, on some issues, and the voter `x` of its axiom, from 1 up."""

    issues: list[int]
    profiles: list[Signs]
    voter: int


@dataclass(eq=False)
class _Source:
    """The instances of an axiom in one stage of scenes, through each window of a view."""

    axiom: Axiom
    case: Case
    stage: Stage
    view: View
    layout: Layout
    cursor: int = 0
    # How many instances in a row the table in hand has met.
    met: int = 0

    @property
    def size(self) -> int:
        return int(min(self.stage.size * self.view.issues.shape[1], MAX_SCENES))

    def batches(self) -> Iterator[Array]:
        return (np.arange(start, min(start + _BATCH, self.size)) for start in range(0, self.size, _BATCH))

    def next_batch(self) -> Array:
        """A large stage is visited in strides, so that each batch is a fair sample of it."""
        start, count, size = self.cursor, min(_BATCH, self.size), self.size
        self.cursor = (start + count) % size
        stride = 1 if self.stage.size <= _BATCH else int(size * 0.618)
        while math.gcd(stride, size) > 1:
            stride += 1
        return (start * stride % size + np.arange(count) * stride % size) % size

    def elections(self, numbers: Array) -> tuple[list[Election], list[Array]]:
        """The elections of some instances, as yet without outcomes, and the cells of those."""
        windows, scenes = np.divmod(numbers, min(self.stage.size, MAX_SCENES))
        elections = elections_in(self.case.shape, self.stage.at(scenes), self.view.outcomes.conflicts_in)
        checkpoint(200 + len(numbers) * self.stage.rows * len(self.view.issues) // 30)
        sized = zip(elections, self.case.shape.sizes(self.case.sizes), strict=True)
        return elections, [self.layout.variables(*each, self.view.issues[:, windows]) for each in sized]

    def violation(self, elections: Sequence[Election], outcomes: Sequence[Array]) -> Array:
        for election, outcome in zip(elections, outcomes, strict=True):
            election.outcomes, election.wins = outcome[None], np.ones((1, 1), bool)
        try:
            return self.axiom.failures(elections)
        except NOT_SYMBOLIC as error:
            mend = "Write it with the operators & | ^ ~, sums and comparisons."
            raise InputError(f"the axiom {self.axiom.name} does not run on symbols: {error}. {mend}") from error

    def broken(self, numbers: Array, table: Point) -> Array:
        elections, cells = self.elections(numbers)
        fails = self.violation(elections, [table.ravel()[own - 1] for own in cells]).any(0)
        return numbers[np.broadcast_to(fails, numbers.shape)]

    def symbolic(self, numbers: Array, gates: Gates) -> Bits:
        """For each instance, the gate that is true when the cells break it."""
        elections, cells = self.elections(numbers)
        fails = Bits.of(gates, self.violation(elections, [Bits(gates, own) for own in cells])).any(0)
        return Bits(gates, np.broadcast_to(fails.values, numbers.shape))

    @cached_property
    def _patterns(self) -> tuple[Gates, Implicants]:
        gates = Gates(2 * len(self.view.issues) * len(self.case.shape.profiles), checkpoint)
        return gates, Implicants(gates, math.inf if self.axiom.span == "conflict" else _MOST_CLAUSES_EACH)

    def clauses(self, numbers: Array) -> tuple[Array, Array]:
        """The clauses of some instances, padded with 0, and the number of each one's instance.

        The axiom runs on the same variables in every scene, so scenes that ask the same of their cells share a gate.
        """
        (gates, implicants), (elections, cells) = self._patterns, self.elections(numbers)
        stand_ins = np.arange(1, len(cells) * len(cells[0]) + 1).reshape(len(cells), -1, 1)
        fails = Bits.of(gates, self.violation(elections, [Bits(gates, own) for own in stand_ins])).values
        terms = {fail: implicants(fail) for fail in np.unique(fails).tolist()}
        longest = max((len(term) for own in terms.values() for term in own), default=0)
        cell_of = np.broadcast_to(join([np.zeros((1, 1), np.int64), *cells]), (stand_ins.size + 1, len(numbers)))
        clauses, origins = [np.zeros((0, longest), np.int64)], [numbers[:0]]
        for fail, own in terms.items():
            scenes = np.flatnonzero(np.broadcast_to((fails == fail).any(0), numbers.shape))
            template = _padded(own, longest)
            filled = cell_of[np.abs(template)[:, None], scenes[:, None]] * -np.sign(template)[:, None]
            clauses.append(filled.reshape(len(own) * len(scenes), longest))
            origins.append(np.tile(numbers[scenes], len(own)))
        return np.concatenate(clauses), np.concatenate(origins)

    def broken_clauses(self, numbers: Array, table: Point) -> tuple[Array, Array]:
        """Likewise, with only one clause that the table breaks for each instance."""
        gates = Gates(table.size, checkpoint)
        fails = self.symbolic(numbers, gates).values.tolist()
        holds = gates.evaluator(table.ravel())
        terms = [gates.reasons(fail, holds) for fail in fails]
        return -_padded(terms, max(map(len, terms))), numbers

    def origin(self, numbers: Array, row: int) -> Origin:
        number = numbers[row]
        profiles = [next(ballots_cast(election)) for election in self.elections(np.array([number]))[0]]
        issues = self.view.issues[:, number // min(self.stage.size, MAX_SCENES)].tolist()
        return Origin(issues, profiles, self.case.sizes.get("A", 0) + 1)


def _padded(terms: Sequence[Collection[int]], width: int) -> Array:
    return np.array([[*sorted(term), *[0] * (width - len(term))] for term in terms], np.int64).reshape(
        len(terms), width
    )


class Instances:
    """Feeds a search the instances of some axioms. Unless `exhaustive`, some are out of its reach.

    An instance with many clauses becomes gates, which is fast. `for_proof`, it gives one clause at a time instead.
    """

    def __init__(
        self,
        search: RuleSearch,
        layout: Layout,
        domains: tuple[Domain, Domain],
        axioms: list[Axiom],
        for_proof: bool = False,
    ) -> None:
        self._for_proof = for_proof
        self.search, self.layout, self._domains = search, layout, domains
        self._complete = any(standard_name(axiom) == "completeness" for axiom in axioms)
        self.exhaustive = True
        self._waiting: list[_Source] = []
        for axiom in axioms:
            sources = list(self._sources(axiom))
            if axiom.throughout:
                self._add_throughout(axiom, sources)
            else:
                self._waiting += sources
        self._waiting.sort(key=lambda source: source.size)
        self._add_whole(_AT_ONCE)

    @property
    def scenes_left(self) -> int:
        """How many scenes a table must be checked on before it is known to be a rule."""
        return sum(source.size for source in self._waiting)

    def _sources(self, axiom: Axiom) -> Iterator[_Source]:
        layout, ordered = self.layout, not self.layout.anonymous
        seen, exhaustive = views(*self._domains, axiom.span if layout.independent else None, self._complete)
        self.exhaustive &= exhaustive
        shape = axiom.shape if ordered else axiom.shape.unordered()
        for voters in layout.sizes[-1:] if axiom.throughout else layout.sizes:
            for sizes in shape.layouts(voters):
                checkpoint(100)
                if len(self._waiting) > _MOST_SOURCES or not all(size in layout.sizes for size in shape.sizes(sizes)):
                    self.exhaustive &= len(self._waiting) <= _MOST_SOURCES
                    continue
                for view in seen:
                    case = Case(shape, sizes, ordered)
                    for stage in stages(case, view.ballots, simple_first=not axiom.throughout):
                        yield _Source(axiom, case, stage, view, layout)

    def _add_throughout(self, axiom: Axiom, sources: list[_Source]) -> None:
        """Each case needs an exception, which can be asked for only if all its scenes are in view."""
        for case in dict.fromkeys(tuple(source.case.sizes.items()) for source in sources):
            own = [source for source in sources if tuple(source.case.sizes.items()) == case]
            gates = Gates(self.search.cells, checkpoint)
            each = [s.symbolic(numbers, gates).values for s in own for numbers in s.batches()]
            for term in Implicants(gates)(gates.all(np.concatenate(each).tolist())):
                self.search.require(axiom.name, (-x for x in term), own[0].origin(np.zeros(1, np.int64), 0))

    def _add_whole(self, most: int) -> None:
        def whole(source: _Source) -> bool:
            return source.size <= most and all(self._add(source, numbers) for numbers in source.batches())

        self._waiting = [source for source in self._waiting if not whole(source)]

    def _add(self, source: _Source, numbers: Array, table: Point | None = None) -> bool:
        """Add instances. Those with many clauses wait, and this fails, until a `table` breaks them."""
        try:
            clauses, origins = source.clauses(numbers)
        except TooMany:
            if table is None:
                return False
            if not self._for_proof:
                self.search.forbid(source.symbolic(numbers, self.search.gates))
                return True
            clauses, origins = source.broken_clauses(numbers, table)
        self.search.require_each(source.axiom.name, clauses, partial(source.origin, origins))
        return True

    def _refutes(self, table: Point, previews: bool = True) -> bool:
        """Whether the table breaks an instance that has not been added, which then is."""
        waiting = [source for source in self._waiting if previews or not source.stage.preview]
        for source in waiting:
            source.met = 0
        while waiting := [source for source in waiting if source.met < source.size]:
            progress(f"{len(self.search):,} instances; {sum(s.size - s.met for s in waiting):,} scenes to check")
            for source in waiting:
                numbers = source.next_batch()
                if len(broken := source.broken(numbers, table)):
                    cheap = standard_name(source.axiom) in _FEW_CLAUSES_EACH
                    return self._add(source, numbers if cheap else broken[:_MOST_BROKEN], table)
                source.met += len(numbers)
        return False

    def solve(self) -> Point | None:
        """A table that meets every instance within reach, or None if there is none."""
        while (table := self.search.solve()) is not None and self._refutes(table):
            pass
        return table

    @cached_property
    def cells(self) -> list[int]:
        """The variables that some profile reads. Others stand for supporters that a settled issue cannot have."""
        if not self.layout.independent:
            return list(range(1, self.search.cells + 1))
        reading = Axiom("", "", Shape.of("A"), bool, span="issue")
        each = (s.elections(numbers)[1][0].ravel() for s in self._sources(reading) for numbers in s.batches())
        return list(np.unique(np.concatenate(list(each))).tolist())

    def rules(self) -> Iterator[Point]:
        """The table of each rule."""
        return (table for table in self.search.rules(self.cells) if not self._refutes(table, previews=False))

    def count(self) -> int:
        """The number of rules."""
        self._waiting = [source for source in self._waiting if not source.stage.preview]
        if self.scenes_left <= _AT_ONCE_TO_COUNT:
            self._add_whole(_AT_ONCE_TO_COUNT)
        return sum(1 for _ in self.rules()) if self._waiting else self.search.count(self.cells)
