"""A promise that holds on real answers: replay candidates on gold items that their model has not seen.

The candidates are the optimal strategies for falling budgets. They are tested in that fixed order, and the test ends at
the first that fails, so that all of them together spend one level of confidence.
"""

from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from annotation import MISSING
from filtering.estimation import Sample
from filtering.evidence import weigh
from filtering.graph import DEFAULT_STEP, Graph, build, evidence_for
from filtering.keys import Keys
from filtering.model import Codes, Floats, Limits, Mask, Model, meets
from filtering.results import Certificate, Plan
from filtering.solving import Solution, solve
from filtering.strategy import extract
from filtering.walking import Queues, draw, tickets, walk
from ja_solver.errors import InputError, plural
from ja_solver.solve import progress

FOLDS = 5
DEFAULT_CONFIDENCE = 0.9
# What an error may cost, in answers, from nothing worth asking for to nearly anything.
_ERROR_PRICES = np.append(1.5 ** np.arange(1, 19), 4.0 ** np.arange(6, 11))
_BUDGETS = np.append(0.98 ** np.arange(230), 0)


class _Trials(NamedTuple):
    """For each strategy and item: whether the verdict was wrong, the cost, and whether the answers ran out."""

    wrong: Mask
    cost: Floats
    exhausted: Mask


def certified(sample: Sample, confidence: float | None, limits: Limits, kind: str) -> Plan:
    """The cheapest candidate whose error is certified, or for a budget the most careful one that keeps to it."""
    allowed = Limits(limits.max_questions, limits.max_rounds, None, limits.max_error, limits.max_cost, step=limits.step)
    if kind != "optimal" or limits != allowed:
        raise InputError(
            "only optimal strategies for max_error or max_cost are certified. For others, give --no-certify."
        )
    level = Keys({"confidence": confidence}, ["confidence"])
    confidence = level.number("confidence", 0.999999, 0.5) if "confidence" in level else DEFAULT_CONFIDENCE
    gold = np.flatnonzero(sample.truth != MISSING)
    if len(gold) < FOLDS:
        raise InputError(f"a certificate needs at least {FOLDS} gold items with answers, and there are {len(gold)}.")
    graph = _graph(sample.model(), limits, sample.worker_aware)
    careful = graph.cheapest(graph.cost / sample.price + _ERROR_PRICES[-1] * graph.error)[0]
    budgets = _BUDGETS * (graph.cost @ graph.follow(careful).usage)
    trials = _cross_fit(sample, limits, gold, budgets)
    mistakes, cost = trials.wrong.sum(axis=1), trials.cost.mean(axis=1)
    # A job has finitely many items, and its own error scatters about the true one. Half the risk is kept for that.
    bounds = error_bound(mistakes, len(gold), (1 + confidence) / 2)
    least = float(error_bound(mistakes[:1], len(gold), confidence)[0])
    dearest = cost + NormalDist().inv_cdf(confidence) * trials.cost.std(axis=1) / len(gold) ** 0.5
    dearest = np.where(trials.exhausted.any(axis=1), np.maximum(dearest, budgets), dearest)
    affordable = meets(dearest, np.inf if limits.max_cost is None else limits.max_cost)
    if limits.max_error is None:
        chosen = int(affordable.argmax())
        promise = float(bounds[chosen])
    else:
        # The chosen candidate's own bound is no promise, since it was chosen for being low.
        chosen, promise = int(np.append(meets(bounds[1:], limits.max_error), False).argmin()), limits.max_error
    notes, solution = [], Solution("infeasible")
    if not meets(least, promise) and limits.max_error is not None:
        chosen, promise = 0, least
        notes.append("More gold items would narrow the bound.")
        if len(sample.truths) == 2 and not sample.worker_aware:
            notes.append("If the same workers will answer again, --worker-aware may lower the error.")
    elif not affordable[chosen]:
        notes.append(f"That bound on the error takes a budget of {dearest[chosen]:.4g} an item.")
        chosen, promise = 0, least
    else:
        solution = solve(graph, replace(limits, max_error=None, max_cost=float(budgets[chosen])))._replace(bound=None)
        if short := int(trials.exhausted[chosen].sum()):
            notes.append(f"{plural(short, 'gold item')} had too few answers for it, so it will cost somewhat more.")
    proof = Certificate(len(gold), int(mistakes[chosen]), float(cost[chosen]), promise, confidence)
    return Plan(graph, replace(limits, max_error=None), kind, solution, least, None, proof, (*notes, *sample.notes))


def error_bound(mistakes: Codes, trials: int, confidence: float) -> Floats:
    """The one-sided upper bound of Clopper and Pearson."""
    from scipy.special import betaincinv

    return np.where(mistakes < trials, betaincinv(mistakes + 1, np.maximum(trials - mistakes, 1), confidence), 1.0)


def _graph(model: Model, limits: Limits, worker_aware: bool) -> Graph:
    # Estimated rates of single workers are far coarser than the grid.
    evidence = weigh(model, limits.step or DEFAULT_STEP) if worker_aware else evidence_for(model, limits)
    return build(model, evidence, limits)


def _cross_fit(sample: Sample, limits: Limits, gold: Codes, budgets: Floats) -> _Trials:
    """What the strategy for each budget does on each gold item, when it is planned without that item's fold."""
    ticket = tickets((sample.labels.items[item] for item in gold.tolist()), 0)
    fold, parts = ticket.argsort().argsort() % FOLDS, []
    for held_out in range(FOLDS):
        progress(f"Replaying fold {held_out + 1} of {FOLDS}")
        tested, own = np.zeros(len(sample.truth), bool), np.flatnonzero(fold == held_out)
        tested[gold[own]] = True
        costs, trials = _frontier(
            sample, _graph(sample.model(~tested), limits, sample.worker_aware), tested, ticket[own]
        )
        # A budget between two strategies mixes them, and each item draws one.
        between = np.interp(budgets, costs, np.arange(len(costs)))
        drawn = np.minimum((between[:, None] + draw(ticket[own], 0)).astype(int), len(costs) - 1)
        parts.append([np.take_along_axis(table, drawn, axis=0) for table in trials])
    return _Trials(*map(np.hstack, zip(*parts, strict=True)))


def _frontier(sample: Sample, graph: Graph, tested: Mask, ticket: Codes) -> tuple[list[float], _Trials]:
    """The model's cost of each optimal deterministic strategy, rising, and their trials on the tested items."""
    labels = sample.labels
    votes = tested[labels.item]
    outcome = graph.evidence.outcome_of[1][labels.annotator[votes] if sample.worker_aware else 0, sample.answer[votes]]
    queues = Queues.of((tested.cumsum() - 1)[labels.item[votes]], 0, outcome, len(ticket), 1)
    costs: list[float] = []
    rows = []
    for error_price in (0, *_ERROR_PRICES):
        policy, _ = graph.cheapest(graph.cost / sample.price + error_price * graph.error)
        course = extract(graph, np.ones(1), [policy])
        if costs and graph.cost @ course.usage <= costs[-1]:
            continue
        walked = walk(course.strategy, queues, ticket)
        costs.append(float(graph.cost @ course.usage))
        rows.append((course.strategy.states.verdict[walked.state] != sample.truth[tested], walked.cost, walked.waiting))
    return costs, _Trials(*map(np.array, zip(*rows, strict=True)))
