import os
import signal

import numpy as np
import pytest

import filtering
from filtering import kernels
from filtering.planning import read_problem
from ja_solver.solve import listening
from tests.filtering.reference import flow_optimum, grid_figures, lagrangian_bound

RATES = ("selectivity", "false_positive", "false_negative")
PROBLEMS = int(os.environ.get("JA_FILTER_PROBLEMS", "60"))


def simple(*rates, **keys):
    return filtering.plan(**dict(zip(RATES, rates, strict=True)), **keys)


def drawn_figures(rates, plan):
    """The figures of the grid as it is saved for people."""
    rows = {row[0]: row[1:] for row in plan.table().rows}

    def cell(yes, no):
        letter, _, chance = (rows[no][yes] or "F").partition(" ")
        return (1, None) if letter == "." else (1 - float(chance or 1), letter == "P")

    return grid_figures(rates, cell)


@pytest.mark.parametrize("seed", range(PROBLEMS))
def test_random_problems_up_to_200_questions_meet_an_independent_dual_bound(seed):
    random = np.random.default_rng(seed)
    rates = random.uniform(0.02, 0.98), random.uniform(0.01, 0.49), random.uniform(0.01, 0.49)
    questions, most = int(random.integers(1, 201)), min(rates[0], 1 - rates[0])
    least = max(simple(*rates, max_error=1, max_questions=questions).min_error, 1e-15)
    bound = least * (most / least) ** random.uniform(0.001, 1)
    plan = simple(*rates, max_error=bound, max_questions=questions)
    assert plan.status == "optimal"
    cost, error = drawn_figures(rates, plan)
    assert (plan.cost, plan.error) == pytest.approx((cost, error), rel=1e-9, abs=0)
    assert plan.error <= bound * (1 + 1e-12)
    # The optimal price of error is the slope between the two strategies that are mixed, if there are two.
    mixed, ends = plan.strategy.entries[:, 0], []
    for start, end in zip(mixed, [*mixed[1:], None], strict=True):
        mass, states = plan.solution.course.mass[start:end].sum(axis=1), plan.strategy.states
        going, risk = states.chance[start:end], states.risk[start:end]
        ends.append(np.array([mass @ going, mass @ (risk * (1 - going))]) / mass[0])
    if cost:
        slope = abs(np.divide(*(ends[0] - ends[1])))
        assert lagrangian_bound(rates, bound, questions, slope) == pytest.approx(cost, rel=1e-7)


def random_model(random):
    def rates():
        return {key: float(random.choice([0, *random.uniform(0.03, 0.45, 7)])) for key in RATES[1:]}

    def shares(count):
        return random.dirichlet([3] * count).tolist()

    models = [
        rates(),
        {"workers": [rates() | {"price": 1}, rates() | {"price": 2.5, "capacity": random.choice([0, 0.2, 0.7])}]},
        {"workers": [rates() | {"share": share} for share in shares(2)]},
        {"workers": [{"share": 0.5, "error_rate": 0.2}, {"share": 0.5, "error_rate": 0.3}]},
        {"difficulties": [rates() | {"share": share} for share in shares(2)]},
        {"confusion": [shares(3), shares(3)], "penalties": {"false_fail": 2}},
        rates() | {"selectivity": None, "scores": [{"share": s, "selectivity": random.random()} for s in shares(3)]},
        {
            "selectivity": None,
            "filters": [rates() | {"selectivity": random.uniform(0.3, 0.8)} for _ in range(2)],
            "formula": random.choice(["f1 | ~f2", "f1 ^ f2", "f1 & f2"]),
        },
    ]
    aims = [
        {"max_error": random.uniform(0.03, 0.3)},
        {"max_cost": random.uniform(0, 4)},
        {"max_false_pass": random.uniform(0.03, 0.4), "max_false_fail": random.choice([0, 0.1, 0.2, 0.3])},
        {"min_precision": random.uniform(0.7, 0.99), "max_false_fail": random.uniform(0.1, 0.4)},
        {"max_error": random.uniform(0.05, 0.3), "max_item_error": 0.3, "max_cost": 3},
    ]
    base = {"selectivity": random.uniform(0.2, 0.8), "max_questions": int(random.integers(1, 6))}
    return base | models[random.integers(len(models))] | aims[random.integers(len(aims))]


@pytest.mark.parametrize("seed", range(2 * PROBLEMS))
def test_random_models_and_bounds_agree_with_the_flow_lp(seed, monkeypatch):
    monkeypatch.setattr(filtering.planning, "questions_needed", lambda *_: (None, 0))
    keys = random_model(np.random.default_rng(seed))
    plan, expected = filtering.plan(**keys), flow_optimum(*read_problem(None, keys))
    assert plan.status == ("infeasible" if expected is None else "optimal")
    if expected is not None:
        assert (plan.error if plan.limits.seeks_least_error else plan.cost) == pytest.approx(expected, abs=1e-7)


def test_an_unreachable_bound_gives_the_least_error_and_the_questions_that_would_do():
    plan = simple(0.5, 0.3, 0.3, max_error=0.01, max_questions=5)
    assert (plan.status, plan.exit_status, plan.cost, plan.strategy) == ("infeasible", 1, None, None)
    assert plan.min_error == pytest.approx(0.16308)
    assert plan.questions_needed == 31
    assert [simple(0.5, 0.3, 0.3, max_error=0.01, max_questions=m).status for m in (30, 31)] == [
        "infeasible",
        "optimal",
    ]


