"""Slow answers from the definitions, which share nothing with the solver but the model's arrays."""

from itertools import product

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import dok_array


def flow_optimum(model, limits):
    """The flow LP over the counts of every outcome, with no merging. None if it is infeasible."""
    outcomes = [(at, row) for at, probe in enumerate(model.probes) for row in probe.likelihood.reshape(-1, model.types)]
    states = [(start, ()) for start in range(len(model.starts))]
    number, columns = {state: at for at, state in enumerate(states)}, []
    for at, (start, seen) in enumerate(states):
        belief = model.starts[start] * np.prod([outcomes[o][1] for o in seen] or [1], axis=0)
        belief = belief / belief.sum()
        can_ask = len(seen) < limits.max_questions
        if not can_ask or limits.max_item_error is None or (belief @ model.loss).min() <= limits.max_item_error:
            columns += [({at: 1}, belief, verdict, None) for verdict in range(model.loss.shape[1])]
        for probe in range(len(model.probes) * can_ask):
            balance = {at: 1}
            for outcome, (owner, row) in enumerate(outcomes):
                if owner == probe and belief @ row > 0:
                    if (after := (start, tuple(sorted((*seen, outcome))))) not in number:
                        number[after] = len(states)
                        states.append(after)
                    balance[number[after]] = -belief @ row
            columns.append((balance, belief, None, probe))
    balances = dok_array((len(states), len(columns)))
    for column, (balance, *_) in enumerate(columns):
        for state, share in balance.items():
            balances[state, column] = share

    def stopping(loss):
        return np.array([0 if verdict is None else belief @ loss[:, verdict] for _, belief, verdict, _ in columns])

    asking = [np.array([probe == at for *_, probe in columns], float) for at in range(len(model.probes))]
    cost = sum(probe.question.price * asks for probe, asks in zip(model.probes, asking, strict=True))
    error = stopping(model.loss)
    rows = [(error, limits.max_error), (cost, limits.max_cost)]
    rows += [(asks, probe.capacity) for probe, asks in zip(model.probes, asking, strict=True)]
    if model.loss.shape[1] == 2:
        good = model.truth_of == 1
        false_pass, true_pass = stopping(np.outer(~good, [0, 1])), stopping(np.outer(good, [0, 1]))
        rows += [(false_pass / model.starts[:, ~good].sum(), limits.max_false_pass)]
        rows += [(stopping(np.outer(good, [1, 0])) / model.starts[:, good].sum(), limits.max_false_fail)]
        if limits.min_precision is not None:
            rows.append((limits.min_precision * (false_pass + true_pass) - true_pass, 0))
    weights, bounds = zip(*[row for row in rows if row[1] is not None] or [(0 * cost, 0)], strict=True)
    entering = np.append(model.starts.sum(axis=1), np.zeros(len(states) - len(model.starts)))
    tight = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    objective = error if limits.seeks_least_error else cost
    return linprog(objective, np.array(weights), bounds, balances, entering, options=tight).fun


def grid_figures(rates, cell):
    """A grid's cost and error. `cell(yes, no)` is the chance of asking, and the verdict or None for the best."""
    selectivity, false_positive, false_negative = rates
    layer, cost, error = {(0, 0): (1 - selectivity, selectivity)}, 0.0, 0.0
    while layer:
        following = {}
        for (yes, no), (bad, good) in layer.items():
            going, verdict = cell(yes, no)
            error += (1 - going) * (min(bad, good) if verdict is None else bad if verdict else good)
            cost += going * (bad + good)
            steps = [
                ((yes + 1, no), false_positive, 1 - false_negative),
                ((yes, no + 1), 1 - false_positive, false_negative),
            ]
            for point, if_bad, if_good in steps if going else ():
                before = following.get(point, (0, 0))
                following[point] = before[0] + going * bad * if_bad, before[1] + going * good * if_good
        layer = following
    return cost, error


def lagrangian_bound(rates, max_error, max_questions, price):
    """By weak duality, no strategy within the bound costs less than this, for any price of error."""
    selectivity, false_positive, false_negative = rates
    value = None
    for answers in range(max_questions, -1, -1):
        yes = np.arange(answers + 1)
        odds = np.log(selectivity / (1 - selectivity)) + yes * np.log((1 - false_negative) / false_positive)
        odds += (answers - yes) * np.log(false_negative / (1 - false_positive))
        good, bad = np.exp(-np.logaddexp(0, -odds)), np.exp(-np.logaddexp(0, odds))
        stop, says_yes = price * np.minimum(good, bad), good * (1 - false_negative) + bad * false_positive
        value = stop if value is None else np.minimum(stop, 1 + says_yes * value[1:] + (1 - says_yes) * value[:-1])
    return value[0] - price * max_error


def every_grid(max_questions):
    """Each set of points that ask."""
    points = [(yes, answers - yes) for answers in range(max_questions) for yes in range(answers + 1)]
    for asks in product([False, True], repeat=len(points)):
        yield {point for point, is_asked in zip(points, asks, strict=True) if is_asked}


def is_ladder(asking):
    """Whether in each layer the points that ask lie together among those that are reached."""
    layer = [(0, 0)]
    while layer:
        if " " in "".join("x" if point in asking else " " for point in layer).strip():
            return False
        layer = sorted({(yes + step, no + 1 - step) for yes, no in asking & set(layer) for step in (0, 1)})
    return True
