import numpy as np
import pytest

import filtering
from filtering.graph import build, evidence_for, measure
from filtering.planning import read_problem
from ja_solver import InputError

AIM = {"max_error": 0.08, "max_questions": 7}
SIMPLE = {"selectivity": 0.4, "error_rate": 0.2, **AIM}
FILTER = {"selectivity": 0.4, "error_rate": 0.2}


@pytest.mark.parametrize(
    "keys",
    [
        {"selectivity": "40%", "false_positive": "1/5", "false_negative": np.float32(0.2)},
        {"categories": ["ham", "spam"], "prior": [0.6, 0.4], "confusion": [[0.8, 0.2], [0.2, 0.8]]},
        {"filters": [FILTER]},
        {"filters": [FILTER | {"name": "ist groß", "selectivity": 0.6}, FILTER], "formula": 'not "ist groß"'},
        {"selectivity": 0.4, "error_rate": 0, "difficulties": [{"share": 1, "guessing": 0.4}]},
        {"selectivity": 0.4, "workers": [{"share": 0.3, "error_rate": 0.2}, {"share": 0.7, "error_rate": 0.8}]},
        {"selectivity": 0.4, "workers": [{"error_rate": 0.2}, {"error_rate": 0.3}, {"error_rate": 0, "capacity": 0}]},
        {"error_rate": 0.2, "scores": [{"share": 0.5, "selectivity": 0.4}] * 2},
        FILTER | {"scores": [{"among_passing": 3, "among_failing": 6}, {"among_passing": 1, "among_failing": 2}]},
        FILTER | {"max_rounds": 7},
        FILTER | {"max_expected_rounds": 7},
        FILTER | {"penalties": {"false_pass": 3, "false_fail": 3}, "max_error": 0.24},
        FILTER | {"verdicts": ["drop", "keep", "escalate"], "loss": [[0, 1, 0.6], [1, 0, 0.6]]},
    ],
)
def test_each_generalisation_has_the_simple_filter_as_a_case(keys):
    assert filtering.plan(**AIM | keys).cost == pytest.approx(filtering.plan(**SIMPLE).cost, rel=1e-7)


def test_ratings_that_decay_with_distance():
    model, _ = read_problem(None, {"prior": [0.2, 0.3, 0.5], "error_rate": 0.3, "decay": 0.5, "loss": "squared", **AIM})
    np.testing.assert_allclose(10 * model.probes[0].likelihood[0].T, [[7, 2, 1], [1.5, 7, 1.5], [1, 2, 7]])
    assert model.loss.tolist() == [[0, 1, 4], [1, 0, 1], [4, 1, 0]]


def test_a_linear_formula_joins_filters():
    keys = {"filters": [FILTER] * 3, "max_error": 0.2, "max_questions": 5}
    formulas = "f1 + f2 + f3 >= 2", "f1 & f2 | f1 & f3 | f2 & f3"
    assert len({filtering.plan(formula=formula, **keys).cost for formula in formulas}) == 1
    assert read_problem(None, keys | {"formula": formulas[0]})[0].truth_of.tolist() == [0, 0, 0, 1, 0, 1, 1, 1]


def test_uncalibrated_scores_become_calibrated_by_bayes():
    counts = [{"among_failing": 90, "among_passing": 10}, {"among_failing": 30, "among_passing": 40}]
    calibrated = [{"share": 0.53, "selectivity": 0.08 / 0.53}, {"share": 0.47, "selectivity": 0.32 / 0.47}]
    expected = filtering.plan(error_rate=0.2, scores=calibrated, **AIM).cost
    assert filtering.plan(**SIMPLE, scores=counts).cost == pytest.approx(expected)


def test_a_table_of_scores_is_bucketed_for_planning_and_for_running(tmp_path):
    (tmp_path / "scores.csv").write_text("item,score\na,0.001\nb,0.45\nc,0.999\nd,0.999\n")
    (tmp_path / "model.toml").write_text('scores = "scores.csv"\nerror_rate = 0.2\nmax_error = 0.02\nmax_questions = 9')
    plan = filtering.plan(tmp_path / "model.toml")
    buckets = [{"share": s, "selectivity": p} for s, p in [(0.25, 0.001), (0.25, 0.45), (0.5, 0.999)]]
    assert plan.cost == pytest.approx(
        filtering.plan(scores=buckets, error_rate=0.2, max_error=0.02, max_questions=9).cost
    )
    actions = filtering.next_steps(plan, items=tmp_path / "scores.csv").actions
    assert actions == {"a": "fail", "b": "ask", "c": "pass", "d": "pass"}


