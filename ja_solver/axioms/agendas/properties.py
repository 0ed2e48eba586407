"""The properties of an agenda that decide which rules are possible on it, and the theorems that say how."""

import math
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np

from ja_solver.axioms.agendas.conflicts import Inconsistent, broken_chain, projected
from ja_solver.axioms.agendas.counting import count_models
from ja_solver.axioms.agendas.domain import CONFLICT_EFFORT, Domain
from ja_solver.axioms.agendas.quotas import is_safe
from ja_solver.solve import Constraints, Oracle, Rankings, checkpoint, effort, to_literals
from ja_solver.solve.screening import consequences

# Rankings and partitions of more elements have the same properties as those of this many.
_TYPICAL_ELEMENTS = 4


class Properties:
    """What the minimal inconsistent sets say of a domain. None is not known, or, where an issue is settled, undefined.

    If the sets take more than `work` to list, some are found at random, and only what those prove is reported.
    """

    def __init__(self, domain: Domain, work: int = CONFLICT_EFFORT) -> None:
        self.domain, self._work = domain, work
        self._typical = domain
        if domain.plain and domain.plain.elements > _TYPICAL_ELEMENTS:
            family = type(domain.plain)(_TYPICAL_ELEMENTS)
            self._typical = Domain(Constraints(family.variables, family=family), family.variables)

    @cached_property
    def _listing(self) -> tuple[list[Inconsistent], bool]:
        if (conflicts := self._typical.conflicts_within(self._work)) is not None:
            return conflicts, True
        found = set[Inconsistent]()
        with effort(self._work // 2):
            found.update(self.domain.some_conflicts(np.random.default_rng(0)))
        return sorted(filter(None, found), key=lambda conflict: (len(conflict), conflict)), False

    @property
    def complete(self) -> bool:
        """Whether every minimal inconsistent set is accounted for."""
        return self._listing[1]

    @cached_property
    def conflicts(self) -> list[Inconsistent]:
        """The nontrivial minimal inconsistent sets, or some of them."""
        if self._typical is self.domain:
            return self._listing[0]
        assert self.domain.plain
        assert self._typical.plain
        pairs = [self._typical.plain.pair(column) for column in range(self._typical.issues)]
        renamed = [self.domain.plain.literal(*pair) for pair in pairs]
        some = [tuple(renamed[abs(x) - 1] * (1 if x > 0 else -1) for x in own) for own in self._listing[0]]
        return self.domain.conflicts or some

    @cached_property
    def conflict_count(self) -> int | None:
        """How many there are: of rankings the directed cycles, of partitions the cycles with one pair apart."""
        if not (family := self.domain.plain):
            return len(self.conflicts) if self.complete else None
        total, paths = 0, family.elements * (family.elements - 1)
        for size in range(3, family.elements + 1):
            paths *= family.elements - size + 1
            total += paths // (size if isinstance(family, Rankings) else 2)
        return total

    @cached_property
    def largest(self) -> int | None:
        """The size of the largest."""
        if self.domain.plain and self.conflicts:
            return self.domain.plain.elements
        return max(map(len, self.conflicts), default=0) if self.complete else None

    @cached_property
    def ballots(self) -> int | None:
        """The number of members."""
        with effort(self._work):
            if self.domain.plain:
                return self.domain.plain_count(self.domain.plain.elements)
            if self.domain.listed is not None:
                return len(self.domain.listed)
            if self.domain.clauses is not None:
                with effort(self._work // 4):
                    # Issues that are formulas over others multiply the work, and not the count.
                    if len(basis := self.domain.basis(range(self.domain.issues, 0, -1))) < self.domain.issues:
                        return count_models(projected(self.domain.clauses, basis), basis)
                return count_models(self.domain.clauses, range(1, self.domain.issues + 1))
        return None

    def _none_is(self, exception: Iterator[bool]) -> bool | None:
        return False if any(exception) else self.complete or None

    @cached_property
    def median(self) -> bool | None:
        if self.complete:
            return all(len(conflict) <= 2 for conflict in self.conflicts)
        return None if self.domain.long_conflict is None else not self.domain.long_conflict

    @cached_property
    def simplified_median(self) -> bool | None:
        known = set(self.conflicts)
        lone = (self.complete and tuple(-x for x in conflict) not in known for conflict in known)
        return False if any(lone) else self._none_is(len(conflict) != 2 for conflict in known)

    @cached_property
    def syntactic_simplified_median(self) -> bool | None:
        return self._none_is(True for _ in self.conflicts)

    @cached_property
    def settled(self) -> list[int]:
        """The literals that every member holds."""
        if self.complete:
            return [-conflict[0] for conflict in self.conflicts if len(conflict) == 1]
        with Oracle(self.domain.constraints) as oracle:
            forced = consequences(oracle, np.zeros(self.domain.issues, np.int8))
        return [] if forced is None else to_literals(forced)

    @cached_property
    def _components(self) -> list[set[int]]:
        import networkx as nx

        return list(nx.strongly_connected_components(entailment_graph(self._listing[0], self._typical.issues)))

    def _if_shown(self, shown: bool) -> bool | None:
        return None if self.settled or not (shown or self.complete) else shown

    @cached_property
    def blocked(self) -> bool | None:
        return self._if_shown(any(-literal in part for part in self._components for literal in part))

    @cached_property
    def totally_blocked(self) -> bool | None:
        return self._if_shown(len(self._components) == 1)

    @cached_property
    def even_negatable(self) -> bool | None:
        # If negating an even number of members ever makes such a set consistent, negating two of some set does.
        with Oracle(self._typical.constraints) as oracle:
            negated = ([-x if x in two else x for x in own] for own in self._listing[0] for two in combinations(own, 2))
            return self._if_shown(any(oracle.solve(literals) is not None for literals in negated))

    @cached_property
    def parts(self) -> list[Sequence[int]] | None:
        """The finest split of the issues into sets that do not constrain each other."""
        import networkx as nx

        if self.domain.plain and self.conflicts:
            return [range(self.domain.issues)]
        graph = nx.empty_graph(self.domain.issues)
        for conflict in self.conflicts:
            nx.add_path(graph, [abs(literal) - 1 for literal in conflict])
        parts = sorted(map(sorted, nx.connected_components(graph)))
        return list(parts) if self.complete or len(parts) == 1 else None

    def safe_quotas(self, voters: int) -> tuple[list[int], list[int]] | None:
        """The K from 1 up for which `quota:K`, and those for which `supermajority:K`, is always consistent."""
        if not self.complete:
            return None
        conflicts = [*self.conflicts, *[(-1, 1)] * (len(self.settled) < self.domain.issues)]
        if (family := self.domain.plain) and family.elements > 2:
            conflicts += [broken_chain(family, range(family.elements)[::step]) for step in (1, -1)]
        quotas = np.arange(1, voters + 1)
        complete, either_way = (is_safe(conflicts, quotas, other, voters) for other in (voters + 1 - quotas, quotas))
        return quotas[complete].tolist(), quotas[either_way].tolist()


def entailment_graph(conflicts: Sequence[Inconsistent], issues: int) -> Any:
    """The literals, with an arrow from each member of a conflict to the complement of each other member."""
    import networkx as nx

    graph = nx.empty_graph([*range(1, issues + 1), *range(-1, -issues - 1, -1)], nx.DiGraph)
    for conflict in conflicts:
        checkpoint(math.perm(len(conflict), 2))
        graph.add_edges_from((first, -second) for first, second in permutations(conflict, 2))
    return graph


class _Dictatorships(NamedTuple):
    """For three voters or more, the rational, unanimous rules with these axioms are the dictatorships exactly if..."""

    axioms: tuple[str, ...]
    condition: dict[str, bool]
    words: str
    source: str

    def applies(self, properties: Properties) -> bool | None:
        met = [
            None if (own := getattr(properties, key)) is None else own == value for key, value in self.condition.items()
        ]
        return None if properties.settled else False if False in met else None if None in met else True

    def __str__(self) -> str:
        *others, last = "completeness", "consistency", "unanimity", *self.axioms
        return f"{', '.join(others)} and {last}"


_NEGATABLE = {"even_negatable": True}
_DICTATORSHIPS = (
    _Dictatorships(
        ("independence",),
        {"totally_blocked": True} | _NEGATABLE,
        "totally blocked and even-number negatable",
        "Dokow and Holzman",
    ),
    _Dictatorships(("independence", "monotonicity"), {"totally_blocked": True}, "totally blocked", "Nehring and Puppe"),
    _Dictatorships(
        ("systematicity",), {"median": False} | _NEGATABLE, "not median, and even-number negatable", "Dietrich and List"
    ),
    _Dictatorships(("systematicity", "monotonicity"), {"median": False}, "not median", "Nehring and Puppe"),
)


def dictatorship_theorem(domain: Domain, axioms: Collection[str | None], voters: int) -> str | None:
    """The theorem by which no rule for so many voters meets these axioms, if there is one."""
    given = {*axioms, *["independence"] * ("systematicity" in axioms)}
    needed = {"completeness", "consistency", "unanimity", "independence"}
    if voters < 2 or not given >= needed or not given & {"non-dictatorship", "anonymity"}:
        return None
    if isinstance(domain.plain, Rankings) and domain.plain.elements > 2:
        return f"On rankings of three or more alternatives, only dictatorships meet {_DICTATORSHIPS[0]} (Arrow)."
    properties = Properties(domain)
    for theorem in _DICTATORSHIPS if voters > 2 else ():
        if given.issuperset(theorem.axioms) and theorem.applies(properties):
            return f"The agenda is {theorem.words}, so only dictatorships meet {theorem} ({theorem.source})."
    return None


def consequences_of(properties: Properties) -> Iterator[str]:
    """What the theorems say of the agenda, as far as its properties are known."""
    if properties.median:
        yield "The majority is consistent for every number of voters (Nehring and Puppe)."
    elif properties.median is False:
        safe = {None: "3 and for 5 or more voters", 3: "3 and for 5 or more voters, but not for 4"}.get(
            properties.largest, "3 or more voters"
        )
        yield f"The majority can be inconsistent for {safe} (Nehring and Puppe; Dietrich and List)."
    for theorem in _DICTATORSHIPS:
        if (applies := theorem.applies(properties)) is not None:
            who = "only dictatorships meet" if applies else "a rule that is no dictatorship can meet"
            yield f"For 3 or more voters, {who} {theorem} ({theorem.source})."
    if properties.blocked is not None:
        when = "For some number of voters, no" if properties.blocked else "For every number of voters, some"
        yield f"{when} anonymous rule meets {_DICTATORSHIPS[1]} (Nehring and Puppe)."
    for kind, safe_for in (("neutral", "simplified_median"), ("independent", "syntactic_simplified_median")):
        if not properties.settled and (safe_here := getattr(properties, safe_for)) is not None:
            claim = "every {} is consistent" if safe_here else "some {} is inconsistent"
            rule = f"complete, complement-free, anonymous and {kind} rule"
            yield f"For an odd number of voters from 3 up, {claim.format(rule)} (Endriss, Grandi and Porello)."
