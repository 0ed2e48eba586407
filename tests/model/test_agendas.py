import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy

from ja_solver import Agenda, InputError, Profile, aggregate

CHAIN = [[-number, number + 1] for number in range(1, 500)]


def feasible(agenda):
    """Every outcome that the agenda allows."""
    return aggregate(Profile(agenda, [{}]), limit=None).judgments


def test_issues_may_be_named_formulas_over_hidden_atoms():
    agenda = Agenda({"both": "p & q", "either one": "p | q"})
    assert (agenda.issues, feasible(agenda)) == (("both", "either one"), ["11", "01", "00"])
    assert [agenda.find(name) for name in ("Either  One", "p&q", "p", "p &")] == [2, 1, None, None]


def test_sympy_expressions_are_formulas():
    p, q = sympy.symbols("p q")
    assert feasible(Agenda([p, q, p >> q])) == ["111", "100", "011", "001"]


@pytest.mark.parametrize("costs", [{"a": 0.1, "B": "0.2", "c": Fraction(3, 10)}, [0.1, 0.2, 0.3], np.arange(1, 4) / 10])
def test_a_budget_is_exact_and_binds_the_outcome_only(costs):
    agenda = Agenda(["a", "b", "c"], costs=costs, budget=0.3)
    assert feasible(agenda) == ["110", "100", "010", "001", "000"]
    assert (agenda.costs[1], len(Profile(agenda, ["111"]))) == (Fraction(1, 5), 1)


def test_cnf_helpers_keep_clear_of_the_issues_names():
    agenda = Agenda.from_cnf([[-1, 3], [-3, 2], [1, -1], [-1, -1, 3]], ["x3", "p(a,b)"])
    assert feasible(agenda) == feasible(Agenda.from_keys(agenda.keys())) == ["11", "01", "00"]
    assert agenda.conflict(np.array([1, -1], np.int8)).judgments == ("x3", "~p(a, b)")


@pytest.mark.parametrize(
    "agenda",
    [
        Agenda(["p", '"q r"', "p | h"], ["g -> p"], ballot_constraints="p", helpers=["g"], premises=['"q r"']),
        Agenda({"one": "p & q", "q": "q"}, quotas={"one": "2/3:all"}, costs=[1, "1/3"], budget=1),
        Agenda.ranking(["a b", 7, "c"], ['above(7, "a b")']),
        Agenda.partition(["a", "b", "c"], outcome_constraints=["same(c, a)"]),
    ],
)
def test_an_agenda_survives_its_keys_and_pickling(agenda):
    for twin in (Agenda.from_keys(agenda.keys()), pickle.loads(pickle.dumps(agenda))):
        assert (twin.keys(), feasible(twin)) == (agenda.keys(), feasible(agenda))


def test_requiring_leaves_the_first_agenda_as_it_was():
    free = Agenda.ranking([1, 2, 3])
    profile = Profile(free, [[1, 2, 3]]).requiring(["above(3, 2) ^ above(2, 1)", "above(3, 2)"])
    assert aggregate(profile).rankings == [[1, 3, 2]]
    assert (len(feasible(free)), free.keys()) == (6, {"alternatives": ["1", "2", "3"]})


@pytest.mark.parametrize("use", [lambda agenda: agenda.feasible, Profile, lambda agenda: Profile(agenda, ["1" * 500])])
def test_many_clauses_that_contradict_are_refused_on_first_use(use):
    with pytest.raises(InputError, match=r"cannot all hold.*\n  ~x1 \| x2\n  x1\n  ~x2$"):
        use(Agenda.from_cnf([*CHAIN[:1], *CHAIN[2:], [1], [-2]]))


def test_a_rational_ballot_does_not_vouch_for_the_outcome_s_constraints():
    with pytest.raises(InputError, match="cannot all hold"):
        Profile(Agenda.from_cnf([*CHAIN, [499]], outcome_constraints=["~x500"]), ["1" * 500])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Agenda([]), "issues: there must be at least one"),
        (lambda: Agenda(["p", "p"]), "'p' is listed twice"),
        (lambda: Agenda(["p", 3]), "'3' is not a formula"),
        (lambda: Agenda({"p": "~q", "q": "p"}), "defined by itself"),
        (lambda: Agenda(["pool"], ["pol"]), "constraints: 'pol': 'pol' occurs in no issue. Did you mean 'pool'"),
        (lambda: Agenda(["p"], {"a": "p"}), "must be a list"),
        (lambda: Agenda(["valid"], premises=["vaild"]), "premises: unknown issue 'vaild'. Did you mean 'valid'"),
        (lambda: Agenda(["p"], quotas={"p": "3/2"}), "quotas: 'p': '3/2' is no quota"),
        (lambda: Agenda(["p"], costs=[1]), "go together"),
        (lambda: Agenda(["p", "q"], costs={"p": 1}, budget=1), "there is none for q"),
        (lambda: Agenda(["p"], costs={"p": 1, "P": 2}, budget=1), "'P' occurs twice"),
        (lambda: Agenda(["p"], costs=[1], budget=-1), "cannot all hold.*\n  the budget of -1"),
        (lambda: Agenda.ranking("abc"), "alternatives: they must be a list of names"),
        (lambda: Agenda.ranking(["a", None]), "is no name"),
        (lambda: Agenda.ranking(range(10**9)), "limit of 10,000"),
        (lambda: Agenda.ranking(["apple", "b"], ["above(aple, b)"]), "Did you mean 'apple'"),
        (lambda: Agenda.ranking(["a", "b"], ["same(a, b)"]), r"neither above\(a, b\)"),
        (lambda: Agenda.partition(["a", "b"], ["same(a, a)"]), "two different elements"),
        (lambda: Agenda.from_cnf([[1.5]]), "a clause must be"),
        (lambda: Agenda.from_cnf([[1, 0]]), "a clause must be"),
        (lambda: Agenda.from_cnf(np.array([[2**32 + 1]])), "a clause must be"),
        (lambda: Agenda.from_cnf([[10**9]]), "more than the limit"),
    ],
)
def test_a_bad_agenda_gets_its_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()
