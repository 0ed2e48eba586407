import numpy as np
import polars as pl
import pytest
from scipy.stats import binom

import filtering
from filtering.certification import error_bound
from ja_solver import InputError


def crowd(items, rates, seed=0, hard=0.0, names=("no", "yes"), prior=(0.6, 0.4)):
    """Labels by every worker in a random order, and gold. On a share of `hard` items all workers are wrong together."""
    random = np.random.default_rng(seed)
    truth = random.choice(len(names), items, p=prior)
    seeming = (truth + (random.random(items) < hard)) % len(names)
    worker = random.permuted(np.tile(np.arange(len(rates)), (items, 1)), axis=1)
    wrong = (random.random(worker.shape) < np.array(rates)[worker]) * random.integers(1, len(names), worker.shape)
    label = np.array(names)[(seeming[:, None] + wrong) % len(names)]
    labels = {"item": np.arange(items).repeat(len(rates)), "annotator": worker.ravel(), "label": label.ravel()}
    return pl.DataFrame(labels), pl.DataFrame({"item": range(items), "label": np.array(names)[truth]})


@pytest.mark.parametrize("has_gold", [False, True])
def test_the_rates_are_recovered(has_gold):
    labels, gold = crowd(4000, [0.2] * 7)
    plan = filtering.plan(
        labels=labels, gold=gold if has_gold else None, certify=False, max_error=0.05, max_questions=9
    )
    model = plan.graph.model
    assert model.starts[0] == pytest.approx([0.6, 0.4], abs=0.02)
    assert model.probes[0].likelihood[0] == pytest.approx(np.array([[0.8, 0.2], [0.2, 0.8]]), abs=0.01)
    assert plan.to_dict()["basis"] == "model"
    assert "error under the model" in repr(plan)


def test_the_certified_promise_holds_where_the_model_s_does_not():
    (labels, gold), job = crowd(1000, [0.15] * 9, hard=0.05), crowd(20_000, [0.15] * 9, 1, hard=0.05)
    keys = {"labels": labels, "gold": gold, "max_error": 0.08, "max_questions": 9}
    certified, modelled = filtering.plan(**keys), filtering.plan(**keys, certify=False)
    assert (certified.to_dict()["basis"], certified.error) == ("certified", 0.08)
    real = filtering.replay(certified, *job)
    assert real.error <= 0.08 < filtering.replay(modelled, *job).error
    assert certified.cost == pytest.approx(real.cost, rel=0.06)


def test_a_bound_that_cannot_be_certified_says_which_can():
    labels, gold = crowd(300, [0.15] * 9, hard=0.1)
    plan = filtering.plan(labels=labels, gold=gold, max_error=0.03, max_questions=9)
    assert (plan.status, plan.strategy, plan.error) == ("infeasible", None, None)
    assert "cannot be certified" in repr(plan)
    assert filtering.plan(labels=labels, gold=gold, max_error=plan.min_error, max_questions=9).status == "optimal"


def test_gold_does_not_vouch_for_itself():
    # Each worker guesses on a few items. Rates that were fitted to those very items would seem to predict them.
    labels, gold = crowd(200, [0.5] * 9, prior=(0.5, 0.5))
    labels = labels.with_columns(annotator=pl.col("item") // 2 * 9 + pl.col("annotator"))
    assert filtering.plan(labels=labels, gold=gold, worker_aware=True, max_error=0.4, max_questions=9).strategy is None


def test_knowing_the_workers_buys_less_error_within_a_budget():
    rates = [0.03, 0.05, 0.1, 0.45, 0.5, 0.5, 0.9]
    (labels, gold), job = crowd(400, rates), crowd(5000, rates, 1)
    plans = [filtering.plan(labels=labels, gold=gold, max_cost=3, max_questions=7, worker_aware=w) for w in (0, 1)]
    pooled, aware = (filtering.replay(plan, *job) for plan in plans)
    assert aware.error < min(pooled.error / 3, plans[1].error)
    assert max(pooled.cost, aware.cost) <= 3
    assert "1 answer by new workers" in repr(filtering.next_steps(plans[1], [("a", "stranger", "yes")]))


@pytest.mark.parametrize("names", [("ham", "spam"), ("cat", "dog", "fox"), (0, 1), ("pass", "fail"), ("Yes", "No")])
def test_any_categories(names):
    labels, gold = crowd(400, [0.15] * 7, names=names, prior=None)
    plan = filtering.plan(labels=labels, gold=gold, max_error=0.08, max_questions=7)
    verdicts = {0: "fail", 1: "pass", "Yes": "pass", "No": "fail"}
    answers = [(name, worker, name) for name in names for worker in range(7)]
    assert filtering.next_steps(plan, answers).actions == {name: verdicts.get(name, name) for name in names}
    assert filtering.replay(plan, labels, gold).error < 0.08


def test_an_answer_that_is_never_true_is_no_verdict():
    labels, gold = crowd(400, [0.1] * 7, names=("no", "yes", "unsure"), prior=(0.5, 0.5, 0))
    plan = filtering.plan(labels=labels, gold=gold, max_error=0.08, max_questions=7)
    assert plan.strategy.verdicts.names == ("fail", "pass")
    assert filtering.replay(plan, labels, gold).error < 0.08


def test_the_bound_is_that_of_clopper_and_pearson():
    mistakes = np.array([0, 1, 20, 199])
    assert binom.cdf(mistakes, 200, error_bound(mistakes, 200, 0.9)) == pytest.approx(0.1)
    assert error_bound(np.array([200]), 200, 0.9) == 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"selectivity": 0.5}, "does not go with labels"),
        ({"kind": "ladder"}, "--no-certify"),
        ({"confidence": 90}, "between 0.5 and"),
        ({"gold": {0: "yes", 1: "no"}}, "at least 5 gold items"),
        ({"gold": {0: "good", 1: "bad"}}, "Spell them alike"),
        ({"gold": None, "labels": [("a", "u", "yes"), ("b", "u", "no")]}, "no item has two answers"),
    ],
)
def test_bad_requests_are_named(keys, message):
    labels, gold = crowd(20, [0.1] * 3)
    with pytest.raises(InputError, match=message):
        filtering.plan(**{"labels": labels, "gold": gold, "max_error": 0.2, "max_questions": 3} | keys)


def test_on_rte_knowing_the_workers_gives_11_percent_from_3_answers(shared):
    labels, gold = (pl.read_csv(shared / f"annotation/data/rte/{name}.csv") for name in ("labels", "gold"))
    pilot, replays = pl.col("item").rank("dense") % 4, []
    for part in range(4):
        keys = {"labels": labels.filter(pilot == part), "gold": gold.filter(pilot == part)}
        plan = filtering.plan(**keys, worker_aware=True, max_cost=3, max_questions=10)
        replays.append(filtering.replay(plan, labels.filter(pilot != part), gold))
    assert np.mean([real.error for real in replays]) <= 0.11
    assert np.mean([real.cost for real in replays]) <= 3
