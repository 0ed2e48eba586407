import csv
import json
from itertools import product
from math import comb

import pytest

import ja_solver
from ja_solver import AXIOMS, Agenda, InputError, Profile, aggregate, load, sweep, verify
from ja_solver.axioms import Question, get_axiom, violates
from ja_solver.batch import rates
from ja_solver.rules import get_rule

pytestmark = pytest.mark.usefixtures("warm_workers")
AGENDA = Agenda(["p", "q", "r"], ["r <-> p & q"])
BALLOTS = ["111", "100", "010", "000"]
OWN_KEYS = ("files", "error", "estimate")


@pytest.mark.parametrize(
    "agenda", [AGENDA, Agenda.ranking(["a", "b", "c"]), Agenda.from_cnf([[1, 2, 4], [3, -4]], issues=3)]
)
def test_every_cell_is_what_verify_says(agenda):
    rules, axioms = ["majority", "kemeny", "quota:2/3"], ["consistency", "independence", "participation:kelly"]
    cells = sweep(agenda, rules, axioms, "2-4").to_dict()["results"]
    expected = [verify(agenda, *cell).to_dict() for cell in product(rules, axioms, range(2, 5))]
    assert [{key: cell[key] for key in cell if key not in OWN_KEYS} for cell in cells] == expected


