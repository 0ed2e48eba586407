import numpy as np
import polars as pl
import pytest
from scipy.special import log_ndtr, ndtr

import prefs
from ja_solver import InputError
from prefs.inference import laplace
from tests.prefs.synthetic import column, covered, names, votes, world


def error(model, truth, compared):
    """The root mean square error of the compared items' scores, and of the others'."""
    wrong = column(model.scores) - truth + truth[:compared].mean()
    return np.sqrt([np.mean(wrong[:compared] ** 2), np.mean(wrong[compared:] ** 2)])


@pytest.mark.parametrize("inference", ["full", "svi"])
def test_the_posterior_matches_importance_sampling(inference):
    _, features, pairs = world(7, 14, compared=5, seed=2)
    model = prefs.fit(pairs, features, inference=inference)
    signal, residual = model.process.variances
    covariance = signal * model.process.basis.kernel(model.points, model.points) + residual * np.eye(7)
    draws = np.random.default_rng(0).multivariate_normal(np.zeros(7), covariance, 100_000)
    winner, loser = (model.positions(pairs[side]) for side in ("winner", "loser"))
    weights = np.exp(log_ndtr(draws[:, winner] - draws[:, loser]).sum(axis=1))
    draws -= draws[:, :5].mean(axis=1, keepdims=True)
    mean = np.average(draws, axis=0, weights=weights)
    assert model.values() == pytest.approx(mean, abs=0.06)
    assert model.errors() == pytest.approx(np.average((draws - mean) ** 2, axis=0, weights=weights) ** 0.5, rel=0.07)
    chance = np.average(ndtr(draws[:, 0] - draws[:, 6]), weights=weights)
    assert model.probability("i0", "i6") == pytest.approx(chance, abs=0.02)


@pytest.mark.parametrize(("count", "residual"), [(200, 0.3), (2000, 0.3), (2000, 1), (30000, 0.3)])
def test_intervals_cover_compared_and_unseen_items(count, residual):
    hits = []
    for seed in range(4):
        truth, features, pairs = world(300, count, 150, seed, residual)
        hits.append(covered(prefs.fit(pairs, features), truth, 150).reshape(2, -1).mean(axis=1))
    assert np.mean(hits, axis=0) == pytest.approx([0.95, 0.95], abs=0.035)


def test_the_evidence_finds_the_residual_variance():
    for residual in (0.5, 1):
        _, features, pairs = world(300, 6000, residual=residual)
        assert prefs.fit(pairs, features).to_dict()["variances"]["residual"] == pytest.approx(residual**2, rel=0.3)


def test_features_help_where_votes_are_few_and_do_no_harm_where_they_are_many():
    for count, margin in [(400, 0.05), (20000, -0.001)]:
        truth, features, pairs = world(100, count, residual=0.5)
        fits = [np.corrcoef(column(prefs.fit(pairs, given).scores), truth)[0, 1] for given in (features, None)]
        assert fits[0] > fits[1] + margin


def test_units_and_the_order_of_columns_do_not_matter():
    _, features, pairs = world(60, 300)
    other = features.select("id", pl.col("year") * 1e9 + 5, -pl.col("tiny") * 1e-20, "price", constant=3)
    assert prefs.fit(pairs, other).values() == pytest.approx(prefs.fit(pairs, features).values(), abs=0.02)


def test_a_wild_cell_an_empty_cell_and_a_column_of_names_do_no_harm():
    truth, features, pairs = world(45, 400, 30)
    dirty = features.with_columns(features["year"].scatter([0, 1], [1e300, None]), name="n" + names(45))
    clean, spoilt = prefs.fit(pairs, features), prefs.fit(pairs, dirty)
    assert error(spoilt, truth, 30)[1] < 1.1 * error(clean, truth, 30)[1]
    assert spoilt.to_dict()["length_scales"]["name=ni0"] is None
    assert "1 empty feature cell" in spoilt.notes[-1]


def test_a_category_of_many_values_does_not_drown_the_numbers():
    truth, features, pairs = world(300, 1500, 150)
    shelved = features.with_columns(shelf=names(40).gather(np.arange(300) % 40))
    assert error(prefs.fit(pairs, shelved), truth, 150)[1] < 1.5 * error(prefs.fit(pairs, features), truth, 150)[1]


def test_items_with_the_same_features_differ_by_their_votes_and_inputs_stay():
    features, pairs = {"id": ["a", "b"], "x": np.array([1.0, 1.0])}, [["a", "b"]] * 3
    model = prefs.fit(pairs, features)
    assert 0 < model.scores["a"] - model.scores["b"] < 3
    assert (features["x"].tolist(), pairs) == ([1, 1], [["a", "b"]] * 3)


