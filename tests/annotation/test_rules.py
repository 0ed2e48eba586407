import csv
import json
import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings

import annotation
from ja_solver import InputError
from tests.annotation import brute_force
from tests.annotation.brute_force import tables

MODELS = ["auto", "dawid-skene", "mace", "bwa", "ebcc"]


@given(tables)
def test_votes_follow_their_definitions(rows):
    labels = annotation.read_labels(rows)
    assert annotation.aggregate(labels, "plurality").labels == brute_force.plurality(rows)
    assert annotation.aggregate(labels, "agreement").labels == brute_force.agreement(rows)
    for name in ("diff", "rat", "com", "inv"):
        assert annotation.aggregate(labels, name).labels == brute_force.bias_corrected(rows, name)


@given(tables)
def test_greedy_consensus_follows_its_definition(rows):
    for rule, weight in (
        ("greedy:0", lambda faults: faults == 0),
        ("greedy:1", lambda faults: faults <= 1),
        ("greedy:1,0.5,0", lambda faults: max(2 - faults, 0)),
        (annotation.greedy_consensus(lambda faults: Fraction(1, 1 + faults)), lambda faults: Fraction(1, 1 + faults)),
    ):
        for tie_break in (None, "last"):
            result, expected = (
                annotation.aggregate(rows, rule, tie_break=tie_break),
                brute_force.greedy(rows, weight, bool(tie_break)),
            )
            assert result.labels == expected
            assert result.to_dict()["difficulty"] == {item: step for step, item in enumerate(expected, 1)}


def crowd(items=600, classes=3, **model):
    truth = np.random.default_rng(1).integers(0, classes, items)
    return annotation.Annotators(**{"count": 12, "accuracy": "equidistant", "per_item": 5, **model}).label(truth)


def test_compiled_greedy_consensus_equals_the_plain_one(monkeypatch):
    labels = crowd().labels
    plain = annotation.aggregate(labels, "greedy:30").to_dict()
    monkeypatch.setattr("annotation.rules.greedy._SMALL", 0)
    assert annotation.aggregate(labels, "greedy:30").to_dict() == plain


def test_many_categories_give_the_same_votes():
    rng = random.Random(0)
    rows = [(item, who, f"{item // 2}{rng.choice('ab')}") for item in range(40) for who in rng.sample("pqrst", 4)]
    assert annotation.aggregate(rows, "plurality").labels == brute_force.plurality(rows)
    assert annotation.aggregate(rows, "diff").labels == brute_force.bias_corrected(rows, "diff")
    assert annotation.aggregate(rows, "greedy:3").labels == brute_force.greedy(rows, lambda faults: faults <= 3)
    assert annotation.aggregate(rows, "plurality").posteriors.sum(1) == pytest.approx(1)


def test_auto_says_when_there_are_too_many_categories_for_the_models():
    result = annotation.aggregate([(item, who, f"text {item}") for item in range(300) for who in "pq"])
    assert result.labels[7] == ["text 7"]
    assert "agreement rule" in result.notes[0]


@pytest.mark.parametrize("rule", annotation.RULES)
def test_every_rule_keeps_ties_and_undecided_items(rule):
    rows = [("x", "p", "a"), ("x", "q", "b"), ("blank", "p", None)]
    for order in (rows, rows[::-1]):
        result = annotation.aggregate(order, rule, {"x": "a"})
        assert (result.labels, result.correct) == ({"x": ["a", "b"], "blank": []}, 0)
    assert annotation.aggregate(rows, rule, tie_break="first").labels == {"x": ["a"], "blank": []}
    assert annotation.aggregate(rows, rule, tie_break="last").labels == {"x": ["b"], "blank": []}


@pytest.mark.parametrize("rule", annotation.RULES)
@pytest.mark.parametrize("label", ["a", None])
def test_one_label_or_none_is_enough(rule, label):
    result = annotation.aggregate([("x", "p", label)], rule)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["labels"] == {"x": [label] if label else []}
    assert "1 item" in repr(result)


@pytest.mark.parametrize("rule", MODELS)
@settings(max_examples=10)
@given(tables)
def test_models_ignore_names_and_order(rule, rows):
    renamed = [(9 - item, who * 2, {"a": "z", "b": "y", "c": "x"}[label]) for item, who, label in reversed(rows)]
    one, other = (annotation.aggregate(table, rule) for table in (rows, renamed))
    order = [other.source.items.index(9 - item) for item in one.source.items]
    assert one.posteriors == pytest.approx(other.posteriors[order, ::-1], abs=1e-9)


@pytest.mark.parametrize("rule", MODELS)
def test_models_beat_the_vote_among_spammers(rule):
    simulated = crowd(spammers=4, accuracy=(0.75, 0.95))
    result, vote = (annotation.aggregate(simulated.labels, name, simulated.gold) for name in (rule, "plurality"))
    assert result.accuracy > vote.accuracy + 0.05
    assert {row[0] for row in result.annotators().rows[:4]} == {"a8", "a9", "a10", "a11"}


@pytest.mark.parametrize("rule", ["auto", "mace"])
def test_models_keep_up_with_the_vote_where_one_category_is_rare(rule):
    model = annotation.Annotators(30, [[(0.93, 0.93), (0.6, 0.6)]] * 30, per_item=3)
    simulated = model.label(np.random.default_rng(0).random(3000) < 0.1)
    result, vote = (annotation.aggregate(simulated.labels, name, simulated.gold) for name in (rule, "plurality"))
    assert result.accuracy > vote.accuracy - 0.01


