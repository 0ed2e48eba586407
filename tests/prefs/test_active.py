from itertools import combinations

import numpy as np
import pytest
from scipy.special import entr, ndtr

import prefs
from ja_solver import InputError
from prefs.active.choosing import information
from prefs.active.labelling import Session
from tests.prefs.synthetic import votes, world

TEXTS = {"id": ["=a", "007", "c, d", "é"], "text": ["Short.", "A longer one.", "[red]Loud[/red]\x1b[2J", "Hm"]}


def asked(*arguments, **options):
    return [frozenset(pair[:2]) for pair in prefs.next_pairs(*arguments, **options).pairs]


@pytest.mark.parametrize(("gap", "variance"), [(0, 0.1), (0, 4), (1, 1), (3, 2)])
def test_information_matches_its_definition(gap, variance):
    def bits(chance):
        return (entr(chance) + entr(1 - chance)) / np.log(2)

    nodes, masses = np.polynomial.hermite_e.hermegauss(60)
    chances, masses = ndtr(gap + np.sqrt(variance) * nodes), masses / masses.sum()
    assert information(gap, variance) == pytest.approx(bits(chances @ masses) - bits(chances) @ masses, abs=0.005)


@pytest.mark.parametrize("strategy", ["information", "uncertainty", "best", "random"])
def test_new_pairs_come_first_and_none_twice(strategy):
    model = prefs.fit([("a", "b"), ("b", "c"), ("c", "d")])
    pairs = asked(model, 100, strategy=strategy, top=1)
    assert set(pairs[:3]) == set(map(frozenset, ["ac", "ad", "bd"]))
    assert len(pairs) == len(set(pairs)) == 6


def test_a_batch_spreads_over_the_open_questions():
    known = [("a", "b"), ("b", "a")] * 50
    model = prefs.fit([*known, *((item, "a") for item in "wxyz"), *(("a", item) for item in "wxyz")])
    assert frozenset.union(*asked(model, 2)) == set("wxyz")


def test_the_search_for_the_best_asks_about_the_boundary():
    model = prefs.fit(votes(np.linspace(-3, 3, 30), 900))
    near = set(model.ranking[:8])
    assert all(pair & near for pair in asked(model, 5, top=3, repeat=True))


def test_only_allowed_pairs_are_asked():
    model = prefs.fit(votes(np.zeros(10), 40))
    assert asked(model, 5, pairs=[("i1", "i2"), ("i2", "i1"), ("i3", "i3")]) == [{"i1", "i2"}]
    with pytest.raises(InputError, match="Did you mean 'uncertainty'"):
        asked(model, strategy="uncertain")


def test_chosen_pairs_learn_faster_than_random_ones():
    truth, features, _ = world(30, 1)
    pairs = [(f"i{a}", f"i{b}")[:: 1 if truth[a] > truth[b] else -1] for a, b in combinations(range(30), 2)]
    curves = prefs.simulate(pairs, features, strategies=["information", "best"], top=4, budget=60, batch=6, repeats=6)
    assert curves.labels == list(range(6, 61, 6))
    assert curves.accuracy["information"][-1] > curves.accuracy["random"][-1] + 0.02
    assert curves.needed["best"] <= 30


def test_the_simulator_tests_on_pairs_that_it_never_asked():
    coin_tosses = votes(np.zeros(60), 100).unique(maintain_order=True)
    curves = prefs.simulate(coin_tosses, strategies="random", budget=1000, batch=1000, repeats=20)
    assert 70 <= curves.labels[-1] <= 75
    assert curves.accuracy["random"][-1] < 0.6


def test_a_session_saves_at_once_resumes_and_ends(tmp_path):
    path, seen = tmp_path / "answers.csv", set()
    while pair := (session := Session(TEXTS, path)).question():
        seen.add(frozenset(pair))
        session.record(*pair, "left" if pair[0] < pair[1] else "right")
        assert len(prefs.read_pairs(path)) == len(seen)
    assert len(seen) == 6
    assert prefs.fit(path).ranking == sorted(TEXTS["id"])
    assert Session(TEXTS, path, annotator="second").question()


def test_a_session_keeps_to_groups(tmp_path):
    session, seen = Session(TEXTS | {"topic": list("xyxy")}, tmp_path / "answers.csv", by="topic"), []
    while pair := session.question():
        seen.append(sorted(pair))
        session.record(*pair, None)
    assert sorted(seen) == [["007", "é"], ["=a", "c, d"]]


def test_a_session_leaves_another_file_alone(tmp_path):
    (path := tmp_path / "other.csv").write_text("name,age\nx,3\n")
    with pytest.raises(InputError, match="other columns"):
        Session(TEXTS, path)
    assert path.read_text() == "name,age\nx,3\n"
