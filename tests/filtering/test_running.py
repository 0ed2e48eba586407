import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import filtering
from ja_solver import InputError, save

STORED = Path(__file__).parent / "data/strategy-v1.json"
SIMPLE = {"selectivity": 0.7, "error_rate": 0.1, "max_error": 0.05, "max_questions": 6}


def simulate(plan, items, seed=0):
    """Items drawn from the plan's model, with all the answers that could be asked of them."""
    random, model = np.random.default_rng(seed), plan.graph.model
    bucket, hidden = np.divmod(random.choice(model.starts.size, items, p=model.starts.ravel()), model.types)
    frames = []
    for probe in model.probes:
        question, table = probe.question, probe.likelihood.reshape(-1, model.types).cumsum(axis=0)
        for turn in range(plan.limits.max_questions):
            kind, answer = np.divmod((random.random(items) > table[:-1, hidden]).sum(axis=0), len(question.answers))
            names = [[w for w, k in question.workers.items() if k == at] for at in range(len(probe.likelihood))]
            worker = np.array([group[turn] if len(names) > 1 else f"w{turn}" for group in names])[kind]
            columns = {"item": range(items), "annotator": worker, "label": np.array(question.answers)[answer]}
            frames.append(pl.DataFrame(columns).with_columns(question=pl.lit(question.name)))
    gold = pl.DataFrame({"item": range(items), "label": np.array(model.verdicts.truths)[model.truth_of[hidden]]})
    return pl.concat(frames), gold, pl.DataFrame({"item": range(items), "score": np.array(model.buckets.names)[bucket]})


def crowd(*rates):
    return [{"share": 1 / len(rates), "error_rate": r, "members": [f"{r}-{n}" for n in range(6)]} for r in rates]


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        (None, SIMPLE),
        (None, SIMPLE | {"max_error": 0.04, "workers": crowd(0.07, 0.2, 0.4), "step": 0.8}),
        (None, SIMPLE | {"max_error": 0.03, "max_expected_rounds": 1.2}),
        ("filter-ratings.toml", {}),
        ("filter-photos.toml", {}),
        ("filter-scores.toml", {}),
    ],
)
def test_a_saved_strategy_does_on_simulated_items_what_was_planned(name, keys, examples, tmp_path):
    plan = filtering.plan(name and examples / name, **keys)
    save(plan, tmp_path / "strategy.json")
    labels, gold, items = simulate(plan, 20_000)
    real = filtering.replay(tmp_path / "strategy.json", labels, gold, items=items).to_dict()
    assert real["exhausted"] == 0
    assert (real["cost"], real["rounds"]) == pytest.approx((plan.cost, plan.figures["rounds"]), rel=0.04)
    assert real["error"] == pytest.approx(plan.error, rel=0.12)


def test_a_drawn_grid_stops_with_the_chance_in_its_cell():
    plan = filtering.evaluate({(0, 0): "F 0.3", (1, 0): "P", (0, 1): "F"}, selectivity=0.5, error_rate=0.1)
    counts = filtering.next_steps(plan, items={"item": range(10_000)}).to_dict()["counts"]
    assert counts == {"fail": pytest.approx(3000, abs=150), "ask": pytest.approx(7000, abs=150)}


def test_no_decision_changes_as_answers_arrive_and_other_items_come_and_go():
    plan, decided = filtering.plan(**SIMPLE), {}
    labels, *_ = simulate(plan, 300)
    for turns in range(1, 7):
        actions = filtering.next_steps(plan, labels.head(300 * turns)).actions
        assert decided.items() <= actions.items()
        decided = {item: action for item, action in actions.items() if action != "ask"}
    assert len(decided) == 300
    others = labels.filter(pl.col("item") % 3 == 0).sort("item", descending=True, maintain_order=True)
    assert filtering.next_steps(plan, others).actions.items() <= decided.items()


def test_a_worker_who_answers_again_counts_once():
    plan = filtering.plan(selectivity=0.5, error_rate=0.2, max_error=0.05, max_questions=9)
    steps = filtering.next_steps(plan, [("a", "u", "no"), ("a", "u", "no"), ("b", "u", "no"), ("b", "u", "yes")])
    assert steps.steps.select("leaning", "answers").rows() == [("fail", 1), ("fail", 1)]
    assert "only the first counts" in repr(steps)


def test_the_seed_decides_the_random_choices():
    plan, answers = filtering.plan(**SIMPLE), [(item, "ana", "no") for item in range(200)]
    first, again, other = (filtering.next_steps(plan, answers, seed=seed).actions for seed in (1, 1, 2))
    assert first == again != other


def test_a_strategy_of_version_1_opens_whole_and_draws_as_it_did():
    assert (
        json.loads(json.dumps(filtering.load_strategy(STORED).to_dict())) == json.loads(STORED.read_text())["strategy"]
    )
    actions = filtering.next_steps(STORED, [(item, "ana", "no") for item in range(20)]).actions
    assert [item for item, action in actions.items() if action == "fail"] == [2, 11, 16]


def test_a_round_is_finished_before_a_verdict():
    plan = filtering.plan(selectivity=0.5, error_rate=0.2, max_error=0.05792, max_questions=5, max_rounds=1)
    answers = [
        ("a", "u", ""),
        ("b", "u", "yes"),
        *(("c", w, "yes") for w in "uvwx"),
        *(("d", w, "no") for w in "uvwxy"),
    ]
    steps = filtering.next_steps(plan, answers).to_dict()["items"]
    assert [(step["action"], step["count"]) for step in steps.values()] == [
        ("ask", 5),
        ("ask", 4),
        ("ask", 1),
        ("fail", None),
    ]