@given(tables)
def test_auto_follows_a_clear_majority_on_a_handful_of_items(rows):
    rows = list({(item, who): (item, who, label) for item, who, label in rows if item < 3}.values()) or rows[:1]
    auto, vote = (annotation.aggregate(rows, rule).labels for rule in ("auto", "plurality"))
    assert all(set(auto[item]) <= set(vote[item]) for item in vote)


def test_a_stopped_model_says_so_and_gives_its_labels_so_far():
    result = annotation.aggregate(crowd().labels, time_limit=0)
    assert (result.stopped, result.exit_status) == ("time", 3)
    assert result.labels == annotation.aggregate(crowd().labels, "plurality").labels


def test_dawid_skene_recovers_the_confusion_matrices():
    simulated = crowd(6000, count=6, accuracy=[[(0.9, 0.9), (0.6, 0.6), (0.8, 0.8)]] * 6)
    result = annotation.aggregate(simulated.labels, "dawid-skene")
    expected = [[0.9, 0.05, 0.05], [0.2, 0.6, 0.2], [0.1, 0.1, 0.8]]
    assert result.confusion.mean(0) == pytest.approx(np.array(expected), abs=0.02)
    assert result.prior == pytest.approx(1 / 3, abs=0.02)


def test_bias_is_the_label_used_most_beyond_the_result():
    rows = [(item, who, "a" if who == "lazy" else "ab"[item % 2]) for item in range(4) for who in ("p", "q", "lazy")]
    assert annotation.aggregate(rows, "plurality").to_dict()["annotators"][0] == {
        "annotator": "lazy",
        "labels": 4,
        "reliability": 0.5,
        "overuses": "a",
        "bias": 0.5,
    }


def test_review_starts_with_undecided_then_tied_then_close_items():
    votes = {"clear": "aaa", "close": "aab", "tied": "ab", "blank": [None]}
    rows = [(item, who, label) for item, labels in votes.items() for who, label in enumerate(labels)]
    keys = annotation.aggregate(rows, "plurality").to_dict()
    assert keys["review"] == ["blank", "tied", "close", "clear"]
    assert keys["margin"] == {"clear": 3, "close": 1, "tied": 0, "blank": 0}


@pytest.mark.parametrize("rule", ["auto", "dawid-skene", "mace", "bwa", "ebcc", "agreement", "greedy:2"])
def test_known_labels_guide_the_rule_and_gold_does_not(rule):
    rows = [(item, who, "ab"[(item + (who != "right")) % 2]) for item in range(40) for who in ("p", "q", "right")]
    truth = {item: "ab"[item % 2] for item in range(40)}
    assert annotation.aggregate(rows, rule, truth).accuracy == 0
    assert annotation.aggregate(rows, rule, truth, known=dict(list(truth.items())[:34])).accuracy == 1


def test_a_known_label_may_be_one_that_nobody_chose():
    result = annotation.aggregate([("x", "p", "b"), ("y", "p", "b")], "plurality", known={"x": "a"})
    assert result.labels == {"x": ["a"], "y": ["b"]}


def test_known_labels_leave_a_question_without_votes_undecided():
    rows = [("x", "p", "a", "first"), ("x", "p", None, "second")]
    assert annotation.aggregate(rows, known={"x": {"first": "b"}}).answers == {"x": {"first": ["b"], "second": []}}


@pytest.mark.parametrize(
    ("rule", "message"),
    [("dawid", "dawid-skene"), ("greedy", "greedy:15"), ("greedy:x", "whole number"), ("greedy:0,1", "above 0")],
)
def test_a_bad_rule_names_the_cause(rule, message):
    with pytest.raises(InputError, match=message):
        annotation.aggregate([("x", "p", "a")], rule)


RTE = {"plurality": 685, "com": 733, "diff": 732, "rat": 726, "inv": 714, "agreement": 746}


@pytest.mark.parametrize("shuffled", [False, True])
def test_the_lectures_counts_on_rte(shared, shuffled):
    folder = shared / "annotation/data/rte"
    rows = list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))
    rows = random.Random(0).sample(rows, len(rows)) if shuffled else rows
    for expected, tie_break in (
        (RTE | {"greedy:0": 649, "greedy:15": 725}, None),
        ({"greedy:0": 693, "greedy:15": 740}, "last"),
    ):
        results = annotation.compare(rows, expected, folder / "gold.csv", tie_break=tie_break).results
        assert {result.rule: result.correct for result in results} == expected


def test_auto_on_the_public_sets(shared):
    accuracies = []
    for folder in sorted((shared / "annotation/data").iterdir()):
        auto, vote = annotation.compare(folder / "labels.csv", ["auto", "plurality"], folder / "gold.csv").results
        winners, gold = vote.decision.scores.winners, vote.decision.gold.label
        with_ties_split = (winners / winners.sum(1, keepdims=True))[gold >= 0, gold[gold >= 0]].mean()
        assert auto.accuracy >= with_ties_split - 0.01, folder.name
        accuracies.append(auto.accuracy)
    assert np.mean(accuracies) >= 0.886


@pytest.mark.parametrize("rule", MODELS)
def test_the_labels_of_a_lone_annotator_stand(rule):
    result = annotation.aggregate([(item, "ana", label) for item, label in enumerate("aaaaabc")], rule)
    assert list(result.labels.values()) == [[label] for label in "aaaaabc"]
    assert "cannot be judged" in result.notes[0]


def test_a_lone_label_gives_way_to_two_in_a_constraint():
    rows = [("x", "a", "yes", "cat"), ("x", "b", "yes", "cat"), ("x", "a", "no", "animal")]
    result = annotation.aggregate(rows, constraints=["cat -> animal"])
    assert result.to_dict()["answers"] == {"x": {"cat": ["yes"], "animal": ["yes"]}}
