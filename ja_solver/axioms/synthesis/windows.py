"""The few issues at a time on which an axiom can be checked, once a rule is independent."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ja_solver.axioms.agendas.conflicts import clauses_of
from ja_solver.axioms.agendas.domain import FEW, Domain, domains
from ja_solver.axioms.shapes import Array
from ja_solver.model import Agenda, PairAgenda
from ja_solver.solve import Oracle, Point, checkpoint

_MOST_WINDOWS = 500_000


class View(NamedTuple):
    """Windows on the agenda, by issue and window, through which its ballots and its outcomes look the same."""

    issues: Array
    ballots: Point
    outcomes: Domain


def views(ballots: Domain, outcomes: Domain, span: str | None, complete: bool) -> tuple[list[View], bool]:
    """Views for an axiom with this span, and whether they show every violation of it.

    If outcomes are `complete`, a ranking or partition that is wrong is so on three elements.
    """
    issues, family = ballots.issues, ballots.plain if ballots is outcomes else None
    if span is None:
        whole = [] if ballots.listed is None else [View(np.arange(issues)[:, None], ballots.listed, outcomes)]
        return whole, bool(whole)
    groups: list[Iterable[Sequence[int]]] = [[(issue,) for issue in range(issues)]]
    exhaustive = True
    if span == "pair" and issues > 1:
        exhaustive = issues**2 <= 2 * _MOST_WINDOWS
        groups = [_first(combinations(range(issues), 2))]
    elif span == "conflict" and family and (complete or outcomes.conflicts is None):
        exhaustive = complete and family.elements**3 <= 6 * _MOST_WINDOWS
        triples = np.array(_first(combinations(range(family.elements), 3)), np.int64).reshape(-1, 3)
        groups.append(family.column(triples[:, [0, 0, 1]], triples[:, [1, 2, 2]]).tolist())
    elif span == "conflict":
        exhaustive, family = outcomes.conflicts is not None, None
        groups.append(dict.fromkeys(tuple(abs(x) - 1 for x in conflict) for conflict in outcomes.conflicts or ()))
    found: dict[object, tuple[list[Sequence[int]], Point, Point]] = {}
    with Oracle(ballots.constraints) as rational, Oracle(outcomes.constraints) as feasible:
        for windows in filter(None, map(list, groups)):
            # Of plain rankings and partitions, all such windows look alike.
            for alike in [windows] if family else ([window] for window in windows):
                cast = _through(ballots, rational, alike[0])
                allowed = cast if outcomes is ballots else _through(outcomes, feasible, alike[0])
                if cast is None or allowed is None:
                    exhaustive = False
                    continue
                key = len(alike[0]), cast.tobytes(), allowed.tobytes()
                found.setdefault(key, ([], cast, allowed))[0].extend(alike)
    return [View(np.array(own).T, cast, Domain.of(allowed)) for own, cast, allowed in found.values()], exhaustive


def troubled_part(agenda: Agenda) -> Agenda | None:
    """A smaller agenda of the issues on which an impossibility is most likely to show: a long conflict, or any two."""
    ballots, outcomes = domains(agenda)
    issues = [abs(literal) - 1 for literal in ballots.long_conflict or (1, 2)]
    if ballots is not outcomes or len(issues) >= len(agenda):
        return None
    if isinstance(agenda, PairAgenda) and ballots.plain:
        return type(agenda)(agenda.elements[:3])
    with Oracle(ballots.constraints) as oracle:
        points = _through(ballots, oracle, issues)
    return None if points is None else Agenda.from_cnf(clauses_of(points), [agenda.issues[at] for at in issues])


def _first(windows: Iterator[Sequence[int]]) -> list[Sequence[int]]:
    return [window for _, window in zip(range(_MOST_WINDOWS), windows, strict=False)]


def _through(domain: Domain, oracle: Oracle, window: Sequence[int]) -> Point | None:
    """The ways in which members judge these issues, unless they are many."""
    checkpoint(100)
    if domain.listed is not None:
        return np.unique(domain.listed[:, list(window)], axis=0)[::-1]
    prefixes: list[list[int]] = [[]]
    for issue in window:
        longer = ([*prefix, side * (issue + 1)] for prefix in prefixes for side in (1, -1))
        if len(prefixes := [prefix for prefix in longer if oracle.solve(prefix) is not None]) > FEW:
            return None
    return np.array(prefixes) > 0
