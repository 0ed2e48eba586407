"""Exact model counting, by splitting into independent components whose counts are remembered."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator
from decimal import MAX_EMAX, Context
from itertools import chain

from ja_solver.solve import checkpoint

_Clauses = frozenset[frozenset[int]]
_MOST_REMEMBERED = 5_000_000


def count_models(clauses: Iterable[Iterable[int]], shown: Iterable[int]) -> int:
    """The number of assignments to the shown variables that some model of the clauses has."""
    counted, known, remembered = frozenset(shown), dict[_Clauses, int](), 0

    def under(formula: _Clauses, units: list[int], variables: frozenset[int]) -> Generator[_Clauses, int, int]:
        if (simplified := _propagate(formula, units)) is None:
            return 0
        rest, assigned = simplified
        total = 1 << len(variables - assigned - _variables(rest))
        for component in _components(rest):
            if not (total := total * (known[component] if component in known else (yield component))):
                break
        return total

    def split(component: _Clauses) -> Generator[_Clauses, int, int]:
        nonlocal remembered
        uses = Counter(map(abs, chain.from_iterable(component)))
        variables = counted.intersection(uses)
        variable = max(variables or uses, key=lambda variable: (uses[variable], variable))
        total = yield from under(component, [variable], variables)
        if variables or not total:
            total += yield from under(component, [-variable], variables)
        if (remembered := remembered + len(component)) > _MOST_REMEMBERED:
            known.clear()
            remembered = 0
        known[component] = total
        return total

    # Generators on a list stand in for recursion, whose depth would be the number of variables.
    stack, answer = [under(frozenset(map(frozenset, clauses)), [], counted)], None
    while stack:
        try:
            stack.append(split(stack[-1].send(answer)))  # type: ignore[arg-type]
            answer = None
        except StopIteration as finished:
            stack.pop()
            answer = finished.value
    assert answer is not None
    return int(answer)


def _variables(formula: _Clauses) -> frozenset[int]:
    return frozenset(map(abs, chain.from_iterable(formula)))


def _propagate(formula: _Clauses, units: list[int]) -> tuple[_Clauses, frozenset[int]] | None:
    """What is left after unit propagation, and the variables that it set; None on a conflict."""
    true, assigned = {*units, *(literal for clause in formula if len(clause) == 1 for literal in clause)}, set[int]()
    while true:
        checkpoint(len(formula))
        false = {-literal for literal in true}
        if true & false:
            return None
        assigned.update(map(abs, true))
        formula = frozenset(c if false.isdisjoint(c) else c - false for c in formula if true.isdisjoint(c))
        true = {literal for clause in formula if len(clause) == 1 for literal in clause}
    return None if frozenset() in formula else (formula, frozenset(assigned))


def _components(formula: _Clauses) -> Iterator[_Clauses]:
    checkpoint(2 * len(formula))
    clauses_with = defaultdict(list)
    for clause in formula:
        for literal in clause:
            clauses_with[abs(literal)].append(clause)
    while clauses_with:
        pending = clauses_with.popitem()[1]
        component = set(pending)
        while pending:
            for literal in pending.pop():
                fresh = [clause for clause in clauses_with.pop(abs(literal), ()) if clause not in component]
                component.update(fresh)
                pending += fresh
        yield frozenset(component)


def spell_count(count: int | None) -> str:
    """A count for people, who have no use for all the digits of a vast one."""
    if count is None:
        return "unknown"
    return f"{count:,}" if count < 10**21 else f"about {Context(Emax=MAX_EMAX).create_decimal(count):.3e}"


def as_json(count: int | None) -> int | str | None:
    """The count itself, unless it has more digits than Python reads as JSON."""
    return count if count is None or count < 10**4000 else spell_count(count).removeprefix("about ")