@pytest.mark.parametrize("word", ["yes", "Yes", "1", 1, True, "TRUE", "y", "pass"])
def test_yes_has_many_spellings(word):
    assert filtering.next_steps(STORED, [("a", "ana", word)]).actions == {"a": "pass"}


@pytest.mark.parametrize("words", [("no", "yes"), (0, 1), ("Fail", "Pass"), (False, True)])
def test_replay_counts_by_hand(words):
    plan = filtering.evaluate({(0, 0): ".", (1, 0): "P", (0, 1): ".", (1, 1): "P", (0, 2): "F"}, **SIMPLE, price=2)
    labels = [("a", "u", 1), ("a", "v", 0), ("b", "u", 0), ("b", "v", 0), ("c", "u", 0), ("d", "u", 1)]
    real = filtering.replay(plan, labels, {"a": words[0], "b": words[0], "c": words[0]}).to_dict()
    assert (real["cost"], real["answers"], real["error"], real["exhausted"]) == (2.5, 1.25, 1 / 3, 1)
    assert real["confusion"] == {"fail": {"fail": 2, "pass": 1}, "pass": {"fail": 0, "pass": 0}}
    assert real["notes"] == []


def test_a_worker_is_known_by_the_members_of_their_kind(examples):
    plan = filtering.plan(examples / "filter-workers.toml")
    answers = [("a", "ana", "no"), ("a", "bo", "no"), ("b", "dee", "no"), ("b", "eli", "no"), ("b", "expert", "no")]
    assert filtering.next_steps(plan, answers).actions == {"a": "fail", "b": "ask"}
    with pytest.raises(InputError, match="not clear what 'zoe' was asked"):
        filtering.next_steps(plan, [("a", "zoe", "no")])
    with pytest.raises(InputError, match="how able 'zoe' is"):
        filtering.next_steps(plan, [("a", "zoe", "no", "anyone")])


def test_the_saved_steps_say_which_filter_to_ask(examples, tmp_path):
    answers = [
        ("=a", "u", "no", "paris"),
        ("=a", "v", "no", "paris"),
        ("b", "u", "yes", "paris"),
        ("c", "u", "", "paris"),
    ]
    save(filtering.next_steps(filtering.plan(examples / "filter-photos.toml"), answers), tmp_path / "next.csv")
    assert pl.read_csv(tmp_path / "next.csv").select("item", "action", "question", "count").rows() == [
        ("'=a", "fail", None, None),
        ("b", "ask", "blurry", 1),
        ("c", "ask", "paris", 1),
    ]


def test_answers_that_the_model_rules_out_still_lead_to_a_verdict():
    plan = filtering.evaluate(
        {(0, 0): ".", (1, 0): ".", (0, 1): "F", (2, 0): "P", (1, 1): "F"}, selectivity=0.5, error_rate=0
    )
    assert filtering.next_steps(plan, [("a", "u", "yes"), ("a", "v", "no")]).actions == {"a": "fail"}


def test_before_any_answer_the_items_come_from_their_own_table(tmp_path):
    (tmp_path / "answers.csv").write_text("item,annotator,label\n")
    assert filtering.next_steps(STORED, tmp_path / "answers.csv", items={"item": ["a"]}).actions == {"a": "ask"}
    with pytest.raises(InputError, match="--items"):
        filtering.next_steps(STORED, tmp_path / "answers.csv")


def test_faulty_answers_and_scores_are_named(examples):
    with pytest.raises(InputError, match="unknown answer 'maybe'"):
        filtering.next_steps(STORED, [("a", "ana", "maybe")])
    with pytest.raises(InputError, match="Did you mean 'paris'"):
        filtering.next_steps(filtering.plan(examples / "filter-photos.toml"), [("a", "ana", "no", "pariss")])
    scored = filtering.plan(examples / "filter-scores.toml")
    with pytest.raises(InputError, match="a-priori scores"):
        filtering.next_steps(scored, [("a", "ana", "no")])
    with pytest.raises(InputError, match="'a' has no score"):
        filtering.next_steps(scored, [("a", "ana", "no")], items=[("b", 0.5)])
    with pytest.raises(InputError, match="from 0 to 1"):
        filtering.next_steps(scored, items=[("b", 50)])


@pytest.mark.parametrize("seed", range(150))
def test_a_damaged_strategy_runs_or_is_refused(seed):
    random, stored = np.random.default_rng(seed), json.loads(STORED.read_text())
    holder, key = stored, "strategy"
    while isinstance(holder[key], dict | list) and holder[key] and random.random() < 0.9:
        holder = holder[key]
        key = list(holder if isinstance(holder, dict) else range(len(holder)))[random.integers(len(holder))]
    holder[key] = [None, -7, 0, 10**30, 0.5, "x", [], {}, [[1]], float("nan")][random.integers(10)]
    try:
        actions = filtering.next_steps(stored, [("a", worker, "no") for worker in "uvw"]).actions
    except InputError:
        return
    assert list(actions) == ["a"]


def test_a_later_version_is_refused():
    with pytest.raises(InputError, match="version 2"):
        filtering.load_strategy(json.loads(STORED.read_text()) | {"version": 2})
