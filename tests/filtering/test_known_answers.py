import json
from pathlib import Path

import pytest

import filtering

KNOWN = json.loads((Path(__file__).parent / "data/known_answers.json").read_text())
GROUPS = ("single_filter", "multiple_answers", "conjunctions", "generalisations")
CASES = [case for group in GROUPS for case in KNOWN[group]]
KINDS = {"deterministic": "deterministic", "ladder": "ladder", "rectangular": "rectangular", "fixed_size": "triangular"}


def problem(case):
    results = ("name", "optimal_cost", "min_error", "checked_by", "deterministic_checked_by")
    return {key: value for key, value in case.items() if key not in results and not key.startswith("best_")}


def check(plan, cost, max_error):
    assert plan.status == ("infeasible" if cost is None else "optimal")
    assert plan.cost == (None if cost is None else pytest.approx(cost, rel=0, abs=1e-8))
    assert cost is None or plan.error <= max_error * (1 + 1e-12)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_optimal_cost_and_least_error(case):
    plan = filtering.plan(**problem(case))
    check(plan, case["optimal_cost"], case["max_error"])
    if "min_error" in case:
        assert plan.min_error == pytest.approx(case["min_error"], rel=1e-8, abs=0)


@pytest.mark.parametrize(
    ("case", "kind"),
    [pytest.param(c, kind, id=f"{c['name']}-{kind}") for c in CASES for kind in KINDS if f"best_{kind}_cost" in c],
)
def test_best_of_each_kind(case, kind):
    plan = filtering.plan(kind=KINDS[kind], **problem(case))
    check(plan, case[f"best_{kind}_cost"], case["max_error"])
    if kind == "rectangular" and case["best_rectangle"]:
        yes, no = case["best_rectangle"]
        assert plan.solution.shape == (f"stop at {yes} yes or {no} no" if yes else "ask nothing")


@pytest.mark.parametrize("case", [c for c in CASES if c["optimal_cost"]], ids=lambda case: case["name"])
def test_the_optimal_cost_as_a_budget_buys_the_same_error(case):
    plan = filtering.plan(**problem(case) | {"max_error": None, "max_cost": case["optimal_cost"]})
    assert plan.status == "optimal"
    assert plan.error == pytest.approx(case["max_error"], rel=1e-8, abs=1e-11 * (case["max_error"] == 0))
    assert plan.cost <= case["optimal_cost"] * (1 + 1e-12)
