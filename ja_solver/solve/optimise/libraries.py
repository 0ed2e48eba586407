"""The exact solvers of other libraries: RC2 for small or loosely bounded problems, CP-SAT for the rest."""

import math
from collections.abc import Iterator, Sequence
from threading import Thread
from typing import Any, NamedTuple

import numpy as np
from pysat.examples.rc2 import RC2Stratified
from pysat.formula import WCNF

from ja_solver.solve.control import Stopped, checkpoint, effort_left
from ja_solver.solve.optimise.problem import Problem
from ja_solver.solve.rows import Point, to_literals, to_signs
from ja_solver.solve.sat import solve_in_slices

_WORK_PER_DETERMINISTIC_SECOND = 1_000_000
# With more, such as one for each voter, presolve and cuts cost several times what they save.
_FEW_LINEAR_ROWS = 10


class CoreGuided(RC2Stratified):  # type: ignore[misc]
    """RC2 on a problem written out in full, stopping at checkpoints."""

    def __init__(self, problem: Problem) -> None:
        circuit, formula = problem.with_units().cnf(), WCNF()
        priced = np.flatnonzero(problem.costs)
        costs = problem.costs[priced].tolist()
        # RC2 needs a soft clause, so a spare variable always has one.
        formula.soft = [[-v if c > 0 else v] for v, c in zip((priced + 1).tolist(), costs, strict=True)]
        formula.soft.append([circuit.variable()])
        formula.wght = [*map(abs, costs), abs(costs[0]) if costs else 1]
        formula.hard, formula.nv = circuit.clauses, circuit.variables
        super().__init__(formula, solver="glucose4", exhaust=True)
        checkpoint(len(circuit.clauses))
        self._problem = problem

    def _call_oracle(self, assumptions: Sequence[int] = (), expect_interrupt: bool = False) -> bool:
        checkpoint(30 + len(assumptions) // 2)
        return solve_in_slices(self.oracle, assumptions)

    @property
    def lower(self) -> int:
        """The bound that the cores so far prove."""
        return int(self._problem.floor + self.cost)

    def optima(self) -> Iterator[Point]:
        """Each optimal point."""
        found = self.compute() is not None
        while found:
            point = np.array(self.oracle.get_model()[: self._problem.variables], np.int64) > 0
            yield point
            self.oracle.add_clause(to_literals(-to_signs(point[: self._problem.shown])))
            found = solve_in_slices(self.oracle, self.active_assumps())


class Attempt(NamedTuple):
    """The best point that a solver found, the bound that it proved, and what stopped it, if anything did."""

    point: Point | None
    lower: float
    stop: Stopped | None


def fits_cp_sat(problem: Problem) -> bool:
    """Whether CP-SAT, which reports in floats, can be exact on these costs."""
    return bool(np.abs(problem.costs // problem.grain).sum() < 2**50)


def cp_sat(problem: Problem, cutoff: float, hint: Point | None) -> Attempt:
    """Look for the best point that costs less than the cutoff."""
    from ortools.sat.python import cp_model

    model, grain = _model(problem, cutoff, hint), problem.grain
    solver = cp_model.CpSolver()
    parameters: Any = solver.parameters
    # One worker searches the same way on every run.
    parameters.num_workers, parameters.linearization_level, parameters.catch_sigint_signal = 1, 2, False
    parameters.absolute_gap_limit = 0
    if np.count_nonzero(~problem.constraints.rows.clause_mask()) > _FEW_LINEAR_ROWS:
        parameters.cp_model_presolve = False
        parameters.cut_level = parameters.cp_model_probing_level = parameters.symmetry_level = 0
    parameters.max_deterministic_time = max(effort_left(), 0) / _WORK_PER_DETERMINISTIC_SECOND
    statuses, stop = [], None
    worker = Thread(target=lambda: statuses.append(solver.solve(model)), daemon=True)
    worker.start()
    try:
        while worker.is_alive():
            worker.join(0.05)
            checkpoint()
        unfinished = statuses[0] not in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
        checkpoint(int(solver.deterministic_time * _WORK_PER_DETERMINISTIC_SECOND) + 1000 * (1 + unfinished))
        if unfinished:
            raise RuntimeError(f"CP-SAT gave up: {solver.solution_info()}")
    except Stopped as error:
        stop = error
    finally:
        while worker.is_alive():
            solver.stop_search()
            worker.join(0.01)
    if statuses[0] == cp_model.INFEASIBLE:
        return Attempt(None, cutoff, stop)
    if statuses[0] == cp_model.UNKNOWN:
        return Attempt(None, problem.floor, stop)
    point = np.array(list(solver.response_proto.solution), bool)
    return Attempt(point, min(cutoff, solver.response_proto.inner_objective_lower_bound * grain), stop)


def _model(problem: Problem, cutoff: float, hint: Point | None) -> Any:
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    proto: Any = model.proto
    for sign in problem.fixed.tolist():
        proto.variables.add().domain.extend([int(sign > 0), int(sign >= 0)])
    rows = problem.constraints.written_out().rows
    is_clause = rows.clause_mask()
    clauses = rows.take(is_clause)
    # CP-SAT numbers variables from 0, and writes the negation of i as -i - 1.
    clauses = clauses._replace(literals=clauses.literals - (clauses.literals > 0))
    for batch in np.array_split(np.arange(clauses.size), 1 + clauses.size // 10_000):
        checkpoint(len(batch))
        for clause in clauses.take(batch).literal_lists():
            proto.constraints.add().bool_or.literals.extend(clause)
    for row in rows.take(~is_clause).each():
        checkpoint(1)
        signed = [weight if literal > 0 else -weight for literal, weight, *_ in zip(*row[:2], strict=True)]
        linear = proto.constraints.add().linear
        linear.vars.extend([abs(literal) - 1 for literal in row.literals])
        linear.coeffs.extend(signed)
        linear.domain.extend([row.degree + sum(weight for weight in signed if weight < 0), cp_model.INT_MAX])
    priced = np.flatnonzero(problem.costs)
    proto.objective.vars.extend(priced.tolist())
    proto.objective.coeffs.extend((problem.costs[priced] // problem.grain).tolist())
    if cutoff < math.inf:
        most = (int(cutoff) - 1) // problem.grain
        proto.objective.domain.extend([min(most, problem.floor // problem.grain), most])
    if hint is not None:
        proto.solution_hint.vars.extend(list(range(problem.variables)))
        proto.solution_hint.values.extend(hint.astype(int).tolist())
    return model
