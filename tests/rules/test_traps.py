"""Small inputs on which aggregation tools are known to go wrong."""

import json
from fractions import Fraction

import numpy as np
import pytest

from ja_solver import Agenda, InputError, Profile, accepts, aggregate, custom_rule, load, scoring_rule
from ja_solver.rules import RULES

DOCTRINAL = Agenda(["p", "q", "r"], ["r <-> p & q"])
OPTIMISING = ["kemeny", "slater", "msa", "leximax", "ranked-agenda", "young", "dodgson", "max-hamming"]


def free(count):
    return Agenda([f"x{number}" for number in range(count)])


def words(result):
    return sorted(map("".join, result.rankings))


def test_a_condorcet_cycle_has_three_rankings():
    result = aggregate(Profile.from_rankings([list("abc"), list("bca"), list("cab")]))
    assert (words(result), result.score, result.complete) == (["abc", "bca", "cab"], 4, True)


def test_a_majority_cycle_is_no_ranking():
    result = aggregate(Profile.from_rankings([list("abc"), list("bca"), list("cab")]), "majority")
    assert (result.rankings, result.outcomes, result.consistent) == ([], ["101"], False)
    assert result.conflict.judgments == ("above(a, b)", "above(c, a)", "above(b, c)")


@pytest.mark.parametrize("rule", ["kemeny", "ranked-agenda"])
def test_the_doctrinal_paradox_has_three_outcomes(rule):
    assert aggregate(Profile(DOCTRINAL, ["111", "100", "010"]), rule).outcomes == ["111", "100", "010"]


@pytest.mark.parametrize("rule", [*OPTIMISING, "reversal-scoring", "average-voter", "plurality-voter"])
def test_a_tied_issue_goes_both_ways(rule):
    assert aggregate(Profile(free(1), ["1", "0"]), rule).outcomes == ["1", "0"]


def test_decimal_weights_are_exact():
    result = aggregate(Profile(free(1), ["1", "1", "0"], [0.1, 0.2, 0.3]))
    assert (result.outcomes, result.score, result.score_exact) == (["1", "0"], Fraction(3, 10), "3/10")


def test_ranked_agenda_does_not_try_every_order():
    result = aggregate(Profile(free(30), ["1" * 30] * 3), "ranked-agenda")
    assert (result.outcomes, result.complete) == (["1" * 30], True)


@pytest.mark.parametrize("issues", [60, 600])
def test_a_flood_of_ties_is_cut_at_the_limit(issues):
    profile = Profile(free(issues), ["1" * issues, "0" * issues])
    result = aggregate(profile)
    assert (len(set(result.outcomes)), result.complete, result.stopped) == (10, False, "limit")
    assert aggregate(profile, tie_break="lex").outcomes == ["1" * issues]
    assert accepts(profile, "x1 ^ x7").verdict == "some"


def test_what_nobody_judges_stays():
    assert aggregate(Profile(free(2), ["1-"])).outcomes == ["11", "10"]
    assert words(aggregate(Profile(Agenda.ranking(list("abc")), ["b > c"]))) == ["bca"]


def test_a_typo_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'pool'"):
        Agenda(["park", "pool"], ["3*park + 5*pol <= 7"])


def test_a_constraint_against_everyone():
    agenda = Agenda.ranking(list("abc"), outcome_constraints=["above(c, a)"])
    assert words(aggregate(Profile(agenda, ["a > b > c"] * 3))) == ["bca", "cab"]


def test_reversal_scoring_with_a_fixed_issue():
    assert aggregate(Profile(Agenda(["p", "q"], ["p"]), ["11", "11", "10"]), "reversal-scoring").outcomes == ["11"]


def test_helpers_do_not_repeat_outcomes():
    agenda = Agenda(["p"], ["p | a | b | c"], helpers=["a", "b", "c"])
    assert aggregate(Profile(agenda, ["1", "0"]), limit=None).outcomes == ["1", "0"]


def test_rejecting_everything_is_an_outcome():
    assert aggregate(Profile(DOCTRINAL, ["000"])).outcomes == ["000"]


def test_any_name_is_ordinary():
    names = ["valid", "invalid", "x1", "x10", "E", "S", "N", "I", "lambda", "größe"]
    agenda = Agenda(names, ["valid ^ invalid", "E -> größe & lambda"])
    assert aggregate(Profile(agenda, ["1001100011"])).outcomes == ["1001100011"]


def test_issues_are_kept_as_written():
    result = aggregate(Profile(Agenda(["p -> p", "p & p"]), ["--"]))
    assert (result.to_dict()["issues"], result.outcomes) == (["p -> p", "p & p"], ["11", "10"])


def test_contradictory_constraints_are_listed_minimally():
    with pytest.raises(InputError) as error:
        Agenda(["p", "q", "r"], ["p", "r | q", "p -> q", "~q"])
    assert str(error.value).splitlines()[1:] == ["  p", "  p -> q", "  ~q"]


def test_irrational_ballots_are_named_together():
    ballots = {"Ann": "110", "Bo": "111", "Cy": "0-1"}
    with pytest.raises(InputError, match=r"(?s)Ann: p, q, ~r .* r <-> p & q.*Cy: ~p, r "):
        Profile(DOCTRINAL, ballots)
    assert Profile(DOCTRINAL, ballots, drop_invalid=True).voters == ["Bo"]


@pytest.mark.parametrize("seconds", [0, 0.3])
def test_a_time_limit_leaves_the_result_unfinished(seconds):
    generator = np.random.default_rng(0)
    result = aggregate(Profile.from_rankings([generator.permutation(200) for _ in range(9)]), time_limit=seconds)
    assert (result.status, result.stopped, result.complete, result.exit_status) == ("unfinished", "time", False, 3)
    assert result.bound < result.score
    assert sorted(result.rankings[0]) == list(range(200))


def test_a_formula_over_hidden_atoms_must_follow_from_the_outcome():
    profile = Profile(Agenda(["p | q", "p & q"]), ["10", "11"])
    verdicts = [accepts(profile, formula).verdict for formula in ("p | q", "p", "~p", "q | p")]
    assert verdicts == ["all", "some", "none", "all"]


def test_users_add_rules(monkeypatch):
    monkeypatch.setattr("ja_solver.rules.registry.RULES", dict(RULES))
    scoring_rule("squared")(lambda tally: (tally.accept**2, tally.reject**2))
    custom_rule("first")(lambda profile: profile.judgments[0])
    profile = Profile(DOCTRINAL, ["100", "111", "010"], [0.5, 1.5, 1])
    squared = aggregate(profile, "squared")
    assert (squared.outcomes, squared.score) == (["111"], Fraction(25, 2))
    assert aggregate(profile, "first").outcomes == ["100"]


def test_the_peers_example_files(shared):
    for name, known in json.loads((shared / "aggregation/expected.json").read_text()).items():
        profile = load(shared / "aggregation/files" / name)
        assert list(profile.agenda.issues) == known["issues"]
        for rule, outcomes in known["outcomes"].items():
            assert sorted(aggregate(profile, rule, limit=None).outcomes) == outcomes, (name, rule)
