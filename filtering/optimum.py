"""The best mixture of policies, by column generation: GLOP mixes whole policies, and its duals price the next one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from filtering.graph import Graph, Policy
from filtering.model import ROUNDING, Codes, Floats
from ja_solver.solve import Stopped, progress
from ja_solver.solve.control import Reason

# The search goes on to the first relative gap between its bounds, and a result is optimal within the second.
_GOAL, _OPTIMAL_GAP = 1e-11, 1e-9
# No error below this is worth paying for.
NEGLIGIBLE = 1e-100
_MAX_POLICIES = 2000
_GLOP = "use_scaling:false use_preprocessing:false primal_feasibility_tolerance:1e-13 dual_feasibility_tolerance:1e-13"


class Row(NamedTuple):
    """A quantity, none of whose weights is negative, and the most that it may be."""

    weights: Floats
    bound: float


class Mixture(NamedTuple):
    """Policies with their shares of the items; none if no way was found to keep to the rows.

    `bound` is at most the least value, and infinite if there is no way. That is a proof only on exact states.
    """

    shares: Floats
    policies: Sequence[Policy]
    value: float
    bound: float
    stopped: Reason | None = None

    @property
    def status(self) -> str:
        if self.stopped:
            return "unfinished"
        if not self.policies:
            return "infeasible" if self.bound == math.inf else "unknown"
        return "optimal" if self.value - self.bound <= _OPTIMAL_GAP * self.value + NEGLIGIBLE else "feasible"


def optimise(graph: Graph, objective: Floats, rows: Sequence[Row], allowed: Codes | None = None) -> Mixture:
    """Minimise a quantity over all strategies."""
    search = _Search(graph, objective, rows, allowed)
    stopped = None
    try:
        if search.find_feasible():
            search.improve()
    except Stopped as stop:
        stopped = stop.reason
    policies = [search.policies[column] for column in search.support]
    return Mixture(search.shares, policies, search.upper, min(search.lower, search.upper), stopped)


class _Search:
    """Each policy is a column: its value, and its excess over each row's bound as a share of that bound."""

    def __init__(self, graph: Graph, objective: Floats, rows: Sequence[Row], allowed: Codes | None) -> None:
        self.graph, self.objective, self.allowed = graph, objective, allowed
        self.rows = np.array([row.weights / row.bound for row in rows if row.bound]).reshape(-1, len(objective))
        # What a bound of zero counts can never happen, so it gets an infinite price in place of a row.
        self.banned = sum((row.weights for row in rows if not row.bound), np.zeros_like(objective)) > 0
        self.policies: list[Policy] = []
        self.values, self.excess = np.empty(0), np.empty((0, len(self.rows)))
        self.support: Codes = np.empty(0, int)
        self.shares, self.upper, self.lower = np.empty(0), math.inf, 0.0

    @property
    def is_open(self) -> bool:
        return self.upper - self.lower > _GOAL * self.upper + NEGLIGIBLE

    def price(self, weight: float, duals: Floats) -> tuple[float, bool]:
        """Add the policy that is best for these multipliers. Returns their lower bound, and whether it is new."""
        prices = np.where(self.banned, math.inf, weight * self.objective + duals @ self.rows)
        policy, _ = self.graph.cheapest(prices, self.allowed)
        usage = self.graph.follow(policy).usage
        if usage[self.banned].any():
            return math.inf, False
        value, excess = self.objective @ usage, self.rows @ usage - 1
        # A policy that is on a bound but for rounding is on it, as when the bound is the least error itself.
        excess[abs(excess) <= ROUNDING / 2] = 0
        bound = weight * value + duals @ excess
        if is_new := not ((self.values == value) & (self.excess == excess).all(axis=1)).any():
            self.policies.append(policy)
            self.values, self.excess = np.append(self.values, value), np.vstack([self.excess, excess])
            self.offer(np.array([len(self.values) - 1]), np.ones(1))
        return bound, is_new

    def offer(self, support: Codes, shares: Floats) -> None:
        """Keep a mixture if it is the best yet and, computed anew, keeps to the rows."""
        value = float(shares @ self.values[support])
        if value < self.upper and (shares @ self.excess[support] <= ROUNDING / 4).all():
            self.support, self.shares, self.upper = support, shares, value

    def find_feasible(self) -> bool:
        """Lower the greatest excess until there is none, or until the duals show that there must be."""
        duals = np.ones(len(self.rows)) / max(len(self.rows), 1)
        self.lower, _ = self.price(1, 0 * duals)
        while self.lower < math.inf == self.upper and len(self.values) < _MAX_POLICIES:
            least_excess, is_new = self.price(0, duals)
            if least_excess > ROUNDING / 2:
                self.lower = math.inf
            elif self.upper == math.inf:
                solution = _master(np.zeros(len(self.values)), self.excess, elastic=True)
                if solution is None or (not is_new and np.array_equal(duals, solution[2])):
                    break
                self.offer(*solution[:2])
                duals = solution[2]
        return self.upper < math.inf

    def approach(self) -> None:
        """Find a policy just beyond the bounds. Against those far beyond, the master's duals would round to zero."""
        for power in range(1, -30, -1):
            bound, _ = self.price(1, np.full(len(self.rows), self.objective.max() * 4.0**power))
            self.lower = max(self.lower, bound)
            if self.excess[-1].max() > 0:
                return

    def improve(self) -> None:
        """Alternate between the master and pricing until the bounds meet."""
        if self.is_open and self.excess[0].max() > 10:
            self.approach()
        active, retried = self.support, False
        while self.is_open and len(self.values) < _MAX_POLICIES:
            progress(f"{len(self.values)} policies: the optimum is between {self.lower:.6g} and {self.upper:.6g}")
            # Rows and objective are scaled to the columns at stake, so that GLOP's tolerances stay far below them.
            near = np.append(active, len(self.values) - 1)
            spread, scale = abs(self.values[near] - self.upper).max() or self.upper, abs(self.excess[near]).max(axis=0)
            scale = np.clip(scale, np.where(self.excess, abs(self.excess), 1).min(axis=0), 1)
            solution = _master((self.values - self.upper) / spread, self.excess / scale, elastic=False)
            if solution is None:
                return
            active, shares, duals = solution
            self.offer(active, shares)
            bound, is_new = self.price(1, duals * spread / scale)
            self.lower = max(self.lower, bound)
            if retried and not is_new:
                return
            retried = not is_new


