"""What a skilled user would write instead: the whole model in RC2, CP-SAT or HiGHS, or igraph for rankings.

Each function builds its model and returns the least total cost of the true variables.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import NamedTuple

import igraph
import numpy as np
from ortools.sat.python import cp_model
from pysat.examples.rc2 import RC2Stratified
from pysat.formula import WCNF
from scipy import optimize, sparse

from benchmarks.harness import Timing, capped
from ja_solver.logic import Circuit, at_least, linear_row


class Model(NamedTuple):
    """Costs, a function that writes the clauses, and optionally prices that may total at most a limit."""

    costs: np.ndarray
    clauses: Callable[[], list[list[int]]]
    knapsack: tuple[np.ndarray, int] | None = None


def transitivity(elements: int, symmetric: bool) -> list[list[int]]:
    pair = {pair: number for number, pair in enumerate(combinations(range(elements), 2), 1)}
    clauses = []
    for a, b, c in combinations(range(elements), 3):
        ab, bc, ac = pair[a, b], pair[b, c], pair[a, c]
        clauses += [[-ab, -bc, ac], *([[-ab, bc, -ac], [ab, -bc, -ac]] if symmetric else [[ab, bc, -ac]])]
    return clauses


def rc2(model: Model) -> int:
    formula, circuit = WCNF(), Circuit(len(model.costs))
    if model.knapsack:
        prices, limit = model.knapsack
        terms = [(-price, variable) for variable, price in enumerate(prices.tolist(), 1)]
        circuit.add([at_least(circuit, linear_row(terms, -limit))])
    formula.hard, formula.nv = model.clauses() + circuit.clauses, circuit.variables
    for variable, cost in enumerate(model.costs.tolist(), 1):
        if cost:
            formula.append([-variable if cost > 0 else variable], weight=abs(cost))
    with RC2Stratified(formula, solver="glucose4", adapt=True, exhaust=True, minz=True) as solver:
        solver.compute()
        return solver.cost + int(np.minimum(model.costs, 0).sum())


def solve_cp_sat(program: cp_model.CpModel) -> int:
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
    assert solver.solve(program) == cp_model.OPTIMAL
    return round(solver.objective_value)


def cp_sat_variables(program: cp_model.CpModel, count: int, clauses: list[list[int]]) -> list:
    variables = [program.new_bool_var("") for _ in range(count)]
    literals = [None, *variables, *(~variable for variable in reversed(variables))]
    for clause in clauses:
        program.add_bool_or([literals[literal] for literal in clause])
    return variables


def cp_sat(model: Model) -> int:
    program = cp_model.CpModel()
    variables = cp_sat_variables(program, len(model.costs), model.clauses())
    if model.knapsack:
        program.add(cp_model.LinearExpr.weighted_sum(variables, model.knapsack[0].tolist()) <= model.knapsack[1])
    program.minimize(cp_model.LinearExpr.weighted_sum(variables, model.costs.tolist()))
    return solve_cp_sat(program)


def highs(model: Model) -> int:
    constraints = []
    if clauses := model.clauses():
        literals = np.array(clauses)
        entries = (
            np.sign(literals).ravel(),
            np.abs(literals).ravel() - 1,
            np.arange(len(clauses) + 1) * len(clauses[0]),
        )
        matrix = sparse.csr_array(entries, (len(clauses), len(model.costs)))
        constraints.append(optimize.LinearConstraint(matrix, 1 - (literals < 0).sum(1)))
    if model.knapsack:
        constraints.append(optimize.LinearConstraint(model.knapsack[0], ub=model.knapsack[1]))
    options = {"mip_rel_gap": 0}
    return round(optimize.milp(model.costs, constraints=constraints, integrality=1, bounds=(0, 1), options=options).fun)


def feedback_arcs(costs: np.ndarray, alternatives: int) -> int:
    first, second = (side[costs != 0] for side in np.triu_indices(alternatives, 1))
    margins = costs[costs != 0]
    arcs = np.where(margins[:, None] < 0, np.column_stack([first, second]), np.column_stack([second, first]))
    graph = igraph.Graph(alternatives, arcs.tolist(), directed=True)
    removed = graph.feedback_arc_set(np.abs(margins).tolist(), method="ip")
    return int(np.abs(margins)[removed].sum() + np.minimum(costs, 0).sum())


def on_whole(model: Model) -> dict[str, Callable[[], int]]:
    return {"CP-SAT": partial(cp_sat, model), "HiGHS": partial(highs, model), "RC2": partial(rc2, model)}


def ratio(own: Timing, name: str, peer: Timing) -> list[object]:
    """The cells that compare a peer with us."""
    if peer.value is None:
        return [name, f"> {peer.seconds:g}", f"> {float(f'{peer.seconds / own.seconds:.3g}'):g}"]
    return [name, peer.seconds, peer.seconds / own.seconds]


def fastest(rivals: dict[str, Callable[[], int]], cap: float, expected: int | None) -> tuple[str, Timing]:
    """The rival that finishes first. Each is cut off at the cap, or once it is slower than an earlier one."""
    name, best = "none", Timing(cap, None)
    for rival, solve in rivals.items():
        timing = capped(solve, min(cap, best.seconds + 0.05))
        if timing.value is not None:
            assert expected in (None, timing.value), f"{rival} found {timing.value}, not {expected}"
            if timing.seconds < best.seconds:
                name, best = rival, timing
    return name, best
