"""From a model and its limits to a strategy of any kind."""

import math
from bisect import bisect
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from filtering.evidence import sharpened, weigh
from filtering.families import FAMILIES, MAX_SEARCHED_QUESTIONS, SEARCHED, Grid
from filtering.graph import Graph, build, measure, most_questions, quantity
from filtering.keys import MAX_QUESTIONS
from filtering.model import Limits, Model, meets
from filtering.optimum import NEGLIGIBLE, Mixture, Row, optimise
from filtering.strategy import Course, extract
from ja_solver.errors import InputError, unknown, within_limit
from ja_solver.solve import progress
from ja_solver.solve.control import Reason

KINDS = ("optimal", "deterministic", "ladder", "shrink", "growth", "sequential", "chopped", "rectangular", "triangular")
COMMON_KINDS = ("optimal", "sequential", "chopped", "rectangular", "triangular")


class Solution(NamedTuple):
    """A strategy if there is one, a lower bound on what was minimised, and the strategy in words."""

    status: str
    course: Course | None = None
    bound: float | None = None
    shape: str = ""
    stopped: Reason | None = None


def resource_rows(model: Model, limits: Limits) -> list[Row]:
    """The bounds that asking nothing keeps to, other than that on the cost."""
    each = np.eye(len(model.probes))
    capacities = [(at, probe.capacity) for at, probe in enumerate(model.probes) if probe.capacity is not None]
    rows = [Row(quantity(model, answers=each[at]), capacity) for at, capacity in capacities]
    if limits.max_expected_rounds is not None:
        rows.append(Row(quantity(model, rounds=1), limits.max_expected_rounds))
    return rows


def rows_of(graph: Graph, limits: Limits) -> list[Row]:
    """Every bound on an average over the items."""
    model = graph.model
    bounds = [(graph.error, limits.max_error), (graph.cost, limits.max_cost)]
    if (limits.max_false_pass, limits.max_false_fail, limits.min_precision) != (None, None, None):
        if model.verdicts.loss.shape != (2, 2):
            raise InputError("max_false_pass, max_false_fail and min_precision are for items that pass or fail.")
        passing = model.truth_of == 1
        false_pass, false_fail = quantity(model, np.outer(~passing, [0, 1])), quantity(model, np.outer(passing, [1, 0]))
        bad, good = np.bincount(model.truth_of, model.starts.sum(axis=0), 2)
        for weights, share, limit in (
            (false_pass, bad, limits.max_false_pass),
            (false_fail, good, limits.max_false_fail),
        ):
            bounds.append((weights, None if limit is None else limit * share))
        if (least := limits.min_precision) is not None:
            bounds.append((least * false_pass + (1 - least) * false_fail, (1 - least) * good))
    return resource_rows(model, limits) + [Row(weights, bound) for weights, bound in bounds if bound is not None]


def least_error(graph: Graph, limits: Limits) -> float | None:
    """The least error at any cost, or None if the search for it was stopped."""
    mixture = optimise(graph, graph.error, resource_rows(graph.model, limits))
    return None if mixture.stopped else float(mixture.value)


def check_kind(kind: str, model: Model, limits: Limits) -> None:
    """Refuse a kind of strategy that is not defined for this problem."""
    if kind not in KINDS:
        raise unknown("kind of strategy", kind, KINDS)
    if kind == "optimal":
        return
    if limits != Limits(limits.max_questions, max_error=limits.max_error) or resource_rows(model, limits):
        raise InputError(f"a {kind} strategy takes max_error and max_questions only. Plan the optimal one.")
    if kind in FAMILIES and not model.fits_grid:
        raise InputError(
            f"a {kind} strategy needs one yes/no question and workers who are alike. Plan the optimal one."
        )
    if kind in SEARCHED:
        within_limit(limits.max_questions, MAX_SEARCHED_QUESTIONS, f"questions for a {kind} strategy")


