"""The judgment sets that some constraints allow: listed where they are few, and sampled where they are not."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby, islice
from typing import Any

import numpy as np

from ja_solver.axioms.agendas.conflicts import (
    Inconsistent,
    broken_chain,
    clauses_of,
    cycles,
    minimal_inconsistent,
    places,
)
from ja_solver.axioms.shapes import Array, with_complements
from ja_solver.errors import InputError
from ja_solver.logic import at_least, linear_row
from ja_solver.logic.integers import Bits, Gates
from ja_solver.model import Agenda
from ja_solver.solve import (
    Constraints,
    Oracle,
    Point,
    Rankings,
    Rows,
    checkpoint,
    effort,
    extendable,
    to_literals,
    to_signs,
)

FEW = 1024
CONFLICT_EFFORT = 400_000
_LONG_EFFORT = 3_000_000
_MOST_IN_CYCLES = 7
_MOST_WRITTEN = 200_000


class Domain:
    """The complete judgment sets on `issues` that obey the constraints."""

    def __init__(self, constraints: Constraints, issues: int) -> None:
        self.constraints, self.issues = constraints, issues
        # Rankings or partitions with no further constraint, about which much is known without search.
        self.plain = None if constraints.rows.size else constraints.family

    @classmethod
    def of(cls, points: Point) -> "Domain":
        """The domain with exactly these members."""
        domain = cls(Constraints(points.shape[1], Rows.of_clauses(list(clauses_of(points)))), points.shape[1])
        domain.listed = points
        return domain

    @cached_property
    def listed(self) -> Point | None:
        """The members, the largest judgment string first, if they are `FEW`."""
        return self.up_to(FEW)

    def up_to(self, most: int) -> Point | None:
        """The members, unless there are more than so many."""
        if self.plain and self.plain_count(min(self.plain.elements, 20)) > most:
            return None
        with Oracle(self.constraints) as oracle:
            points = [point[: self.issues] for point in islice(oracle.models(self.issues), most + 1)]
        checkpoint(100 * len(points))
        return np.unique(points, axis=0)[::-1] if len(points) <= most else None

    def first(self) -> Point:
        """One member, as the only row."""
        with Oracle(self.constraints) as oracle:
            point = oracle.solve()
        if point is None:
            raise InputError("the constraints cannot all hold.")
        return point[None, : self.issues]

    def plain_count(self, elements: int) -> int:
        """The number of rankings, or of partitions (by Bell's triangle), of so many elements."""
        if isinstance(self.plain, Rankings):
            return math.factorial(elements)
        row = np.ones(1, object)
        for _ in range(elements - 1):
            checkpoint(len(row) ** 2 // 1000)
            row = np.concatenate([row[-1:], row]).cumsum()
        return int(row[-1])

    @cached_property
    def clauses(self) -> list[list[int]] | None:
        """The constraints as clauses, unless those are too many. Variables after the issues are existential."""
        family = self.constraints.family
        return None if family and family.clauses > _MOST_WRITTEN else self.constraints.cnf().clauses

    def member(self, gates: Gates) -> Bits:
        """New variables for a point that obeys the constraints, the issues first. The `clauses` must be known."""
        assert self.clauses is not None
        variables = max(self.constraints.variables, max((abs(x) for own in self.clauses for x in own), default=0))
        shift, point = gates.variables, gates.fresh(variables)
        checkpoint(3 * len(self.clauses))
        gates.clauses += ([x + shift if x > 0 else x - shift for x in clause] for clause in self.clauses)
        return point[: self.constraints.variables]

    @cached_property
    def _rows(self) -> Rows:
        return self.constraints.written_out().rows

    def obeyed(self, point: Bits, changed: Array = None) -> Bits:
        """Whether a symbolic point obeys the constraints, or those that have a `changed` variable."""
        rows = self._rows
        if changed is not None:
            rows = rows.take(rows.totals(np.isin(rows.columns(), changed)) > 0)
        each = (
            linear_row(zip(r.weights, r.literals, strict=True), r.degree) for r in rows.renamed(point.values).each()
        )
        return Bits(point.gates, point.gates.all(at_least(point.gates, row) for row in each))

    def basis(self, tried: Iterable[int]) -> set[int]:
        """The variables of issues that determine all the others, after leaving out each one `tried` that can go."""
        with Oracle(Constraints(0)) as oracle:
            gates = oracle.circuit = Gates(spend=checkpoint)
            alike = (self.member(gates)[: self.issues] == self.member(gates)[: self.issues]).values.tolist()
            kept = dict(enumerate(alike, 1))
            for variable in tried:
                others = [literal for other, literal in kept.items() if other != variable]
                if oracle.solve([*others, -kept[variable]]) is None:
                    del kept[variable]
        return set(kept)

    @cached_property
    def long_conflict(self) -> Inconsistent | None:
        """A minimal inconsistent set of three or more: an empty one if there is none, and None if that stays open.

        The majority of three members is a member unless it contains one, so SAT decides this without a list.
        """
        if self.plain:
            return broken_chain(self.plain, range(3)) if self.plain.elements > 2 else ()
        if self.clauses is None:
            return None
        with effort(_LONG_EFFORT), Oracle(Constraints(0)) as oracle, Oracle(self.constraints) as own:
            gates = oracle.circuit = Gates(spend=checkpoint)
            majority = (self.member(gates) + self.member(gates) + self.member(gates)) > 1
            judged, helpers = majority[: self.issues], majority[self.issues :]
            while True:
                (~self.obeyed(Bits(gates, np.append(judged.values, helpers.values)))).require()
                if (point := oracle.solve()) is None:
                    return ()
                if (extension := own.solve(literals := to_literals(to_signs(judged.at(point))))) is None:
                    return tuple(sorted(own.minimal_core(literals) or (), key=abs))
                helpers = Bits.of(gates, extension[self.issues :])
        return None

    @cached_property
    def conflicts(self) -> list[Inconsistent] | None:
        """Every minimal inconsistent set but the trivial pairs, or None if they take long to list."""
        return self.conflicts_within(CONFLICT_EFFORT)

    @cached_property
    def conflicts_at_length(self) -> list[Inconsistent] | None:
        """The same, for a question that they settle at once, and which is therefore worth more effort."""
        return self.conflicts_within(_LONG_EFFORT) if self.conflicts is None else self.conflicts

    def conflicts_within(self, work: int | None) -> list[Inconsistent] | None:
        """The same, under another budget of counted work."""
        if self.plain:
            return cycles(self.plain) if self.plain.elements <= _MOST_IN_CYCLES else None
        if self.clauses is None:
            return None
        with effort(work):
            return minimal_inconsistent(self.clauses, self.issues)
        if self.listed is not None:
            with effort(work):
                return minimal_inconsistent(clauses_of(self.listed), self.issues)
        return None

    def conflicts_in(self, judgments: Array) -> Array:
        """For sets by literal and scene: whether they contain each minimal inconsistent set, trivial ones last."""
        assert self.conflicts is not None
        rows = [places(conflict, self.issues) for conflict in self.conflicts]
        rows += [[issue, self.issues + issue] for issue in range(self.issues)]
        longest = max(map(len, rows))
        return judgments[..., np.array([row + row[:1] * (longest - len(row)) for row in rows]), :].all(-2)

    def refutes(self, judgments: Array) -> Array:
        """Like `conflicts_in` for truth values, with all the ways to be inconsistent as one."""
        sets = np.moveaxis(judgments, -2, -1)
        flat = sets.reshape(-1, 2 * self.issues)
        if self.listed is not None:
            lacking = flat.astype(np.float32) @ (~with_complements(self.listed)).T.astype(np.float32)
            refuted = lacking.min(1) > 0
        else:
            accepted, rejected = np.split(flat, 2, axis=1)
            checkpoint(200 * len(flat))
            refuted = (accepted & rejected).any(1) | ~extendable(self.constraints, accepted * np.int8(1) - rejected)
        return refuted.reshape(sets.shape[:-1])[..., None, :]

    def sample(self, count: int, generator: np.random.Generator) -> Point:
        """Random members: uniform where they are `listed` or `plain`, and otherwise near uniform random points."""
        if self.listed is not None:
            return self.listed[generator.integers(len(self.listed), size=count)]
        targets = np.array([self._target(generator) for _ in range(count)], bool).reshape(count, self.issues)
        if self.plain:
            return targets
        with Oracle(self.constraints) as oracle:
            return np.array([self.near(oracle, target, generator) for target in targets], bool).reshape(targets.shape)

    def _target(self, generator: np.random.Generator) -> Point:
        checkpoint(20 + self.issues // 50)
        if not (family := self.constraints.family):
            return generator.random(self.issues) < 0.5
        if isinstance(family, Rankings):
            return family.point(generator.permutation(family.elements))
        # Stam's method: with urns drawn so, throwing each element into one gives a uniform partition.
        urns = np.arange(1, 3 * family.elements + 30)
        logs = family.elements * np.log(urns) - np.log(urns).cumsum()
        chances = np.exp(logs - logs.max())
        return family.point(generator.integers(generator.choice(urns, p=chances / chances.sum()), size=family.elements))

    def near(self, oracle: Oracle, target: Point, generator: np.random.Generator, held: Sequence[int] = ()) -> Point:
        """A member that holds these literals, which one must, and is much like the target."""
        wishes = dict.fromkeys(to_literals(to_signs(target)))
        oracle.prefer(wishes)
        while (point := oracle.solve([*held, *wishes])) is None:
            checkpoint(50)
            blamed = [literal for literal in oracle.core() if literal in wishes and literal not in held]
            del wishes[blamed[generator.integers(len(blamed))]]
        return point[: self.issues]

    def some_conflicts(self, generator: np.random.Generator) -> Iterator[Inconsistent]:
        """Minimal inconsistent sets without end, at random; an empty one where an attempt found none."""
        by_size = [list(own) for _, own in groupby(self.conflicts or (), key=len)]
        while by_size:
            own = by_size[generator.integers(len(by_size))]
            yield own[generator.integers(len(own))]
        yield self.long_conflict or ()
        with Oracle(self.constraints) as oracle:
            while True:
                point = self.sample(3, generator)
                if generator.random() < 0.5:
                    point = (point.sum(0) > 1) ^ (generator.random(self.issues) < generator.choice([0, 0.05, 0.5]))
                else:
                    point = generator.random(self.issues) < generator.choice([0.02, 0.2, 0.8, 0.98])
                    point[generator.integers(self.issues)] ^= True
                literals = generator.permutation(to_literals(to_signs(point))).tolist()
                yield tuple(sorted(oracle.minimal_core(literals) or (), key=abs))

    def around(self, conflict: Inconsistent, generator: np.random.Generator) -> Point:
        """For each literal of a minimal inconsistent set, a member that holds all the others. They are alike."""
        base = self.sample(1, generator)[0]
        others = ([literal for literal in conflict if literal != left_out] for left_out in conflict)
        with Oracle(self.constraints) as oracle:
            if self.plain and self.listed is None:
                return np.array([oracle.solve(held) for held in others])
            return np.array([base := self.near(oracle, base, generator, held) for held in others])


@lru_cache(maxsize=4)
def domains(agenda: Agenda) -> tuple[Domain, Domain]:
    """The rational ballots and the feasible outcomes: one object, where they are the same."""
    ballots = Domain(agenda.rational, len(agenda))
    return ballots, ballots if agenda.feasible is agenda.rational else Domain(agenda.feasible, len(agenda))


def random_ballots(agenda: Agenda, count: int, seed: Any = 0) -> Point:
    """Rational ballots as a boolean array, which `Profile` takes. `is_uniform` tells whether all are equally likely."""
    return domains(agenda)[0].sample(count, np.random.default_rng(seed))


def is_uniform(agenda: Agenda) -> bool:
    """Whether `random_ballots` draws every rational ballot with the same chance."""
    ballots = domains(agenda)[0]
    return not agenda.rational.rows.size or ballots.listed is not None
