import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import prefs
from ja_solver import InputError
from tests.prefs.synthetic import column, covered, names, votes

ITEM = st.integers(0, 5)
ROWS = st.lists(
    st.tuples(ITEM, ITEM, st.sampled_from(["left", "right", "tie"]), st.just("x"), st.sampled_from([0.1, 1.0, 7.0])),
    min_size=1,
    max_size=20,
).filter(lambda rows: all(row[0] != row[1] for row in rows[:1]))


def dense(size, left, right, share, weight, variance=4.0):
    """The posterior's peak and its standard deviations, about the average, by plain Newton steps."""
    design = np.eye(size)[left] - np.eye(size)[right]
    scores = np.zeros(size)
    for _ in range(40):
        chance = expit(design @ scores)
        hessian = (design.T * weight * chance * (1 - chance)) @ design + np.eye(size) / variance
        step = np.linalg.solve(hessian, (weight * (share - chance)) @ design - scores / variance)
        scores += step / max(1, np.abs(step).max() / 2)
        if np.abs(step).max() < 1e-7:
            break
    covariance = np.linalg.inv(hessian)
    return scores - scores.mean(), np.sqrt(covariance.diagonal() - 2 * covariance.mean(axis=0) + covariance.mean())


def dense_fit(pairs):
    return dense(len(pairs.items), pairs.left, pairs.right, pairs.share, pairs.weight)


@settings(max_examples=60)
@given(ROWS)
def test_ties_weights_and_contradictions_match_a_dense_fit(rows):
    model, (scores, std) = prefs.fit(rows, prior_std=2), dense_fit(prefs.read_pairs(rows))
    assert model.values() == pytest.approx(scores, abs=1e-4)
    assert model.errors() == pytest.approx(std, rel=1e-3)


def test_sampled_deviations_of_many_items_match_the_exact_ones():
    pairs = prefs.read_pairs(votes(np.random.default_rng(5).normal(size=550), 1500))
    model, (scores, std) = prefs.fit(pairs), dense_fit(pairs)
    assert model.values() == pytest.approx(scores, abs=1e-3)
    assert np.abs(model.errors() / std - 1).mean() < 0.025


def test_a_weak_link_between_heavily_compared_groups_converges():
    within = [(a, b, "left", "x", 1e8 * (1 + a)) for a in range(6) for b in range(6) if a != b and a // 3 == b // 3]
    rows = [*within, (0, 5, "left", "x", 1000.0)]
    assert prefs.fit(rows, prior_std=2).values() == pytest.approx(dense_fit(prefs.read_pairs(rows))[0], abs=1e-3)


@pytest.mark.parametrize(("spread", "count"), [(0.5, 8000), (1, 4000), (2, 8000), (3, 4000), (3, 30000)])
def test_intervals_cover_at_about_their_rate(spread, count):
    truth = np.random.default_rng(9).normal(size=400) * spread
    assert 0.91 < covered(prefs.fit(votes(truth, count)), truth).mean() < 0.98


def test_only_the_default_prior_widens_and_says_so():
    pairs = votes(np.random.default_rng(9).normal(size=100) * 4, 5000)
    widened, fixed = prefs.fit(pairs), prefs.fit(pairs, prior_std=2)
    assert widened.values().std() > 1.1 * fixed.values().std()
    assert "raised" in widened.notes[0]
    assert not fixed.notes


def test_votes_that_never_disagree_do_not_widen_the_prior_for_ever():
    model = prefs.fit([(a, b, "left", "x", 1e9) for b in range(20) for a in range(b)])
    assert model.ranking == list(map(str, range(20)))
    assert "raised to 5.0" in model.notes[0]


def test_a_chain_has_finite_falling_symmetric_scores():
    scores = np.array([prefs.fit([(0, 1), (1, 2), (2, 3), (3, 4)]).scores[item] for item in range(5)])
    assert (np.diff(scores) < -0.1).all()
    assert scores == pytest.approx(-scores[::-1], abs=1e-9)


def test_an_undefeated_item_and_separate_groups_get_finite_scores_and_a_note():
    result = prefs.fit([("a", "b")] * 50 + [("c", "d"), ("d", "c")]).to_dict()
    assert 1 < result["scores"]["a"] < 5
    assert "2 groups that no vote connects (those of a, c)" in result["notes"][0]
    assert "Never lost: a" in result["notes"][1]


def test_one_win_and_nine_ties_leave_a_small_gap():
    scores = prefs.fit([("a", "b", "left")] + [("a", "b", "tie")] * 9).scores
    assert 0.1 < scores["a"] - scores["b"] < np.log(5.5 / 4.5)


@pytest.mark.parametrize("model", ["bradley-terry", "pagerank"])
def test_a_cycle_has_equal_scores_and_one_rank(model):
    result = prefs.fit([("a", "b"), ("b", "c"), ("c", "a")], model=model)
    assert np.ptp(result.values()) < 1e-12
    assert [row[0] for row in result.table().rows] == [1, 1, 1]


def test_a_weight_counts_as_so_many_votes():
    weighted = prefs.fit({"winner": ["a", "b"], "loser": ["b", "a"], "weight": [30, 10]})
    repeated = prefs.fit([("a", "b")] * 30 + [("b", "a")] * 10)
    assert weighted.scores == pytest.approx(repeated.scores)
    assert weighted.std == pytest.approx(repeated.std)
    assert weighted.probability("a", "b") == pytest.approx(0.74, abs=0.01)


def test_a_prior_and_further_votes_come_close_to_all_votes_at_once():
    truth = np.random.default_rng(3).normal(size=30)
    first, second = votes(truth[:20], 800), votes(truth, 800, seed=1)
    stepwise, whole = prefs.fit(second, prior=prefs.fit(first)), prefs.fit(pl.concat([first, second]))
    assert column(stepwise.scores) == pytest.approx(column(whole.scores), abs=0.06)
    assert column(stepwise.std) == pytest.approx(column(whole.std), rel=0.1)


def test_pagerank_matches_networkx():
    pairs = pl.concat([votes(np.linspace(-2, 2, 30), 100), pl.DataFrame({"winner": "undefeated", "loser": names(3)})])
    expected = nx.pagerank(nx.MultiDiGraph(pairs.select("loser", "winner").rows()), tol=1e-13, max_iter=1000)
    assert prefs.fit(pairs, model="pagerank").scores == pytest.approx(expected)


def test_groups_are_fitted_by_themselves():
    table = {"topic": ["x", "x", "y"], "winner": ["a", "a", "d"], "loser": ["b", "b", "c"]}
    result = prefs.fit(table, by="topic").to_dict()
    assert result["groups"]["y"]["scores"] == prefs.fit([("d", "c")]).scores
    assert result["scores"]["a"] == result["groups"]["x"]["scores"]["a"]
    assert "scores" not in prefs.fit(table | {"loser": ["b", "b", "a"]}, by="topic").to_dict()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "bradly-terry"}, "Did you mean 'bradley-terry'"),
        ({"model": "gppl"}, "needs --features"),
        ({"inducng": 3}, "Did you mean 'inducing'"),
        ({"inducing": 3}, "settings of gppl"),
        ({"prior_std": 0}, "from 0.001"),
        ({"model": "pagerank", "features": {"id": ["a", "b"], "x": [1, 2]}}, "no use of features"),
    ],
)
def test_settings_that_do_not_fit_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        prefs.fit([("a", "b")], **options)