def test_the_table_and_the_saved_counterexamples(ja, examples, tmp_path):
    command = ["sweep", examples / "doctrinal.toml", "--rules", "majority,kemeny", "--voters", "2-5"]
    command += ["--axioms", "consistency,independence", "-o"]
    run = ja(*command, tmp_path / "sweep.csv")
    assert run.exit_code == 0
    assert [" ".join(line.split()) for line in run.stdout.splitlines()[2:4]] == [
        "consistency fails 3, 5 holds",
        "independence holds fails 3-5",
    ]
    rows = list(csv.DictReader((tmp_path / "sweep.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 16
    assert [bool(row["files"]) for row in rows] == [row["verdict"] == "violated" for row in rows]
    for row in filter(lambda row: row["files"], rows):
        profile = load(row["files"].split("; ")[0])
        assert (len(profile), violates(profile, row["rule"], row["axiom"])) == (int(row["voters"]), True)

    paper = ja(*command, tmp_path / "sweep.tex", "--latex")
    assert paper.stdout == (tmp_path / "sweep.tex").read_text()
    assert r"consistency & fails 3, 5 & holds \\" in paper.stdout
    assert "16 answers came from the journal" in paper.stdout


def test_a_rerun_does_only_the_new_cells(tmp_path):
    def reused(agenda, voters, **options):
        return sweep(agenda, "majority", "consistency", voters, output=tmp_path / "out.json", jobs=1, **options).reused

    free = Agenda(["p", "q", "r"])
    assert [reused(AGENDA, "2-3"), reused(AGENDA, "2-5"), reused(free, "2-5")] == [0, 2, 0]
    assert [reused(AGENDA, 3, samples=10, seed=seed) for seed in (0, 0, 1)] == [1, 2, 1]


def test_any_number_of_voters_is_one_question():
    result = sweep(AGENDA, "majority", "consistency,anonymity", jobs=1)
    assert [(keys["verdict"], keys["voters"]) for keys in result.to_dict()["results"]] == [
        ("violated", 3),
        ("holds-always", None),
    ]
    assert [row[1] for row in result.report().parts[0].rows] == ["fails 3", "holds"]


def test_a_rule_that_cannot_run_is_an_error_unless_all_were_asked_for():
    named = sweep(AGENDA, "premise-based,majority", "consistency", 3, jobs=1)
    assert (named.exit_status, [cell.verdict for cell in named.results]) == (2, ["unknown", "violated"])
    assert named.report().parts[0].rows == [["consistency", "error 3", "fails 3"]]
    everything = sweep(AGENDA, "all", "unanimity", 2)
    assert (everything.exit_status, "Left out premise-based" in repr(everything)) == (0, True)


def test_a_timeout_is_open_and_never_holds():
    result = sweep(Agenda.ranking(list("abcde")), "kemeny", "strategyproofness", 5, time_limit=0, samples=50, jobs=1)
    [cell] = result.results
    assert (result.exit_status, cell.verdict, cell.rate["rate"], cell.rate["interval"]) == (3, "unknown", None, [0, 1])
    assert result.report().parts[0].rows == [["strategyproofness", "open 5"]]


def test_users_own_rules_and_axioms_reach_the_workers(monkeypatch):
    monkeypatch.setitem(AXIOMS, "silence", None)
    ja_solver.axiom("silence")(lambda election: election.in_some[:3])

    def first(profile):
        return profile.judgments[0]

    def nothing(profile):
        return "000"

    result = sweep(AGENDA, [first, nothing], ["silence", "non-dictatorship"], 2, samples=20, jobs=1)
    assert [cell.verdict for cell in result.results] == ["violated", "violated", "holds", "holds"]
    assert [cell.rate and cell.rate["failures"] > 0 for cell in result.results] == [True, None, False, None]
    with pytest.raises(InputError, match="two different rules"):
        sweep(AGENDA, [lambda profile: "000", lambda profile: "111"], "silence", 2)


def test_estimates_are_seeded_and_cover_the_exact_rate(ja, examples):
    def estimates(*options):
        command = ["sweep", examples / "doctrinal.toml", "--rules", "majority", "--axioms", "consistency"]
        run = ja(*command, "--voters", "3-4", "--samples", 20_000, "--json", *options)
        return [cell["estimate"] for cell in json.loads(run.stdout)["results"]]

    three, four = estimates("--jobs", 2)
    paradoxes = sum(not aggregate(Profile(AGENDA, p), "majority").consistent for p in product(BALLOTS, repeat=3))
    low, high = three["interval"]
    assert low < paradoxes / 64 < high < low + 0.01
    assert (three["samples"], four["samples"], four["interval"]) == (20_000, 0, [0, 0])
    assert estimates("--jobs", 1) == [three, four] != estimates("--seed", 1)


def test_a_proof_stands_in_for_an_estimate_whenever_it_comes():
    # With so many cells, some estimates are handed out before their verdicts are in, and others after.
    result = sweep(AGENDA, "majority", "anonymity,consistency", "2-7", samples=30, jobs=1)
    assert [cell.rate["samples"] for cell in result.results] == [0] * 6 + [0, 30, 0, 30, 30, 30]
    assert result.report().parts[2].rows[0] == ["anonymity", 2, "never"]


@pytest.mark.parametrize("rule", ["majority", "kemeny", "slater"])
@pytest.mark.parametrize("axiom", ["consistency", "resoluteness", "neutrality", "homogeneity", "independence"])
def test_failures_are_those_of_the_profiles_one_by_one(rule, axiom):
    question = Question(AGENDA, get_rule(rule), get_axiom(axiom), None)
    profiles = [Profile(AGENDA, ballots) for drawn in rates._profiles(question, 3, 30, 7) for ballots in drawn]
    estimate = rates.estimate(question, 3, 30, 7)
    assert (estimate["samples"], estimate["failures"]) == (30, sum(violates(p, rule, axiom) for p in profiles))


def test_the_interval_is_exact_and_allows_for_undecided_samples():
    def at_most(failures, chance):
        return sum(comb(40, k) * chance**k * (1 - chance) ** (40 - k) for k in range(failures + 1))

    low, high = rates.interval(7, 0, 40)
    assert (1 - at_most(6, low), at_most(7, high)) == pytest.approx((0.025, 0.025))
    assert rates.interval(7, 3, 40) == [low, rates.interval(10, 0, 40)[1]]
    assert (rates.interval(0, 0, 40)[0], rates.interval(40, 0, 40)[1]) == (0, 1)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"rules": "kemney"}, "Did you mean 'kemeny'"),
        ({"axioms": "consistancy"}, "Did you mean 'consistency'"),
        ({"axioms": []}, "at least one axiom"),
        ({"voters": "1-1000000000"}, "limit"),
        ({"voters": "1-100000", "axioms": "all"}, "cells in a sweep"),
        ({"voters": "odd", "samples": 10}, "numbers of voters"),
        ({"samples": -1}, "whole number"),
        ({"samples": 10**12}, "limit"),
        ({"counterexamples": __file__}, "must be a folder"),
    ],
)
def test_bad_requests_are_refused_before_any_job(options, why):
    with pytest.raises(InputError, match=why):
        sweep(AGENDA, **{"rules": "majority", "axioms": "consistency", "voters": 3} | options)
