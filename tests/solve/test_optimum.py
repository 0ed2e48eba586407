"""Every path of the optimiser, against brute force."""

import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ja_solver.logic import linear_row
from ja_solver.solve import Constraints, Optimum, Partitions, Rankings, Rows, running
from ja_solver.solve.optimise import blocks, dives, optimum, reduction, search

LARGE = [(optimum, "SMALL_VARIABLES", -1)]
NO_DIVES = [*LARGE, (dives, "LEAST_STEPS", 0), (dives, "STEPS_PER_ENTRY", 0)]
PATHS = {
    "default": [],
    "many-ties": [(optimum, "MOST_BLOCKED", 1)],
    "ascent": LARGE,
    "opening": [*LARGE, (optimum, "OPENING_ELEMENTS", range(3, 99))],
    "sparse": [*LARGE, (blocks, "SPARSE_ELEMENTS", 0), (blocks, "SPARSE_SHARE", 99)],
    "branching": NO_DIVES,
    "family-kept": [*NO_DIVES, (reduction, "OPEN_CLAUSES", 0), (reduction, "OPEN_CLAUSES_PER_POOLED_ROW", 0)],
    "rc2": [*NO_DIVES, (search, "BRANCHING_EFFORT", 0)],
    "cp-sat": [*NO_DIVES, (search, "BRANCHING_EFFORT", 0), (search, "CORE_GUIDED_EFFORT", 0)],
}


@pytest.fixture(params=PATHS)
def path(request, monkeypatch):
    for module, name, value in PATHS[request.param]:
        monkeypatch.setattr(module, name, value)


@cache
def family_points(kind, elements):
    pairs = list(itertools.combinations(range(elements), 2))
    if kind is Rankings:
        return sorted({tuple(p[a] < p[b] for a, b in pairs) for p in itertools.permutations(range(elements))})
    labels = itertools.product(*(range(element + 1) for element in range(elements)))
    return sorted({tuple(g[a] == g[b] for a, b in pairs) for g in labels})


def random_rows(rng, variables, count):
    rows = []
    for _ in range(count):
        size = min(variables, rng.integers(2, 7 if rng.random() < 0.3 else 4))
        literals = (rng.choice(variables, size, replace=False) + 1) * rng.choice([-1, 1], size)
        weights = rng.integers(1, 9, size) if size > 3 else np.ones(size, int)
        bound = int(weights.sum()) // 2 if size > 3 else 1
        rows.append(linear_row(zip(weights.tolist(), literals.tolist(), strict=True), bound))
    return rows


def obey(points, rows):
    for literals, weights, degree in rows:
        true = points[:, np.abs(literals) - 1] == (np.array(literals) > 0)
        points = points[true @ np.array(weights) >= degree]
    return points


def random_problem(seed):
    rng = np.random.default_rng(seed)
    kind = [None, Rankings, Partitions][rng.integers(3)]
    family = kind(int(rng.integers(3, 8))) if kind else None
    free = int(rng.integers(3) if kind else rng.integers(2, 14))
    stems = family_points(kind, family.elements) if kind else [()]
    points = np.array([stem + rest for stem in stems for rest in itertools.product([False, True], repeat=free)])
    variables = points.shape[1]
    rows = random_rows(rng, variables, rng.integers(4) if kind else rng.integers(3 * variables))
    spread = rng.choice([1, 2, 5, 1000])
    costs = rng.integers(-spread, spread + 1, variables)
    if rng.random() < 0.15:
        costs = costs.astype(object) * 10**25 + rng.integers(-1, 2, variables).astype(object)
    shown = variables - int(rng.integers(min(free, 2) + 1))
    return Constraints(variables, Rows.of(rows), family), costs, shown, obey(points, rows), rng


@settings(max_examples=120)
@given(st.integers(0, 10**9))
def test_optima_match_brute_force(path, seed):
    constraints, costs, shown, points, rng = random_problem(seed)
    found = Optimum(constraints, costs, shown)
    assert found.proven
    if not len(points):
        assert found.point is None
        return
    totals = points.astype(int) @ costs
    best = points[totals == totals.min()]
    assert found.cost == found.lower == totals.min()
    expected = sorted({tuple(point[:shown]) for point in best})
    if len(expected) <= 150:
        assert sorted(tuple(point[:shown]) for point in found) == expected
    assert tuple(found.largest()[:shown]) == expected[-1]
    extra = random_rows(rng, constraints.variables, 3)
    witness, allowed = found.find(Constraints(0, Rows.of(extra))), obey(best, extra)
    assert tuple(witness) in set(map(tuple, allowed)) if len(allowed) else witness is None


def least_cost_of_an_order(costs, elements):
    """Dynamic programming over the sets of alternatives that fill the first places."""
    above = np.zeros((elements, elements), np.int64)
    above[np.triu_indices(elements, 1)] = costs
    sets = np.arange(1 << elements)
    members = sets[:, None] >> np.arange(elements) & 1
    best, placing_last = np.zeros(len(sets), np.int64), members @ above
    for size in range(1, elements + 1):
        chosen = sets[members.sum(1) == size]
        options = best[chosen[:, None] ^ 1 << np.arange(elements)] + placing_last[chosen]
        best[chosen] = np.where(members[chosen], options, 2**60).min(1)
    return best[-1]


@pytest.mark.parametrize("path", ["default", "opening", "sparse", "branching", "family-kept"], indirect=True)
@pytest.mark.parametrize("seed", range(12))
def test_tournaments_that_need_cuts_and_branches(path, seed):
    family, rng = Rankings(16), np.random.default_rng(seed)
    costs = rng.choice([-1, 1] if seed % 2 else [-1, 0, 1], family.variables)
    found = Optimum(Constraints(family.variables, family=family), costs)
    assert found.cost == found.lower == least_cost_of_an_order(costs, 16)
    assert family.holds(found.point)


@pytest.mark.parametrize("seed", range(4))
def test_cycles_and_triangles_agree_under_constraints(seed, monkeypatch):
    family, rng = Rankings(40), np.random.default_rng(seed)
    costs = rng.choice([-2, -1, 1, 2], family.variables) * (rng.random(family.variables) < 0.15)
    constraints = Constraints(family.variables, Rows.of(random_rows(rng, family.variables, 12)), family)
    by_cycles = Optimum(constraints, costs)
    monkeypatch.setattr(blocks, "SPARSE_SHARE", 0)
    assert by_cycles.cost == by_cycles.lower == Optimum(constraints, costs).cost
    assert constraints.hold(by_cycles.point)


@pytest.mark.parametrize("share", [1, 0.1])
def test_a_time_limit_leaves_a_feasible_point_and_a_true_bound(share):
    family, rng = Rankings(150), np.random.default_rng(0)
    costs = rng.choice([-1, 1], family.variables) * (rng.random(family.variables) < share)
    constraints = Constraints(family.variables, Rows.of_units([1, -2]), family)
    for limit in (0, 0.3):
        with running(limit):
            found = Optimum(constraints, costs)
        assert (found.stopped, found.proven) == ("time", False)
        assert constraints.hold(found.point)
        assert found.lower < found.cost == costs @ found.point
