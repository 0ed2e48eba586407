from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ja_solver import RULES, Agenda, Profile, accepts, aggregate
from ja_solver.solve import Constraints, Rows, distances, maximal
from tests.rules import brute_force

PARAMETERS = {"quota": ["2", "2/3", "1/2:all"], "supermajority": ["1", "2/3"]}
NAMES = [f"{rule}:{k}".rstrip(":") for rule in RULES for k in PARAMETERS.get(rule, [""])]
COUNTING = ("young", "dodgson")


def clauses_over(variables, most):
    literal = st.integers(1, variables).flatmap(lambda v: st.sampled_from([v, -v]))
    return st.lists(st.lists(literal, min_size=1, max_size=3), max_size=most)


def obeying(strings, clauses):
    return {s for s in strings if all(any(s[abs(v) - 1] == "01"[v > 0] for v in clause) for clause in clauses)}


def written(clauses, names):
    return [" | ".join("~" * (v < 0) + names[abs(v) - 1] for v in clause) for clause in clauses]


@st.composite
def elections(draw, rule):
    """A profile, and the same election for brute force."""
    kind = draw(st.sampled_from(["issues", "issues", "alternatives", "elements"]))
    small = rule == "dodgson"
    size = draw(st.integers(2, 3 if small else 5 if kind == "issues" else 4))
    things = list("abcde"[:size])
    if kind == "issues":
        issues, names, keys = size, [*things, "h"], {"helpers": ["h"]}
        space = set(map("".join, product("01", repeat=size + 1)))
    else:
        names = [f"{'above' if kind == 'alternatives' else 'same'}({a}, {b})" for a, b in combinations(things, 2)]
        issues, keys = len(names), {}
        space = (brute_force.all_rankings if kind == "alternatives" else brute_force.all_partitions)(size)
    both, outcome, ballot = (draw(clauses_over(len(names), most)) for most in (3 if kind == "issues" else 1, 2, 1))
    rational, feasible = (sorted({s[:issues] for s in obeying(space, both + own)}) for own in (ballot, outcome))
    assume(rational and feasible)
    premises = draw(st.sets(st.integers(0, issues - 1), min_size=1))
    agenda = Agenda.from_keys(
        keys
        | {kind: things, "premises": [names[premise] for premise in premises]}
        | {"constraints": written(both, names), "outcome_constraints": written(outcome, names)}
        | {"ballot_constraints": written(ballot, names)}
    )
    voters = draw(st.integers(1, 3 if small else 5))
    if kind != "issues" and draw(st.booleans()):
        labels = st.lists(st.none() | st.integers(0, size), min_size=size, max_size=size)
        rows = draw(st.lists(labels, min_size=voters, max_size=voters))
        as_string = brute_force.ranking_string if kind == "alternatives" else brute_force.partition_string
        rows = [row for row in rows if any(not brute_force.distance(as_string(row), r) for r in rational)]
        assume(rows)
        strings, ballots = list(map(as_string, rows)), [dict(zip(things, row, strict=True)) for row in rows]
    else:
        full = draw(st.lists(st.sampled_from(rational), min_size=voters, max_size=voters))
        strings = ballots = ["".join(c if draw(st.integers(0, 7)) < 7 else "-" for c in ballot) for ballot in full]
    options = [1, 1, 0] if small else [1, 2, 3, 0] if rule in COUNTING else [1, 1, 2, 0, 0.1, 0.2, 0.3, 10**20]
    weights = [draw(st.sampled_from(options)) for _ in ballots]
    weights[0] = weights[0] or 1 + small
    profile = Profile(agenda, ballots, weights, unranked="abstain")
    return profile, brute_force.Election(rational, feasible, strings, weights, premises)


@pytest.mark.parametrize("rule", NAMES)
@settings(max_examples=40)
@given(data=st.data())
def test_outcomes_tie_break_and_acceptance(rule, data):
    profile, election = data.draw(elections(rule))
    expected = election.outcomes(rule)
    result = aggregate(profile, rule, limit=None)
    assert result.judgments == sorted(expected, reverse=True)
    assert (result.status, result.complete) == ("optimal" if expected else "infeasible", True)
    if not expected:
        return
    assert result.consistent == all("*" not in outcome and election.completions(outcome) for outcome in expected)
    assert aggregate(profile, rule, tie_break="lex").judgments == [max(expected)]
    issue = data.draw(st.sampled_from(election.issues))
    holds = {outcome[issue] in "1*" for outcome in expected}
    verdict = "some" if len(holds) == 2 else "all" if True in holds else "none"
    assert accepts(profile, profile.agenda.issues[issue], rule).verdict == verdict


@given(data=st.data())
def test_kemeny_score_is_exact(data):
    profile, election = data.draw(elections("kemeny"))
    result = aggregate(profile)
    assert result.score == result.bound == min(map(election.total_distance, election.feasible))


@pytest.mark.parametrize("steps", [2, 1000])
@settings(max_examples=40)
@given(data=st.data())
def test_reversal_distances_by_repair(steps, data, monkeypatch):
    monkeypatch.setattr(distances, "FEW_QUESTIONS", 0)
    monkeypatch.setattr(distances, "REPAIR_STEPS", steps)
    profile, election = data.draw(elections("reversal-scoring"))
    result = aggregate(profile, "reversal-scoring", limit=None)
    assert result.judgments == sorted(election.outcomes("reversal-scoring"), reverse=True)


@pytest.mark.parametrize("seed", range(6))
def test_long_repairs_match_the_optimiser(seed):
    rng, given = np.random.default_rng(seed), 24 if seed % 2 else 30
    clauses = [(rng.choice(30, 3, replace=False) + 1) * rng.choice([-1, 1], 3) for _ in range(100)]
    constraints = Constraints(30, Rows.of_clauses(np.array([clause for clause in clauses if clause.max() > 0])))
    signs = (rng.random(given) < 0.95).astype(np.int8)
    by_repair, by_optimum = (distances.Reversals(constraints, given, many).distances(signs) for many in (1000, 1))
    assert by_repair.tolist() == by_optimum.tolist()
    assert by_repair.max() > 3


@pytest.mark.parametrize("rule", ["msa", "ranked-agenda"])
@pytest.mark.parametrize("seed", range(10))
def test_adopting_pairs_without_sat(rule, seed, monkeypatch):
    rng = np.random.default_rng(seed)
    profile = Profile.from_rankings([rng.permutation(6) for _ in range(3 + seed % 2)])
    by_sat = aggregate(profile, rule, limit=None).judgments
    monkeypatch.setattr(maximal, "LARGE_RANKING", 0)
    assert aggregate(profile, rule, limit=None).judgments == by_sat
