from fractions import Fraction
from itertools import combinations, pairwise, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prefs
from ja_solver import InputError
from tests.prefs.synthetic import votes

CYCLE = [("a", "b"), ("b", "c"), ("c", "a")]
ROWS = st.lists(
    st.tuples(
        st.sampled_from(list(permutations("abcde", 2))),
        st.sampled_from(["left", "left", "right", "tie"]),
        st.sampled_from(["0.1", "0.2", "0.3", "1"]),
    ),
    min_size=1,
    max_size=14,
)


@settings(max_examples=60)
@given(ROWS, st.booleans())
def test_all_orders_match_brute_force(rows, constrained):
    arcs = [(*pair[:: 1 if label == "left" else -1], Fraction(w)) for pair, label, w in rows if label != "tie"]
    high, low = rows[0][0][::-1]
    costs = {
        order: sum(weight for winner, loser, weight in arcs if order.index(winner) > order.index(loser))
        for order in permutations({item for pair, _, _ in rows for item in pair})
        if not constrained or order.index(high) < order.index(low)
    }
    table = [(*pair, label, "x", weight) for pair, label, weight in rows]
    result, least = prefs.rank(table, [f"above({high}, {low})"] * constrained, limit=None), min(costs.values())
    assert (result.status, result.complete, result.score, result.bound) == ("optimal", True, least, least)
    assert sorted(map(tuple, result.rankings)) == sorted(order for order, cost in costs.items() if cost == least)
    for cycle in result.cycles:
        for step in pairwise([*cycle, cycle[0]]):
            assert sum(weight * ((step == (a, b)) - (step == (b, a))) for a, b, weight in arcs) > 0
    assert constrained or len(result.cycles) == result.overruled


def test_a_cycle_is_shown_and_its_three_orders_tie():
    result = prefs.rank(CYCLE)
    assert (len(result.rankings), result.score, sorted(result.cycles[0])) == (3, 1, ["a", "b", "c"])
    assert " > ".join([*result.cycles[0], result.cycles[0][0]]) in repr(result)
    broken = prefs.rank(CYCLE, tie_break="lex")
    assert (broken.rankings, broken.tie_break) == ([["a", "b", "c"]], "lex")
    assert not prefs.rank(CYCLE, limit=2).complete


def test_weak_pairs_are_exact_thirds():
    lists = {"list": [1, 1, 1, 2, 2], "item": list("abcab"), "chosen": [1, 0, 0, 0, 1]}
    assert prefs.rank(lists).to_dict()["score_exact"] == "1/3"


def test_a_model_is_ranked_by_its_probabilities_under_constraints():
    model = prefs.fit(votes(np.arange(5.0), 25))
    costs = {
        order: sum(model.probability(low, high) for high, low in combinations(order, 2))
        for order in permutations(model.items)
        if order.index("i0") < order.index("i3")
    }
    result = prefs.rank(model, "above(i0, i3)")
    assert tuple(result.rankings[0]) == min(costs, key=costs.get)
    assert float(result.score) == pytest.approx(min(costs.values()), abs=1e-5)


def test_constraints_name_any_id_and_bind_their_own_group():
    table = {"topic": ["x", "y"], "winner": ["007", "GPT 4"], "loser": ["12", "größe"]}
    groups = prefs.rank(table, ['above("größe", "GPT 4")'], by="topic").groups
    assert [result.rankings for result in groups.values()] == [[["007", "12"]], [["größe", "GPT 4"]]]
    assert prefs.rank(table, ["above(12, 007)"], by="topic").groups["x"].rankings == [["12", "007"]]
    with pytest.raises(InputError, match="no group has all the items"):
        prefs.rank(table, ["above(12, größe)"], by="topic")
    with pytest.raises(InputError, match="Did you mean 'größe'"):
        prefs.rank(table, ["above(12, gröse)"])


def test_a_time_limit_leaves_an_order_its_score_and_a_bound():
    pairs = votes(np.random.default_rng(0).normal(size=1500), 6000)
    result = prefs.rank(pairs, time_limit=0.3)
    place = {item: at for at, item in enumerate(result.rankings[0])}
    assert (result.status, result.stopped, result.complete, result.exit_status) == ("unfinished", "time", False, 3)
    assert result.bound < result.score == sum(place[winner] > place[loser] for winner, loser in pairs.rows())


def test_too_many_items_are_refused():
    with pytest.raises(InputError, match="more than the limit"):
        prefs.rank({"winner": np.arange(200_000), "loser": np.arange(200_000) + 1})
