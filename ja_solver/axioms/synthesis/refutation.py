"""Why no rule exists: a minimal core of instances, and a short argument from it by cases and consequences."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from ja_solver.axioms.synthesis.engine import Clause, Instance, RuleSearch
from ja_solver.solve import Constraints, Oracle, checkpoint, effort

# Further cores are tried, in the hope of a shorter argument, up to this number and this counted work.
_TRIES = 40
_EFFORT_FOR_SHORTER = 500_000


class Step(NamedTuple):
    """A literal, or with 0 a contradiction, that follows from earlier literals, its `premises`.

    It follows by an instance of the core, or else by the steps that refute its opposite.
    """

    literal: int
    premises: frozenset[int]
    instance: int | None = None
    refutation: tuple["Step", ...] = ()


class Refutation(NamedTuple):
    """A proof that no table meets the instances.

    Attributes:
        links: Instances that make two cells equal. The steps speak of equal cells by one `leader`.
        core: The other instances. Given the equalities, none can be left out.
    """

    links: list[Instance]
    leader: dict[int, int]
    core: list[Instance]
    steps: tuple[Step, ...]


def length(steps: Iterable[Step]) -> int:
    """The number of steps, nested ones included."""
    return sum(1 + length(step.refutation) for step in steps)


def refute(search: RuleSearch) -> Refutation:
    """The proof for a search that has no solution."""
    instances = list(search.clauses())
    equal = _equalities(instances)
    leader = dict[int, int]()
    for first in list(equal):
        if first not in leader:
            leader |= dict.fromkeys(_tree(equal, first), first)
    merged: dict[frozenset[int], tuple[str, Clause]] = {}
    checkpoint(4 * len(instances))
    for axiom, clause in instances:
        literals = frozenset(leader.get(abs(x), abs(x)) * (1 if x > 0 else -1) for x in clause)
        if not any(-literal in literals for literal in literals):
            merged.setdefault(literals, (axiom, clause))
    clauses, shuffler = sorted(merged, key=len), random.Random(0)

    def attempt() -> tuple[list[frozenset[int]], tuple[Step, ...]]:
        core = _minimal_core(clauses, search.cells)
        return core, _argue(core, frozenset())

    attempts = [attempt()]
    with effort(_EFFORT_FOR_SHORTER):
        while len(attempts) < _TRIES:
            shuffler.shuffle(clauses)
            attempts.append(attempt())
    chosen, steps = min(attempts, key=lambda found: length(found[1]))
    core = [search.instance(*merged[clause]) for clause in chosen]
    links = _links(equal, leader, {abs(literal) for instance in core for literal in instance.clause})
    return Refutation([search.instance(*link) for link in links], leader, core, steps)


_Graph = dict[int, dict[int, tuple[str, Clause]]]


def _equalities(instances: Sequence[tuple[str, Clause]]) -> _Graph:
    """For each cell, those that one axiom makes equal to it."""
    pairs = {(axiom, clause) for axiom, clause in instances if len(clause) == 2}
    equal: _Graph = defaultdict(dict)
    for axiom, clause in instances:
        if len(clause) == 2 and clause[0] < 0 < clause[1] and (axiom, (-clause[1], -clause[0])) in pairs:
            equal[-clause[0]][clause[1]] = axiom, clause
    return equal


def _tree(equal: _Graph, root: int) -> dict[int, int]:
    """The cells equal to the root, each with the next on a shortest way to it."""
    parents, queue = {root: root}, [root]
    for cell in queue:
        fresh = [other for other in equal[cell] if other not in parents]
        parents.update(dict.fromkeys(fresh, cell))
        queue += fresh
    return parents


def _links(equal: _Graph, leader: dict[int, int], cells: set[int]) -> list[tuple[str, Clause]]:
    """Equalities that connect those of the cells that have one leader."""
    trees, links = dict[int, dict[int, int]](), dict[tuple[str, Clause], None]()
    for cell in sorted(cells & set(leader)):
        parents = trees.get(leader[cell]) or trees.setdefault(leader[cell], _tree(equal, cell))
        while parents[cell] != cell:
            links[equal[cell][parents[cell]]] = None
            cell = parents[cell]
    return list(links)


def _minimal_core(clauses: Sequence[frozenset[int]], variables: int) -> list[frozenset[int]]:
    # A solver of their own for the few clauses of a first core makes each later query cheap.
    for minimal in (False, True):
        with Oracle(Constraints(variables + len(clauses))) as oracle:
            switches = range(variables + 1, variables + 1 + len(clauses))
            oracle.circuit.clauses += ([-switch, *clause] for switch, clause in zip(switches, clauses, strict=True))
            checkpoint(2 * len(clauses))
            core = (
                oracle.minimal_core(switches) if minimal else oracle.core() if oracle.solve(switches) is None else None
            )
        assert core is not None, "there is a rule"
        clauses = [clauses[switch - variables - 1] for switch in sorted(core)]
    return list(clauses)


def _argue(clauses: Sequence[frozenset[int]], given: frozenset[int]) -> tuple[Step, ...]:
    """Steps from the given literals to a contradiction."""
    steps: list[Step] = []
    while True:
        steps += _consequences(clauses, given.union(step.literal for step in steps))
        if steps and not steps[-1].literal:
            return _trimmed(steps)
        known = given.union(step.literal for step in steps)
        supposed = _supposition(clauses, known)
        inner = _argue(clauses, known | {supposed})
        premises = known.intersection(chain.from_iterable(step.premises for step in inner))
        if not any(supposed in step.premises for step in inner):
            return _trimmed([*steps, *inner])
        steps.append(Step(-supposed, premises, refutation=inner))


def _consequences(clauses: Sequence[frozenset[int]], known: frozenset[int]) -> list[Step]:
    """Unit propagation, breadth first so that chains are short. It ends at a contradiction."""
    steps: list[Step] = []
    while True:
        checkpoint(len(clauses))
        false, found = {-literal for literal in known}, dict[int, Step]()
        for number, clause in enumerate(clauses):
            if known.isdisjoint(clause) and len(left := clause - false) < 2:
                step = Step(min(left, default=0), frozenset(-literal for literal in clause - left), number)
                if not left:
                    return [*steps, step]
                found.setdefault(abs(step.literal), step)
        if not found:
            return steps
        steps += found.values()
        known = known.union(step.literal for step in found.values())


def _supposition(clauses: Sequence[frozenset[int]], known: frozenset[int]) -> int:
    """A literal that is soon refuted and whose opposite says much; failing that, one that says much either way."""
    uses = Counter(abs(x) for clause in clauses if known.isdisjoint(clause) for x in clause if -x not in known)
    literals = [sign * variable for variable, _ in uses.most_common(40) for sign in (1, -1)]
    follows = {literal: _consequences(clauses, known | {literal}) for literal in literals}
    refuted = {x: len(_trimmed(steps)) for x, steps in follows.items() if steps and not steps[-1].literal}
    if refuted:
        return min(refuted, key=lambda x: (-x not in refuted, refuted[x] - len(follows[-x]) * (-x not in refuted)))
    return max(literals, key=lambda x: ((1 + len(follows[x])) * (1 + len(follows[-x])), len(follows[x])))


def _trimmed(steps: Sequence[Step]) -> tuple[Step, ...]:
    """The steps that the last one rests on."""
    needed, kept = {steps[-1].literal}, []
    for step in reversed(steps):
        if step.literal in needed:
            needed |= step.premises
            kept.append(step)
    return tuple(reversed(kept))
