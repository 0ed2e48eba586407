from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ja_solver import Agenda, InputError, Profile, aggregate, load
from ja_solver.exact import fraction, spell

DOCTRINAL = Agenda(["p", "q", "r"], ["r <-> p & q"])
RANKING, PARTITION = Agenda.ranking(["a", "b", "c"]), Agenda.partition(["a", "b", "c", "d"])


@pytest.mark.parametrize(
    "ballots",
    [
        ["111", "010"],
        ["yes, yes, yes", "N Y N"],
        [[1, 1, 1], (False, True, False)],
        [["Yes", "TRUE", "1.0"], ["no", "y", "0"]],
        [{"P": 1, "q": True, "r": "yes"}, pd.Series({"r": 0, "q": 1, "p": 0})],
        [{"r": "y", "q": 1, "p": True}, {"q": True, "r": False, "p": 0.0}],
        [np.array([1, 1, 1]), np.array([False, True, False])],
        np.array([["yes", "yes", "yes"], ["no", "yes", "no"]]),
        [{"p", "q", "r"}, ["q"]],
        {"Ann": "111", "Bo": "010"},
        iter(["111", "010"]),
        np.array([[1, 1, 1], [0, 1, 0]], bool),
        np.array([[1.0, 1, 1], [0, 1, 0]]),
        pd.DataFrame({"q": [1, 1], "r": [1, 0], "p": [1, 0]}),
        pl.DataFrame({"q": ["y", "y"], "r": ["y", "n"], "p": ["y", "n"]}),
    ],
)
def test_every_way_to_give_judgments(ballots):
    assert Profile(DOCTRINAL, ballots).judgments == ["111", "010"]


@pytest.mark.parametrize("ballot", ["1--", "1,,", [1, None, np.nan], {"p": "yes", "q": ""}])
def test_every_way_to_abstain(ballot):
    assert Profile(DOCTRINAL, [ballot]).judgments == ["1--"]


@pytest.mark.parametrize(
    "ballot",
    ["b > a = c", "B≻a~c", "b", ["b", ("a", "c")], ["b", None, np.nan], {"a": 2.5, "b": 1, "c": "2.5"}, iter("b")],
)
def test_every_way_to_give_a_ranking(ballot):
    assert Profile(RANKING, [ballot]).written() == ["b > a = c"]


@pytest.mark.parametrize("ballot", ["a c | b", "c,a|b", [["a", "c"], "b"], {"a": "x", "b": 0, "c": "x", "d": None}])
def test_every_way_to_give_a_partition(ballot):
    assert Profile(PARTITION, [ballot]).judgments == ["01-0--"]


def test_a_clustering_s_labels_are_a_partition():
    assert Profile(PARTITION, np.array([[7, 0, 7, 1], [0, 0, 1, 1]])).written() == ["a c | b | d", "a b | c d"]


def test_rankings_name_their_own_alternatives():
    profile = Profile.from_rankings({"Ann": iter([2, 1]), "Bo": {1: 1, 3: None}}, {"Bo": 3}, unranked="Abstain")
    assert (profile.agenda.elements, profile.written(), profile.weights) == ((2, 1, 3), ["2 > 1", "1"], [1, 3])


@given(st.lists(st.text('ab >=~|,"\\\n', min_size=1).filter(str.strip), min_size=2, max_size=4, unique=True))
def test_any_names_are_written_so_that_they_read_back(names):
    for agenda in (Agenda.ranking(names), Agenda.partition(names)):
        profile = Profile(agenda, [[names[-1:], names[:-1]]])
        assert Profile(agenda, profile.written()).judgments == profile.judgments


@pytest.mark.parametrize("kind", [Agenda.ranking, Agenda.partition])
@pytest.mark.parametrize(("size", "labels"), [(1, 1), (5, 3), (300, 40), (300, None)])
@pytest.mark.parametrize("heaviest", [1, 200, 10**25])
def test_a_tally_counts_each_voter_s_judgments(kind, size, labels, heaviest):
    chance = np.random.default_rng(size)
    values = [chance.integers(labels + 1, size=size) if labels else chance.permutation(size) + 1 for _ in range(5)]
    ballots = [{name: value or None for name, value in enumerate(row.tolist())} for row in values]
    weights = np.array([heaviest, 1, 1, heaviest, 1], object)
    profile = Profile(kind(range(size)), ballots, weights, unranked="abstain")
    signs = profile.ballots.signs()
    assert (profile.tally.accept == weights @ (signs > 0)).all()
    assert (profile.tally.reject == weights @ (signs < 0)).all()