def _master(values: Floats, excess: Floats, *, elastic: bool) -> tuple[Codes, Floats, Floats] | None:
    """The columns of the best mixture, their shares and the rows' duals. If `elastic`, of the least greatest excess."""
    from ortools.linear_solver import linear_solver_pb2, pywraplp  # type: ignore[import-untyped]

    request = linear_solver_pb2.MPModelRequest(solver_specific_parameters=_GLOP)
    request.solver_type = request.GLOP_LINEAR_PROGRAMMING
    units = np.maximum(np.maximum(abs(values), abs(excess).max(axis=1)), 1)
    for value in (values / units).tolist():
        request.model.variable.add(lower_bound=0, objective_coefficient=value)
    request.model.variable.add(lower_bound=-math.inf if elastic else 0, upper_bound=math.inf if elastic else 0)
    request.model.variable[-1].objective_coefficient = 1
    variables = range(len(values) + 1)
    for row in (excess.T / units).tolist():
        request.model.constraint.add(upper_bound=0, var_index=variables, coefficient=[*row, -1])
    request.model.constraint.add(lower_bound=1, upper_bound=1, var_index=variables[:-1], coefficient=1 / units)
    response = linear_solver_pb2.MPSolutionResponse()
    pywraplp.Solver.SolveWithProto(request, response)
    if not (response.variable_value and response.dual_value):
        return None
    shares = np.array(response.variable_value[:-1]) / units
    support = np.flatnonzero(shares > 0)
    return support, shares[support] / shares[support].sum(), np.maximum(-np.array(response.dual_value[:-1]), 0)