def test_ties_pull_scores_together_and_a_weight_is_so_many_votes():
    features = {"id": ["a", "b"], "x": [0, 1]}
    tied = prefs.fit([("a", "b", "left")] + [("a", "b", "tie")] * 9, features)
    assert 0 < tied.scores["a"] < prefs.fit([("a", "b")], features).scores["a"] / 3
    weighted = prefs.fit({"winner": ["a"], "loser": ["b"], "weight": [3]}, features)
    assert weighted.scores == pytest.approx(prefs.fit([("a", "b")] * 3, features).scores, abs=0.02)


def test_few_inducing_points_come_close_to_all():
    truth, features, pairs = world(400, 5000, 300)
    few = prefs.fit(pairs, features, inducing=60)
    assert few.to_dict()["inducing_points"] == 60
    assert (error(few, truth, 300) < [1.05, 1.25] * error(prefs.fit(pairs, features), truth, 300)).all()


@pytest.mark.parametrize("count", [600, 30000])
def test_batches_come_close_to_the_full_fit(count):
    _, features, pairs = world(400, count, 300)
    full, batched = (prefs.fit(pairs, features, inducing=60, inference=way) for way in ("full", "svi"))
    assert np.abs((batched.values() - full.values()) / full.errors()).mean() < 0.2
    assert np.abs(batched.errors() / full.errors() - 1).mean() < 0.05


def test_the_iterative_covariance_matches_the_factorised_one(monkeypatch):
    _, features, pairs = world(250, 1000, 200, residual=0.7)
    exact = prefs.fit(pairs, features, inducing=30).errors()
    monkeypatch.setattr(laplace, "EXACT_UP_TO", 10)
    assert np.abs(prefs.fit(pairs, features, inducing=30).errors() / exact - 1).mean() < 0.02


def test_optimised_length_scales_switch_off_noise():
    truth, features, pairs = world(300, 2000, 150, noise_columns=8)
    plain, tuned = prefs.fit(pairs, features), prefs.fit(pairs, features, optimise=True)
    scales = tuned.to_dict()["length_scales"]
    assert min(scale for name, scale in scales.items() if "noise" in name) > 2 * scales["tiny"] * 1e4
    assert error(tuned, truth, 150)[1] < 0.8 * error(plain, truth, 150)[1]


def test_prediction_equals_fitting_with_the_items_present():
    _, features, pairs = world(50, 200, 40)
    model = prefs.fit(pairs, features)
    renamed = features.tail(10).select("year", "price", "tiny", id="new " + pl.col("id")).rename(str.upper)
    predicted = model.predict(renamed, pairs={"left": ["new i45"], "right": ["i3"]})
    assert predicted.scores["new i45"] == pytest.approx(model.scores["i45"], abs=1e-5)
    assert predicted.std["new i45"] == pytest.approx(model.std["i45"], abs=1e-5)
    assert predicted.pairs[0][2] == pytest.approx(1 - model.probability("i3", "i45"), abs=1e-5)


def test_a_known_id_with_other_features_is_a_new_item():
    _, features, pairs = world(30, 600, residual=1)
    model = prefs.fit(pairs, features)
    predicted = model.predict(features.head(2).with_columns(year=pl.col("year") + pl.Series([0, 5])))
    assert predicted.scores["i0"] == pytest.approx(model.scores["i0"])
    assert predicted.std["i1"] > 2 * model.std["i1"]
    assert "Scored as new: 1 item" in predicted.notes[0]


@pytest.mark.parametrize("inference", ["full", "svi"])
def test_a_prior_carries_over_to_further_votes_and_new_items(inference):
    truth, features, first = world(100, 1000, 60)
    second, earlier = votes(truth, 200, 7, ndtr), prefs.fit(first, features.head(60))
    updated = prefs.fit(second, features, prior=earlier, inference=inference, steps=30)
    together, alone = prefs.fit(pl.concat([first, second]), features), prefs.fit(second, features)
    wrong = [np.std(column(model.scores) - truth) for model in (updated, together, alone)]
    assert wrong[0] < min(1.15 * wrong[1], 0.8 * wrong[2])
    assert column(updated.std) == pytest.approx(column(together.std), rel=0.35)


def test_missing_items_and_features_are_named():
    features = {"id": ["apple", "pear"], "price": [1, 2]}
    with pytest.raises(InputError, match=r"1 item without features: aple\. Did you mean 'apple'"):
        prefs.fit([("aple", "pear")], features)
    with pytest.raises(InputError, match="needs the feature 'price'"):
        prefs.fit([("apple", "pear")], features).predict({"id": ["fig"], "prize": [3]})
    with pytest.raises(InputError, match="from 1 to 5,000"):
        prefs.fit([("apple", "pear")], features, inducing=10**9)