@pytest.mark.parametrize(
    "weights",
    [
        [0.1, 2],
        ["10%", "2"],
        [Decimal("0.1"), Fraction(2)],
        np.array([0.1, 2], np.float32),
        {"Voter 1": ".1", "voter 2": 2},
    ],
)
def test_weights_are_read_as_written(weights):
    assert Profile(DOCTRINAL, ["111", "000"], weights).weights == [Fraction(1, 10), 2]


@given(st.fractions(-(10**9), 10**9, max_denominator=10**9))
def test_a_number_is_spelt_exactly(number):
    assert fraction(spell(number)) == number


def test_dropped_ballots_take_their_names_and_weights_along():
    profile = Profile(DOCTRINAL, {"Ann": "110", "Bo": "1-1", "Cy": "-01"}, [1, 2, 3], drop_invalid=True)
    assert (profile.voters, profile.weights, [ballot.voter for ballot in profile.dropped]) == (
        ["Bo"],
        [2],
        ["Ann", "Cy"],
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Profile(["111"]), "starts with its Agenda"),
        (lambda: Profile(DOCTRINAL, "111"), "must be a list"),
        (lambda: Profile(DOCTRINAL, ["111", "11"]), "Voter 2: it has 2 judgments for 3 issues"),
        (lambda: Profile(DOCTRINAL, [111]), "is no ballot"),
        (lambda: Profile(DOCTRINAL, np.array([[1, -1, 2]])), "'-1' is no judgment"),
        (lambda: Profile(DOCTRINAL, [{"p": 1, "P": 0}]), "judges 'P' twice"),
        (lambda: Profile(DOCTRINAL, ["111"], [1, 2]), "there are 2 for 1 ballot"),
        (lambda: Profile(DOCTRINAL, ["111"], [-1]), "Voter 1 is negative"),
        (lambda: Profile(DOCTRINAL, ["111"], [float("nan")]), "'nan' is not a number"),
        (lambda: Profile(DOCTRINAL, ["111"], [10**400]), "less than 1e100"),
        (lambda: Profile(DOCTRINAL, ["111", "000"], {1, 2}), "must be a list of numbers"),
        (lambda: Profile(DOCTRINAL, {"Anna": "111"}, {"Ana": 2}), "Did you mean 'Anna'"),
        (lambda: Profile(RANKING, ["a > b > a"]), "'a' occurs twice"),
        (lambda: Profile(RANKING, ["a >= b"]), "is no ranking"),
        (lambda: Profile(RANKING, [{"a", "b"}]), "a set has no order"),
        (lambda: Profile(RANKING, ["101"]), r"above\(a, b\), above\(c, a\), above\(b, c\) cannot all hold"),
        (lambda: Profile(RANKING, ["a > > b"]), "is no ranking"),
        (lambda: Profile(PARTITION, [[0, -1, 0, -1]]), "often marks noise"),
        (lambda: Profile(Agenda.partition(["a", "b", "c"]), [[0, 0, 1]]), "may label the three elements or judge"),
        (lambda: Profile.from_rankings(["abc", "bca"]), "'abc' is no ranking"),
        (lambda: Profile.from_rankings(pd.DataFrame({"a": [1]})), r"load\(frame\)"),
        (lambda: load(np.array([[1, 2], [2, 1]])), "plain rows have no header"),
    ],
)
def test_a_bad_profile_gets_its_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()


VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1, -1, 1.5, np.nan, "", "p", "a", "b", "111", "a > b", b"a", object()]),
    lambda parts: st.lists(parts, max_size=3) | st.dictionaries(st.sampled_from(["p", "a", "b", 1]), parts, max_size=2),
    max_leaves=6,
)


@given(VALUES)
def test_a_value_of_any_shape_is_read_or_refused(value):
    makers = [
        *(lambda key=key: Agenda.from_keys({"issues": ["p"], key: value}) for key in ("issues", "helpers", "quotas")),
        *(lambda make=make: make(value) for make in (Agenda.ranking, Agenda.from_cnf)),
        *(lambda on=on: aggregate(Profile(on, value)) for on in (DOCTRINAL, RANKING, PARTITION)),
        lambda: Agenda(["p"], costs=value, budget=1),
        lambda: aggregate(Profile(DOCTRINAL, ["111"], value)),
        lambda: aggregate(Profile.from_rankings(value)),
        lambda: aggregate(load(value)),
    ]
    for make in makers:
        with suppress(InputError):
            assert repr(make())
