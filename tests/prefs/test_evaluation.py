import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from sklearn.svm import LinearSVC

import prefs
from ja_solver import InputError
from prefs.evaluation import baselines, measures
from prefs.evaluation.folds import split
from tests.prefs.synthetic import names, votes, world


def topics():
    truth, features, pairs = world(60, 900)
    first, second = (pl.col(side).str.slice(1).cast(int) % 3 for side in ("winner", "loser"))
    gold = pl.DataFrame({"id": names(60), "score": -truth})
    return pairs.filter(first == second).with_columns(topic=first), features, gold


def test_pair_measures_match_scikit_learn():
    random = np.random.default_rng(0)
    chance, weight = random.integers(1, 16, 200) / 16, random.random(200)
    both = np.repeat([1, 0], 200), np.append(chance, 1 - chance)
    expected = [
        measure(*both, sample_weight=np.tile(weight, 2)) for measure in (metrics.roc_auc_score, metrics.log_loss)
    ]
    assert measures.of_pairs(chance, weight)[1:] == pytest.approx(expected)
    assert measures.of_pairs(np.array([0.9, 0.5, 0.2, 0.6]), np.ones(4))[0] == 0.625


def test_the_svm_matches_scikit_learn():
    points = np.random.default_rng(0).normal(size=(10, 4))
    arcs = prefs.read_pairs(votes(points[:, 0], 60)).arcs()
    sides = np.resize([1, -1], len(arcs))
    differences = (points[arcs.winner] - points[arcs.loser]) * sides[:, None]
    expected = LinearSVC(fit_intercept=False, tol=1e-8).fit(differences, sides).decision_function(points)
    scores, _ = baselines.svm(points, arcs)(np.arange(10), np.arange(0), np.arange(0))
    assert scores / scores.std() == pytest.approx(expected / expected.std(), abs=1e-2)


def test_no_test_pair_is_trained_on_either_way_round():
    pairs, tested = prefs.read_pairs(votes(np.zeros(8), 200)), 0
    for _, train, test in split(pairs, pairs, 4):
        assert not set(train.keys()) & set(test.keys())
        tested += len(test)
    assert tested == 200


def test_every_model_gets_six_measures_across_topics():
    pairs, features, gold = topics()
    options = {"fold_by": "topic", "gold": gold, "lower_is_better": True, "length_column": "price"}
    result = prefs.evaluate(pairs, features, models="all", **options).to_dict()
    assert list(result["results"]) == ["gppl", "length", "svm", "gpc"]
    assert len(result["folds"]) == 12
    for found in result["results"].values():
        assert min(found["accuracy"], found["auc"]) > 0.6 > found["cross_entropy"] - 0.1
        assert min(found["pearson"], found["spearman"], found["kendall"]) > 0.25
    assert result["accuracy"] == result["results"]["gppl"]["accuracy"] > result["results"]["length"]["accuracy"]


def test_without_features_an_unseen_topic_is_a_coin_toss():
    result = prefs.evaluate(topics()[0], fold_by="topic").to_dict()
    assert (result["accuracy"], result["kendall"]) == (0.5, None)


def test_inducing_points_are_compared_and_drawn(tmp_path):
    pairs, features, _ = topics()
    result = prefs.evaluate(pairs, features, fold_by="topic", inducing=[1, 30])
    assert result.results["gppl:1"]["accuracy"] < result.results["gppl:30"]["accuracy"]
    result.plot(tmp_path / "curve.svg")
    assert "inducing points" in (tmp_path / "curve.svg").read_text()


def test_one_topic_is_too_few():
    with pytest.raises(InputError, match="nothing to train on"):
        prefs.evaluate(topics()[0].with_columns(topic=1), fold_by="topic")


def test_the_published_figures_are_passed_on_arguments(shared):
    folder = shared / "prefs/data/ukpconvarg1"
    options = {"fold_by": "topic", "gold": folder / "rank.csv", "lower_is_better": True}
    results = prefs.evaluate(folder / "strict_pairs.csv", folder / "features.csv.gz", **options).results
    assert results["length"]["accuracy"] == pytest.approx(0.774, abs=0.001)
    assert results["gppl"]["accuracy"] >= 0.82
    assert results["gppl"]["auc"] >= 0.895
    assert results["gppl"]["kendall"] >= 0.54


def test_items_without_a_gold_score_are_left_out_and_counted():
    pairs, features, gold = topics()
    marked = gold.with_columns(score=pl.Series(["NA", None, *map(str, gold["score"][2:])]))
    with_marks, without = (prefs.evaluate(pairs, features, fold_by="topic", gold=g) for g in (marked, gold[2:]))
    assert with_marks.to_dict()["pearson"] == without.to_dict()["pearson"]
    assert "The correlations leave out 2 items without a gold score." in with_marks.notes
    with pytest.raises(InputError, match="a score for none of the items"):
        prefs.evaluate(pairs, features, gold=marked[:2])


def test_bradley_terry_says_why_it_guesses_on_other_topics():
    pairs = topics()[0]
    assert sum("can only guess" in note for note in prefs.evaluate(pairs, fold_by="topic").notes) == 1
    assert not any("can only guess" in note for note in prefs.evaluate(pairs).notes)
