"""The Kemeny order of votes, or of a model's probabilities, as a query to the constraint layer."""

import math
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ja_solver import Agenda
from ja_solver.errors import InputError, excerpt, located, plural, unknown, within_limit
from ja_solver.exact import Integers, narrow, to_integers
from ja_solver.formats.files import FilePath, read_toml, suffix
from ja_solver.logic import as_formula
from ja_solver.model import RankingAgenda
from ja_solver.model.names import Names
from ja_solver.model.pairs import MAX_ELEMENTS
from ja_solver.rules.aggregation import check_tie_break, list_winners
from ja_solver.rules.winners import Solved
from ja_solver.solve import running
from prefs.consensus.cycles import broken_cycles
from prefs.consensus.result import Consensus
from prefs.grouped import Grouped
from prefs.inference.arcs import Indices
from prefs.model import Model
from prefs.pairs import Pairs
from prefs.reading.votes import read_pairs
from prefs.storage import SUFFIX, load

TIME_LIMIT = 60.0
MAX_MODEL_ITEMS = 3_000
_PROBABILITY_UNIT = Fraction(1, 10**9)
_CONSTRAINT_KEYS = ("constraints", "outcome_constraints")


@dataclass(frozen=True)
class _Support:
    """The exact weight, in `unit`s, with which each winner is preferred to its loser."""

    items: Sequence[str]
    winner: Indices
    loser: Indices
    weight: Integers
    unit: Fraction
    measure: str
    notes: tuple[str, ...] = ()


def rank(
    source: Any,
    constraints: FilePath | Iterable[Any] = (),
    *,
    limit: int | None = 10,
    tie_break: str | None = None,
    time_limit: float | None = TIME_LIMIT,
    cycles: int = 10,
    by: str | None = None,
    **reading: Any,
) -> Consensus | Grouped:
    """The exact consensus order.

    Args:
        source: Votes, or a model or its `.npz` file. `by` and `reading` are for `read_pairs`.
        constraints: Formulas over `above(a, b)`, or a TOML file that lists them under `constraints`.
        limit: The most tied orders to list. None lists them all.
        tie_break: "lex" keeps one of them.
        time_limit: Seconds after which the best order so far is returned with its bound.
        cycles: The most cycles to list.
    """
    check_tie_break(tie_break)
    if (limit is not None and limit < 1) or cycles < 0:
        raise InputError("the limit must be at least 1, and the number of cycles at least 0.")
    formulas = read_constraints(constraints)

    def solved(support: _Support, formulas: list[Any], seconds: float | None = time_limit) -> Consensus:
        with running(seconds):
            return _solve(support, Agenda.ranking(support.items, formulas), limit, tie_break, cycles)

    if isinstance(source, Model) or (isinstance(source, str | os.PathLike) and suffix(source) == SUFFIX):
        if by or any(reading.values()):
            raise InputError("the options for reading votes do not apply to a model.")
        return solved(_of_model(load(source)), formulas)
    pairs = read_pairs(source, by=by, **reading)
    if by is None:
        return solved(_of_votes(pairs), formulas)
    groups = pairs.split()
    shares = _by_group(formulas, groups)
    results: dict[str, Consensus] = {}
    with running(time_limit):
        deadline = time.monotonic() + (math.inf if time_limit is None else time_limit)
        for name, votes in groups.items():
            # A hard group leaves half of the time to those after it.
            seconds = max(deadline - time.monotonic(), 0) / min(2, len(groups) - len(results))
            results[name] = solved(_of_votes(votes), shares[name], seconds)
    return Grouped(by, results, pairs.notes)


def read_constraints(source: FilePath | Iterable[Any]) -> list[Any]:
    """The formulas of a file or a list. Text that does not end in `.toml` is one formula."""
    if isinstance(source, str) and suffix(source) != ".toml":
        return [source]
    if not isinstance(source, str | os.PathLike):
        return list(source)
    with located(source):
        keys = read_toml(source)
        for key in keys.keys() - _CONSTRAINT_KEYS:
            raise unknown("key", key, _CONSTRAINT_KEYS)
        if not keys:
            raise InputError('it is empty. Write constraints = ["above(a, b)"].')
    return [formula for given in keys.values() for formula in (given if isinstance(given, list) else [given])]


