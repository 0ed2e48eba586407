import copy
import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ja_solver import Agenda, InputError, Profile, aggregate, certify, check_certificate, load
from ja_solver.certificates import checker, issuing
from ja_solver.solve.optimise import relaxation
from tests.rules.test_against_brute_force import elections

HERE = Path(__file__).parent


def odd_cycles():
    """Every issue has a majority, and neighbours on two rings of five exclude each other: the LP is not tight."""
    rings = [[-(first + step), -(first + (step + 1) % 5)] for first in (1, 6) for step in range(5)]
    agenda = Agenda([f"x{n}" for n in range(1, 11)], outcome_constraints=[f"~x{-a} | ~x{-b}" for a, b in rings])
    return Profile(agenda, ["1" * 10], [3])


def certificate_of(profile, path, rule="kemeny"):
    assert certify(aggregate(profile, rule), path).path == path
    return json.loads(path.read_text("utf-8"))


def is_valid(certificate, path):
    path.write_text(json.dumps(certificate))
    return check_certificate(path).valid


@pytest.mark.parametrize("rule", ["kemeny", "slater", "max-approval"])
@settings(max_examples=40)
@given(data=st.data())
def test_small_elections_have_valid_certificates(rule, data, tmp_path):
    profile, _ = data.draw(elections(rule))
    result = aggregate(profile, rule)
    if certify(result, tmp_path / "proof.json").path is None:
        assert max(profile.weights) > 10**15
        return
    audit = check_certificate(tmp_path / "proof.json", profile)
    assert (audit.valid, audit.score) == (True, result.score)


def test_cuts_or_else_cases_close_a_gap(tmp_path, monkeypatch):
    path = tmp_path / "proof.json"
    with_cuts = certificate_of(odd_cycles(), path)
    assert sum("half_of" in row for row in with_cuts["rows"]) == 2
    assert check_certificate(path).score == 18
    monkeypatch.setattr(relaxation, "_MOST_CUTS", 0)
    with_cases = certificate_of(odd_cycles(), path)
    assert len(with_cases["cases"]) > 1
    assert check_certificate(path).score == 18
    for number in range(len(with_cases["cases"])):
        fewer = with_cases["cases"][:number] + with_cases["cases"][number + 1 :]
        assert not is_valid(with_cases | {"cases": fewer}, path)


def test_a_random_election_of_45_alternatives(tmp_path):
    rng = np.random.default_rng(1)
    profile = Profile.from_rankings([rng.permutation(45) for _ in range(9)])
    certificate_of(profile, tmp_path / "proof.json")
    assert check_certificate(tmp_path / "proof.json", profile).score == aggregate(profile).score


def numbers_in(value, trail=()):
    if isinstance(value, int):
        yield trail
    elif isinstance(value, list | dict):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from numbers_in(inner, (*trail, key))


def test_no_edit_makes_the_checker_accept_a_worse_outcome(tmp_path, monkeypatch):
    """Each number of a proof is changed in turn, and the totals are then forged to whatever the checker wants."""
    require = checker._require
    monkeypatch.setattr(checker, "_require", lambda holds, why: "its total" in why or require(holds, why))
    proof = certificate_of(odd_cycles(), tmp_path / "proof.json")
    rows = [(row["terms"], row["degree"]) for row in proof["rows"] if "half_of" not in row]
    best = [value == "1" for value in proof["outcome"]]
    claim = checker.Claim([-3] * 10, rows, False, [], best)
    assert checker.audit(claim, proof["rows"], proof["cases"]) == -12
    worse = claim._replace(other_values=[value and n != best.index(True) for n, value in enumerate(best)])
    steps = {"rows": proof["rows"], "cases": proof["cases"]}
    for (*trail, last), change in itertools.product(numbers_in(steps), (-100, -2, -1, 1, 2, 100)):
        place = forged = copy.deepcopy(steps)
        for key in trail:
            place = place[key]
        place[last] += change
        with pytest.raises(checker.Rejected):
            checker.audit(worse, **forged)


@pytest.mark.parametrize(
    "edit",
    [
        {"score": "3"},
        {"outcome": "110"},
        {"outcome": "000", "helpers": "0", "score": "5"},
        {"outcome": "11"},
        {"rule": "slater"},
        {"rule": "young"},
        {"rows": []},
        {"rows": [{"terms": [[1, -2], [1, -1]], "degree": 1}]},
        {"rows": [{"triangle": [0, 1, 2]}]},
        {"cases": []},
        {"cases": [{"assume": [], "scale": 0, "prices": [], "total": 0}]},
        {"cases": "none"},
        {"scenario": {"issues": ["valid", "breach", "liable"], "ballots": ["111", "010", "100"]}},
    ],
    ids=str,
)
def test_a_tampered_certificate_is_rejected(edit, examples, tmp_path):
    certificate = certificate_of(load(examples / "doctrinal.toml"), tmp_path / "proof.json")
    assert is_valid(certificate, tmp_path / "proof.json")
    assert not is_valid(certificate | edit, tmp_path / "proof.json")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("", "no certificate"), ("[1]", "no certificate"), ('{"format": 0.5}', "whole numbers"), ("[" * 10**5, "no cert")],
    ids=["empty", "list", "float", "deep"],
)
def test_other_files_are_bad_input(text, complaint, tmp_path):
    (tmp_path / "proof.json").write_text(text)
    with pytest.raises(InputError, match=complaint):
        check_certificate(tmp_path / "proof.json")


def test_the_command_line(ja, examples, tmp_path):
    path = tmp_path / "proof.json"
    saved = ja("aggregate", examples / "rankings.csv", "--certificate", path, "--json")
    assert json.loads(saved.stdout)["certificate"] == str(path)
    checked = ja("check", examples / "rankings.csv", "--certificate", path, "--json")
    assert (checked.exit_code, json.loads(checked.stdout)["score"]) == (0, json.loads(saved.stdout)["score"])
    assert ja("check", "--certificate", path).exit_code == 0
    assert ja("check", examples / "doctrinal.toml", "--certificate", path).exit_code == 1


def test_where_there_is_none_it_says_so(ja, examples, tmp_path, monkeypatch):
    path = tmp_path / "proof.json"
    assert "No certificate" in ja("aggregate", examples / "venues.toml", "--rule", "msa", "--certificate", path).stdout
    monkeypatch.setattr(issuing, "PROVING_EFFORT", 0)
    assert "no short proof" in certify(aggregate(odd_cycles()), path).why_none
    assert not path.exists()


@pytest.mark.parametrize("path", sorted(HERE.glob("version1-*.json")), ids=lambda path: path.stem)
def test_stored_certificates_stay_valid(path):
    assert check_certificate(path).valid


def test_checking_loads_no_optimiser():
    code = "import sys, ja_solver; assert ja_solver.check_certificate(sys.argv[1]).valid; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code, HERE / "version1-ranking.json"], capture_output=True, check=True)
    assert not {b"numba", b"ortools"} & set(run.stdout.split())
