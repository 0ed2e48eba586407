import json
import signal
import subprocess
import sys

import pytest

PARADOX = ("--rule", "majority", "--axiom", "consistency")


@pytest.fixture
def doctrinal(examples):
    return examples / "doctrinal.toml"


@pytest.mark.parametrize(
    ("options", "status", "verdict"),
    [
        (PARADOX, 1, "violated"),
        ((*PARADOX, "--voters", "4"), 0, "holds"),
        (("--rule", "kemeny", "--axiom", "reinforcement"), 0, "holds-always"),
        (("--rule", "young", "--axiom", "participation", "--time-limit", "0"), 3, "unknown"),
    ],
)
def test_each_verdict_has_its_exit_status(ja, doctrinal, options, status, verdict):
    result = ja("verify", doctrinal, *options, "--json")
    assert (result.exit_code, json.loads(result.stdout)["verdict"]) == (status, verdict)


@pytest.mark.parametrize(
    ("file", "rule", "axiom"),
    [
        ("doctrinal.toml", "premise-based", "closeness-strategyproofness"),
        ("budget.toml", "max-approval", "strategyproofness"),
    ],
)
def test_saved_profiles_aggregate_to_the_outcomes_shown(ja, examples, tmp_path, file, rule, axiom):
    (tmp_path / "found-2.toml").write_text("someone's own file")
    options = ("--rule", rule, "--axiom", axiom, "--json", "-o", tmp_path / "found.toml")
    shown = json.loads(ja("verify", examples / file, *options).stdout)["outcomes"]
    again = [
        ja("aggregate", tmp_path / name, "--rule", rule, "--all", "--json") for name in ("found.toml", "found-3.toml")
    ]
    assert [json.loads(result.stdout)["outcomes"] for result in again] == shown
    assert (tmp_path / "found-2.toml").read_text() == "someone's own file"


def test_names_stay_text_in_latex(ja, tmp_path):
    (tmp_path / "agenda.toml").write_text('issues = ["p_1", "q", "p_1 & q"]')
    ja("verify", tmp_path / "agenda.toml", *PARADOX, "-o", tmp_path / "table.tex")
    assert r" & p\_1 & q & p\_1 \& q \\" in (tmp_path / "table.tex").read_text()


def test_an_input_is_never_overwritten(ja, doctrinal, tmp_path):
    (own := tmp_path / "own.toml").write_text(doctrinal.read_text())
    assert ja("verify", own, *PARADOX, "-o", own).exit_code == 2
    assert own.read_text() == doctrinal.read_text()


def test_a_table_of_ballots_is_checked_by_itself(ja, doctrinal, tmp_path):
    (table := tmp_path / "ballots.csv").write_text("voter,valid,breach,liable\nAnn,yes,yes,yes\nBo,no,no,no\n")
    keys = json.loads(ja("verify", doctrinal, *PARADOX, "--profile", table, "--json").stdout)
    assert (keys["verdict"], keys["voters"], keys["on_profile"]) == ("holds", 2, True)


def test_a_synthesized_table_is_saved_and_run_on_the_ballots(ja, doctrinal, tmp_path):
    axioms = "independence, anonymity, unanimity, completeness, consistency"
    options = ("--voters", 3, "--count", "--method", "sat", "--json", "-o", tmp_path / "rule.csv")
    keys = json.loads(ja("synthesize", doctrinal, "--axioms", axioms, *options).stdout)
    assert (keys["count"], keys["rule"]["name"], keys["applied"]["outcomes"]) == (1, "quota-rule", ["000"])
    assert len((tmp_path / "rule.csv").read_text().splitlines()) == 5


def test_the_entailments_are_drawn(ja, doctrinal, tmp_path):
    assert ja("inspect", doctrinal, "--graph", tmp_path / "graph.svg").exit_code == 0
    assert "~liable" in (tmp_path / "graph.svg").read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_prints_how_far_the_search_got(doctrinal):
    options = ("--rule", "dodgson", "--axiom", "monotonicity", "--time-limit", "100", "--json")
    command = [sys.executable, "-m", "ja_solver", "verify", doctrinal, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        keys = json.loads(process.communicate(timeout=30)[0])
    assert (process.returncode, keys["verdict"], keys["stopped"]) == (130, "unknown", "interrupt")