def solve(graph: Graph, limits: Limits, kind: str = "optimal", grid: Grid | None = None) -> Solution:
    """The best strategy of a kind. One that misses the bound on error is `infeasible`, and is returned all the same."""
    if kind == "optimal":
        return _optimal(graph, limits)
    assert limits.max_error is not None
    if kind == "sequential":
        policy, _ = graph.cheapest(graph.cost, graph.until_sure(limits.max_error))
        course = extract(graph, np.ones(1), [policy], limits.max_error)
        solution = Solution("feasible", course, shape="stop once the item is within the bound")
    else:
        grid = grid or Grid(graph)
        if not meets(grid.figures(grid.inner)[1], limits.max_error):
            return Solution("infeasible")
        found = FAMILIES[kind](grid, limits.max_error)
        course = extract(graph, np.ones(1), [grid.policy(found.asks)])
        status = "optimal" if found.is_best else "unfinished" if found.stopped in ("time", "interrupt") else "feasible"
        solution = Solution(status, course, None, found.shape, found.stopped)
    return solution if meets(graph.error @ course.usage, limits.max_error) else solution._replace(status="infeasible")


def _mix(graph: Graph, limits: Limits) -> Mixture:
    allowed = None if limits.max_item_error is None else graph.until_sure(limits.max_item_error)
    return optimise(graph, graph.error if limits.seeks_least_error else graph.cost, rows_of(graph, limits), allowed)


def _optimal(graph: Graph, limits: Limits) -> Solution:
    mixture = _mix(graph, limits)
    if graph.evidence.step and not mixture.stopped:
        mixture = mixture._replace(bound=min(_bound_off_grid(graph, limits), mixture.value))
    if not mixture.policies:
        return Solution(mixture.status, stopped=mixture.stopped)
    course = extract(graph, mixture.shares, mixture.policies, limits.max_item_error)
    if limits.seeks_least_error and graph.cost @ course.usage < (limits.max_cost or 0) * (1 - 1e-9):
        # The budget is more than the least error needs, so spend only what it does need.
        frugal = _mix(graph, replace(limits, max_error=max(mixture.value, NEGLIGIBLE)))
        course = extract(graph, frugal.shares, frugal.policies) if frugal.policies else course
    if not all(meets(row.weights @ course.usage, row.bound) for row in rows_of(graph, limits)):
        return Solution("unknown")
    return Solution(mixture.status, course, float(mixture.bound), stopped=mixture.stopped)


def _bound_off_grid(graph: Graph, limits: Limits) -> float:
    """A lower bound on all strategies, those that remember more than a point of the posterior grid included."""
    assert graph.evidence.step
    model = sharpened(graph.model, graph.evidence.step)
    evidence = weigh(model, graph.evidence.step)
    if limits.max_item_error is not None or not measure(evidence, limits).fits(2):
        return 0
    return _mix(build(model, evidence, limits), limits).bound


def questions_needed(graph: Graph, limits: Limits) -> tuple[int | None, float]:
    """The least `max_questions` that would do, if one is found, and the greatest that is known not to."""
    model, evidence = graph.model, graph.evidence
    outcomes = evidence.likelihood[evidence.columns[0] :]
    if (abs(outcomes - outcomes[:, :1]) < 1e-15).all() or (limits.max_error == 0 and outcomes.all()):
        return None, math.inf

    def suffices(questions: int) -> bool:
        progress(f"Trying {questions:,} questions")
        larger = build(model, evidence, replace(limits, max_questions=questions))
        return bool(optimise(larger, 0 * larger.cost, rows_of(larger, limits)).policies)

    # A hint is worth only a part of what a plan may take.
    most = most_questions(evidence, replace(limits, max_questions=MAX_QUESTIONS), 4 * model.types)
    too_few = limits.max_questions
    while too_few < most:
        if suffices(enough := min(most, too_few + too_few // 2 + 2)):
            needed = too_few + 1 + bisect(range(too_few + 1, enough), False, key=suffices)
            return needed, needed - 1
        too_few = enough
    return None, too_few
