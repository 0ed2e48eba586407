"""Listing the points of a problem that cost exactly its optimum."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from ja_solver.solve.control import checkpoint
from ja_solver.solve.optimise import dives
from ja_solver.solve.optimise.bounding import BRISK, THOROUGH, Bounding, Pace, branching_choice
from ja_solver.solve.optimise.dual import Dual
from ja_solver.solve.optimise.problem import Piece, Problem, Start
from ja_solver.solve.optimise.reduction import Parts, narrow
from ja_solver.solve.optimise.search import Search
from ja_solver.solve.rows import Floats, Indices, Point, Rows, to_literals, to_signs
from ja_solver.solve.solutions import distinct, largest

_FIRST_BATCH = 16


def ties(problem: Problem, optimum: int, known: Point | None = None, *, in_order: bool = False) -> Iterator[Point]:
    """Each point that costs the optimum, of which `known` is one. With `in_order`, the largest comes first."""
    return distinct(_ties(problem, optimum, known, in_order), problem.shown)


def _ties(problem: Problem, optimum: int, known: Point | None, in_order: bool) -> Iterator[Point]:
    waiting = [Piece(problem)]
    while waiting:
        piece = waiting.pop()
        pace = THOROUGH if piece.problem is problem else BRISK
        if (face := _face(piece.problem, optimum - piece.offset, pace)) is None:
            continue
        piece, merits = piece.then(face[0]), face[1]
        rest, target = piece.problem, optimum - piece.offset
        member = None if known is None else piece.project(known)
        if member is not None and not (np.array_equal(piece.lift(member), known) and rest.allows(member)):  # type: ignore[arg-type]
            member = None
        if not rest.constraints.family:
            parts = Parts(rest)
            if len(parts) != 1 or not rest.shown:
                yield from map(piece.lift, _across_parts(rest, parts, target, member, in_order))
                continue
            dual, most, finished = Dual.of(rest), _FIRST_BATCH // 4, False
            points = np.zeros((most, 0), bool)
            while len(points) == most and not finished:
                most *= 4
                points, finished = dives.list_points(dual, parts, target, most, in_order)
                yield from (piece.lift(point) for point in points if rest.cost(point) == target)
            # On a coarse grid, a dive may take a dearer value of the helpers for the tie itself.
            if finished and (dual.shift >= 0 or not rest.costs[rest.shown :].any()):
                continue
            if not rest.tight:
                yield from map(piece.lift, _by_searching(rest, target, member, in_order))
                continue
        column, sign = int((rest.fixed == 0).argmax()), 1
        if not in_order:
            column, sign = branching_choice(rest, merits())
        waiting += [replace(piece, problem=rest.fixing(column, s)) for s in (-sign, sign)]


def _face(problem: Problem, target: int, pace: Pace) -> tuple[Piece, Callable[[], Floats]] | None:
    """A smaller problem with all the points that cost at most the target, and its variables' merits for branching."""
    if (piece := narrow(problem, problem.fixed) if problem.fixed.any() else Piece(problem)) is None:
        return None
    target -= piece.offset
    bounding = Bounding(piece.problem, lambda: target)
    dual = bounding.run(pace)
    settled = None if dual is None else dual.settled(target)
    if dual is None or settled is None or (inner := narrow(dual.problem, settled)) is None:
        return None
    return piece.then(inner), lambda: inner.project(bounding.merits())


def member_of(problem: Problem, target: int) -> Point | None:
    """A best point, if it costs at most the target."""
    search = Search(problem, target + 1)
    search.run()
    return search.point


def _across_parts(problem: Problem, parts: Parts, target: int, first: Point | None, in_order: bool) -> Iterator[Point]:
    if first is None and (first := member_of(problem, target)) is None:
        return
    visible = np.unique(parts.labels[: problem.shown])
    pieces = parts.pieces(visible[parts.sizes[visible].argsort(kind="stable")])
    if in_order:
        first = first.copy()
        for columns, part in pieces:
            first[columns] = next(ties(part, part.cost(first[columns]), first[columns], in_order=True))
        yield first
    else:
        yield from _product(first, ((columns, _others(part, first[columns])) for columns, part in pieces))


def _others(problem: Problem, known: Point) -> Iterator[Point]:
    shown = problem.shown
    return (point for point in ties(problem, problem.cost(known), known) if (point != known)[:shown].any())


def _product(first: Point, choices: Iterable[tuple[Indices, Iterator[Point]]]) -> Iterator[Point]:
    """Every way to give each set of columns the values of `first` or one of its other values."""
    listed = [first]
    yield first
    for columns, others in choices:
        earlier = listed.copy()
        for values in others:
            for point in earlier:
                checkpoint(2)
                listed.append(point.copy())
                listed[-1][columns] = values
                yield listed[-1]


def _by_searching(problem: Problem, target: int, point: Point | None, in_order: bool) -> Iterator[Point]:
    """One full search for each point: slow, but it has clause learning behind it."""

    def find(rows: Rows) -> Point | None:
        return member_of(replace(problem, constraints=problem.constraints.with_rows(rows), start=Start()), target)

    point = member_of(problem, target) if point is None else point
    if in_order and point is not None:
        yield largest(point, problem.shown, find)
        return
    blocked = []
    while point is not None:
        yield point
        blocked.append(to_literals(-to_signs(point[: problem.shown])))
        point = find(Rows.of_clauses(blocked))