@pytest.mark.parametrize(("rates", "max_error"), [((0.5, 0.5, 0.5), 0.1), ((0.5, 0.01, 0.01), 0)])
def test_no_number_of_questions_does_with_coin_flips_or_for_no_error(rates, max_error):
    # With such workers the error after 600 answers is below the smallest float.
    plan = simple(*rates, max_error=max_error, max_questions=600)
    assert (plan.status, plan.questions_needed, plan.notes) == (
        "infeasible",
        None,
        ("No number of questions would do.",),
    )


@pytest.mark.parametrize("seed", range(100))
def test_the_least_error_is_a_bound_that_can_be_met(seed):
    random = np.random.default_rng(seed)
    rates, questions = random.uniform(0.02, 0.98, 3), int(random.integers(1, 20))
    least = simple(*rates, max_error=1, max_questions=questions).min_error
    plan = simple(*rates, max_error=least, max_questions=questions)
    assert (plan.status, plan.error) == ("optimal", pytest.approx(least, rel=1e-12))


def test_items_that_nearly_all_pass_need_no_question():
    plan = simple(0.97, 0.2, 0.2, max_error=0.05, max_questions=10)
    assert (plan.cost, plan.error, plan.table().rows) == (0, pytest.approx(0.03), [[0, "P"]])


def test_answers_of_workers_who_mostly_err_count_the_other_way_round():
    liars, honest = (simple(0.6, rate, rate, max_error=0.05, max_questions=9) for rate in (0.8, 0.2))
    assert liars.cost == pytest.approx(honest.cost)
    assert filtering.next_steps(liars, [("a", worker, "no") for worker in "uvwxy"]).actions == {"a": "pass"}


@pytest.mark.parametrize("questions", [30, 60, 1000])
def test_many_questions_do_not_spoil_the_optimum(questions):
    plan = simple(0.7, 0.1, 0.1, max_error=0.05, max_questions=questions)
    assert (plan.status, plan.cost) == ("optimal", pytest.approx(151 / 108, abs=1e-10))


@pytest.mark.parametrize("budget", [0, 0.3, 8, 40, 150])
def test_a_budget_and_its_error_are_each_other_s_answer(budget):
    by_cost = simple(0.4, 0.15, 0.2, max_cost=budget, max_questions=150)
    by_error = simple(0.4, 0.15, 0.2, max_error=by_cost.error, max_questions=150)
    assert by_cost.status == "optimal"
    assert by_cost.cost <= budget * (1 + 1e-12)
    assert by_error.cost == pytest.approx(by_cost.cost, rel=1e-3 if budget == 150 else 1e-8)


def test_a_budget_that_is_too_large_is_not_spent():
    assert simple(0.5, 0.2, 0.2, max_cost=50, max_questions=3).cost == pytest.approx(2.32)


WORKERS = [
    {"share": 0.3, "false_positive": 0.08, "false_negative": 0.11},
    {"share": 0.4, "false_positive": 0.22, "false_negative": 0.17},
    {"share": 0.3, "false_positive": 0.43, "false_negative": 0.38},
]


@pytest.mark.parametrize(("step", "gap"), [(0.8, 0.2), (0.2, 0.02), (0.05, 0.002)])
def test_the_posterior_grid_brackets_the_exact_cost_and_keeps_the_bound(step, gap):
    plan = filtering.plan(selectivity=0.5, workers=WORKERS, max_error=0.05, max_questions=8, step=step)
    assert plan.status == "feasible"
    assert plan.error <= 0.05 * (1 + 1e-12)
    assert plan.solution.bound <= 3.15653797078 <= plan.cost <= plan.solution.bound * (1 + gap)


def test_the_posterior_grid_says_infeasible_only_with_a_proof():
    keys = {"selectivity": 0.5, "workers": WORKERS, "max_questions": 8}
    least = filtering.plan(**keys, max_error=1).min_error
    assert filtering.plan(**keys, max_error=least * 1.001, step=0.8).status == "unknown"
    assert filtering.plan(**keys, max_error=least / 2, step=0.8).status == "infeasible"


def test_many_workers_go_on_the_grid_unasked_even_if_some_never_err():
    workers = [{"share": 0.025, "false_positive": k / 100, "false_negative": 0.39 - k / 100} for k in range(40)]
    plan = filtering.plan(selectivity=0.3, workers=workers, max_error=0.03, max_questions=7)
    assert plan.to_dict()["step"] == 0.1
    assert plan.solution.bound <= plan.cost <= 1.01 * plan.solution.bound


def test_interpreted_and_compiled_loops_give_the_same_plan(monkeypatch):
    plans = []
    for steps in (10**12, 0):
        monkeypatch.setattr(kernels, "_steps_left", steps)
        plans.append(simple(0.6, 0.3, 0.25, max_error=0.1, max_questions=9, max_rounds=3).to_dict())
    assert plans[0] == plans[1]


def test_ctrl_c_gives_the_best_strategy_so_far():
    def interrupt(message, _):
        if message.startswith("5 policies"):
            signal.raise_signal(signal.SIGINT)

    with listening(interrupt):
        plan = simple(0.6, 0.4, 0.35, max_error=0.05, max_questions=60)
    assert (plan.status, plan.exit_status) == ("unfinished", 130)
    assert plan.solution.bound < 20.72599 < plan.cost
    assert plan.error <= 0.05 * (1 + 1e-12)
