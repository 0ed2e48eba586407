"""Depth-first search of the parts of a narrowed problem, within a limit of work."""

from typing import NamedTuple

import numpy as np

from ja_solver.solve.control import checkpoint
from ja_solver.solve.kernels import descent
from ja_solver.solve.optimise.dual import Dual
from ja_solver.solve.optimise.reduction import Parts
from ja_solver.solve.rows import Longs, Point, Signs, offsets, to_signs

_STEPS_PER_WORK = 200
# The steps that a dive may take: for each entry of its rows, and whatever their size.
STEPS_PER_ENTRY = 10
LEAST_STEPS = 50_000


class Dive(NamedTuple):
    """The best values found, and for each part whether it has any, and whether its search ended."""

    point: Point
    found: Point
    finished: Point


def best_of_parts(dual: Dual, parts: Parts, target: float, known: Point | None = None) -> Dive:
    """Search each part for its best point, among those that allow a total of at most the target.

    A part keeps the values of a `known` point where the search finds none better.
    """
    problem = dual.problem
    order, first_values = _by_confidence(dual)
    order = order[parts.labels[order].argsort(kind="stable")]
    entries = np.bincount(parts.owners(parts.rows), parts.rows.lengths, len(parts)).astype(np.int64)
    points = np.zeros((1, problem.variables), bool)
    step = problem.grain << dual.shift if dual.shift >= 0 else 1
    limits = LEAST_STEPS + STEPS_PER_ENTRY * entries
    flags, _ = _descend(dual, parts, order, first_values, offsets(parts.sizes), limits, target, step, points)
    # On a grid coarser than the costs, the search can propose points but cannot rank them.
    finished = (flags & descent.FINISHED > 0) & ((dual.shift >= 0) | (flags == descent.FINISHED))
    point, found = points[0], flags & descent.FOUND > 0
    if known is not None:
        change = np.bincount(parts.labels, problem.costs.astype(np.float64) * (point.view(np.int8) - known), len(parts))
        point = np.where((found & (change <= 0))[parts.labels], point, known)
    return Dive(point, found, finished)


def list_points(dual: Dual, parts: Parts, target: int, most: int, in_order: bool) -> tuple[Point, bool]:
    """Up to `most` points that may cost the target, and whether there are no others."""
    problem = dual.problem
    order, first_values = _by_confidence(dual)
    helpers = order[order >= problem.shown]
    order = np.concatenate([np.arange(problem.shown) if in_order else order[order < problem.shown], helpers])
    if in_order:
        first_values[: problem.shown] = 1
    points = np.zeros((most, problem.variables), bool)
    limit = np.array([20 * LEAST_STEPS + (4 * STEPS_PER_ENTRY + most) * len(parts.rows.literals)])
    flags, listed = _descend(dual, parts, order, first_values, np.array([0, len(order)]), limit, target, 0, points)
    return points[:listed], bool(flags[0] & descent.FINISHED)


def _by_confidence(dual: Dual) -> tuple[Longs, Signs]:
    values = dual.problem.start.values
    if values is None:
        values = np.sign(dual.reduced) * -0.5
    return np.lexsort((-np.abs(dual.reduced), -np.abs(values).round(2))), to_signs(values > 0)


def _descend(
    dual: Dual,
    parts: Parts,
    order: Longs,
    first_values: Signs,
    part_starts: Longs,
    limits: Longs,
    target: float,
    step: int,
    points: Point,
) -> tuple[Longs, int]:
    prices = np.zeros(parts.rows.size, np.int64)
    prices[: len(dual.prices)] = dual.prices
    budget, shown = dual.budget(target), dual.problem.shown
    flags, listed, steps = descent.descend(
        parts.rows, prices, dual.reduced, order, first_values, part_starts, limits, budget, step, shown, points
    )
    checkpoint(50 + steps // _STEPS_PER_WORK)
    return flags, listed