@pytest.mark.parametrize("seed", range(40))
def test_the_size_that_is_foreseen_is_never_too_small(seed, monkeypatch):
    # Interpreted, a loop that ran past the end of an array would raise.
    monkeypatch.setattr(filtering.kernels, "_steps_left", 10**12)
    random = np.random.default_rng(seed)
    rates = random.choice([0, 0.1, 0.2, 0.37, 0.5, 0.8, 1], (3, 2)).tolist()
    workers = [
        {"false_positive": a, "false_negative": b, "share": [0.5, 0.5, None][at]} for at, (a, b) in enumerate(rates)
    ]
    keys = {
        "workers": workers,
        "scores": [{"share": 0.5, "selectivity": p} for p in random.choice([0, 0.2, 0.5, 0.9], 2)],
        "step": random.choice([None, 2.0]),
        **[{}, {"max_rounds": 2}, {"max_expected_rounds": 2}][seed % 3],
    }
    model, limits = read_problem(None, keys | {"max_error": 0.1, "max_questions": 4})
    graph, size = build(model, evidence := evidence_for(model, limits), limits), measure(evidence, limits)
    assert len(graph) <= size.states
    assert np.bincount(graph.used).max() <= size.widest


def test_a_model_that_is_too_large_is_refused_with_a_size_that_fits():
    keys = {"filters": [{"selectivity": 0.5, "false_positive": 0.1, "false_negative": 0.2}] * 6, "max_error": 0.01}
    with pytest.raises(InputError, match=r"1.8e\+14 states.*lower max_questions to 9, or merge"):
        filtering.plan(**keys, max_questions=75)
    for questions in 9, 10:
        model, limits = read_problem(None, keys | {"max_questions": questions})
        assert measure(evidence_for(model, limits), limits).fits(64) == (questions == 9)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"selectivty": 0.3}, "Did you mean 'selectivity'"),
        ({"selectivity": 30}, "selectivity: .* write 30%"),
        ({"selectivity": float("nan")}, "between 0 and 1"),
        ({"selectivity": True}, "not a number"),
        ({"selectivity": None}, "selectivity is missing"),
        ({"max_error": None}, "nothing to aim at"),
        ({"max_cost": -1}, "at least 0"),
        ({"max_error": 5}, "write 5%"),
        ({"max_error": 1e-200}, "below the limit"),
        ({"max_questions": 2.5}, "whole number"),
        ({"max_questions": 10**400}, "limit of 4,000"),
        ({"price": 0}, "price: it must be at least"),
        ({"false_positive": 0.1}, "false_positive does not go with error_rate"),
        ({"workers": [{"share": 0.5}, {"share": 0.3}]}, "add up to 0.8"),
        ({"workers": [{"eror_rate": 0.5}]}, "workers 1: unknown key .*'error_rate'"),
        ({"workers": [{"max_error": 0.5}]}, "above the first"),
        ({"workers": [{"members": ["a"]}, {"members": ["a"]}]}, "listed twice"),
        ({"workers": "many"}, "must be a list"),
        ({"selectivity": None, "filters": [FILTER], "formula": "f1 & f3"}, "formula: unknown filter 'f3'"),
        ({"selectivity": None, "filters": [FILTER] * 11}, "limit of 10"),
        ({"error_rate": None, "confusion": [[0.5, 0.5]]}, "needs 2 rows"),
        ({"answers": ["no", "unsure", "yes"]}, "a column for each"),
        ({"loss": "absolut"}, "'absolute'"),
        ({"selectivity": None, "prior": [0.2, 0.3, 0.5], "min_precision": 0.9}, "pass or fail"),
        ({"selectivity": None, "prior": [0.2, 0.3, 0.5], "step": 0.1}, "two hidden types"),
        ({"kind": "lader"}, "'ladder'"),
        ({"kind": "ladder", "max_rounds": 2}, "max_error and max_questions only"),
        ({"kind": "ladder", "max_questions": 201}, "limit of 200"),
        ({"gold": "gold.csv"}, "about labels"),
    ],
)
def test_bad_keys_are_named(keys, message):
    with pytest.raises(InputError, match=message):
        filtering.plan(**SIMPLE | keys)
