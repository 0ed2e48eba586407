"""Which of many partial assignments can be extended: a million at once, one bit each."""

from collections import defaultdict

import numpy as np

from ja_solver.solve.constraints import Constraints
from ja_solver.solve.families.bitgraph import bitsets, to_matrix
from ja_solver.solve.rows import Point, Rows, Signs, to_literals, to_signs
from ja_solver.solve.sat import Oracle

# Up to this many points are checked sooner one by one.
_FEW = 40


def extendable(constraints: Constraints, signs: Signs) -> Point:
    """For each row of signs on the first variables, whether some point that obeys the constraints has them.

    One greedy attempt settles nearly all of them together. SAT decides the rest.
    """
    family, rows = constraints.family, constraints.rows
    complete = signs.all(1)
    is_point = complete & (signs.shape[1] == constraints.variables)
    if len(signs) <= _FEW and is_point.all():
        return np.array([constraints.hold(point) for point in signs > 0], bool)
    passed = _extend_greedily(rows, constraints.variables, signs) if rows.size else np.ones(len(signs), bool)
    if family:
        passed &= complete
        for number in np.flatnonzero(passed):
            passed[number] = family.holds(signs[number] > 0)
    doubtful = np.flatnonzero(~passed & ~is_point)
    if len(doubtful):
        verdicts: dict[bytes, bool] = {}
        with Oracle(constraints) as oracle:
            for number in doubtful:
                if (key := signs[number].tobytes()) not in verdicts:
                    verdicts[key] = oracle.solve(to_literals(signs[number])) is not None
                passed[number] = verdicts[key]
    return passed


def extension(constraints: Constraints, signs: Signs) -> Point:
    """A point with these signs on its first variables, which must be extendable."""
    if len(signs) == constraints.variables and signs.all():
        return signs > 0
    with Oracle(constraints) as oracle:
        point = oracle.solve(to_literals(signs))
    assert point is not None
    return point[: constraints.variables]


def satisfiable(constraints: Constraints) -> bool:
    """Whether any point obeys the constraints."""
    if constraints.family:
        constraints = constraints.among(constraints.elements_in_rows())[0]
    with Oracle(constraints) as oracle:
        return oracle.solve() is not None


def consequences(oracle: Oracle, signs: Signs) -> Signs | None:
    """The signs, and the values that they force on the other variables among them; None if they cannot hold."""
    given = to_literals(signs)
    if (point := oracle.solve(given)) is None:
        return None
    forced = to_signs(point[: len(signs)])
    for column in np.flatnonzero(signs == 0).tolist():
        if forced[column] and (other := oracle.solve([*given, -int(forced[column]) * (column + 1)])) is not None:
            forced *= forced == to_signs(other[: len(signs)])
    return forced


def _extend_greedily(rows: Rows, variables: int, signs: Signs) -> Point:
    """Whether guessing the open variables in turn, with unit propagation, meets every row."""
    count, given = signs.shape
    everyone = (1 << count) - 1
    used = rows.used()
    known = used[used < given]
    # truth[literal] has a bit for each assignment; negative literals index from the end.
    truth = [0] * (2 * variables + 1)
    columns = np.ascontiguousarray(signs[:, known].T)
    for variable, true, false in zip((known + 1).tolist(), bitsets(columns > 0), bitsets(columns < 0), strict=True):
        truth[variable], truth[-variable] = true, false
    is_clause = rows.clause_mask()
    clauses, linear = rows.take(is_clause).literal_lists(), rows.take(~is_clause)
    if len(known) < len(used) or not columns.all():
        _complete(truth, everyone, clauses, (used + 1).tolist(), set(linear.literals.tolist()))
    good = everyone
    for clause in clauses:
        met = 0
        for literal in clause:
            met |= truth[literal]
        good &= met
    passed: Point = to_matrix([good], count)[0]
    for row in linear.each():
        values = to_matrix([truth[literal] for literal in row.literals], count)
        passed &= np.einsum("l,lv->v", np.array(row.weights, np.int64), values) >= row.degree
    return passed


def _complete(
    truth: list[int], everyone: int, clauses: list[list[int]], variables: list[int], wanted: set[int]
) -> None:
    clauses_with = defaultdict(list)
    for number, clause in enumerate(clauses):
        for literal in clause:
            clauses_with[literal].append(number)

    def propagate(pending: set[int]) -> None:
        while pending:
            clause = clauses[pending.pop()]
            all_false, one_left = everyone, 0
            for literal in clause:
                one_left = one_left & truth[-literal] | all_false & ~truth[-literal]
                all_false &= truth[-literal]
            for literal in clause:
                if forced := one_left & ~(truth[literal] | truth[-literal]):
                    truth[literal] |= forced
                    pending.update(clauses_with[-literal])

    propagate(set(range(len(clauses))))
    for variable in variables:
        if undecided := everyone & ~(truth[variable] | truth[-variable]):
            guess = variable if variable in wanted else -variable
            truth[guess] |= undecided
            propagate(set(clauses_with[-guess]))
