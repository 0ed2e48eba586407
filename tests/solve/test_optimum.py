"""Every path of the optimiser, against brute force."""

import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ja_solver.logic import linear_row
from ja_solver.solve import Constraints, Optimum, Partitions, Rankings, Rows
from ja_solver.solve.optimise import dives, optimum, reduction, search

LARGE = [(optimum, "SMALL_VARIABLES", -1)]
NO_DIVES = [*LARGE, (dives, "LEAST_STEPS", 0), (dives, "STEPS_PER_ENTRY", 0)]
PATHS = {
    "default": [],
    "ascent": LARGE,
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