def _by_group(formulas: list[Any], groups: dict[str, Pairs]) -> dict[str, list[Any]]:
    """A constraint binds every group that has all the items that it names."""
    shares: dict[str, list[Any]] = {name: [] for name in groups}
    names = {name: Names("item", pairs.items) for name, pairs in groups.items()}
    for formula in formulas:
        items = [item for atom in as_formula(formula).atoms() for item in atom.arguments]
        if not (bound := [name for name in groups if None not in map(names[name].find, items)]):
            raise InputError(f"no group has all the items of the constraint {excerpt(formula)}. Check their spelling.")
        for name in bound:
            shares[name].append(formula)
    return shares


def _of_votes(pairs: Pairs) -> _Support:
    """A tie supports neither order."""
    within_limit(len(pairs.items), MAX_ELEMENTS, "items in an exact order (ja prefs fit scores more)")
    votes = pairs.decided()
    weights, which = np.unique(votes.weight, return_inverse=True)
    exact, unit = to_integers(map(_as_written, weights.tolist()))
    won = votes.share == 1
    winner, loser = np.where(won, votes.left, votes.right), np.where(won, votes.right, votes.left)
    ties = len(pairs) - len(votes)
    notes = (*pairs.notes, *([f"{plural(ties, 'tie')} counted for neither order."] if ties else []))
    return _Support(pairs.items, winner, loser, narrow(exact[which]), unit, "weight of the votes overruled", notes)


def _as_written(weight: float) -> Fraction:
    """The simple fraction that a float stands for, such as a list's 1/3; or else its decimal."""
    simple = Fraction(weight).limit_denominator(10_000)
    return simple if float(simple) == weight else Fraction(repr(weight))


def _of_model(model: Model) -> _Support:
    within_limit(len(model.items), MAX_MODEL_ITEMS, "items of a model")
    left, right = np.triu_indices(len(model.items), 1)
    whole = _PROBABILITY_UNIT.denominator
    chance = np.rint(model.chances(left, right) * whole).astype(np.int64)
    arcs = np.append(left, right), np.append(right, left), np.append(chance, whole - chance)
    return _Support(model.items, *arcs, _PROBABILITY_UNIT, "expected number of pairs in the wrong order")


def _solve(support: _Support, agenda: RankingAgenda, limit: int | None, tie_break: str | None, most: int) -> Consensus:
    winner, loser, family = support.winner, support.loser, agenda.family
    forward = winner < loser
    columns = family.column(np.minimum(winner, loser), np.maximum(winner, loser))
    # With every pair false, all forward votes are overruled. Making one true trades them for its backward votes.
    costs = np.zeros(family.variables, support.weight.dtype)
    np.add.at(costs, columns, np.where(forward, -support.weight, support.weight))
    winners = Solved.minimising(agenda, costs, int(support.weight[forward].sum()) * support.unit, support.unit)
    found, complete, stopped = list_winners(winners, limit, tie_break)
    found.sort(key=lambda signs: signs.tobytes())
    places = [family.labels(signs > 0) for signs in found]
    overruled = 0
    cycles: list[list[int]] = []
    if found:
        decided = np.flatnonzero(costs)
        first, second = family.pair(decided)
        won = costs[decided] < 0
        overruled, cycles = broken_cycles(np.where(won, first, second), np.where(won, second, first), places[0], most)
    status = "unfinished" if winners.stopped or (stopped and not found) else "optimal" if found else "infeasible"
    names = np.array(support.items, object)
    return Consensus(
        status,
        [names[np.argsort(place)].tolist() for place in places],
        complete,
        stopped,
        winners.score,
        winners.bound,
        support.measure,
        overruled,
        [names[cycle].tolist() for cycle in cycles],
        tie_break if complete else None,
        support.notes,
    )
