"""The engine's commands, run in this process."""

import json
import shutil

import pytest


@pytest.fixture(autouse=True)
def _among_the_examples(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "examples"))


@pytest.mark.parametrize(
    ("command", "status", "keys"),
    [
        ("aggregate doctrinal.toml", 0, {"outcomes": ["111", "100", "010"], "score": 4, "complete": True}),
        ("aggregate doctrinal.toml --limit 2", 0, {"status": "optimal", "complete": False, "stopped": "limit"}),
        ("aggregate doctrinal.toml --tie-break lex", 0, {"outcomes": ["111"], "tie_break": "lex"}),
        ("aggregate doctrinal.toml --require ~valid", 0, {"outcomes": ["010"]}),
        ("aggregate doctrinal.toml --rule majority", 0, {"conflict": ["valid", "breach", "~liable"]}),
        ("aggregate doctrinal.toml --rule average-voter --require ~valid&~breach", 1, {"status": "infeasible"}),
        ("aggregate doctrinal.toml --time-limit 0", 3, {"status": "unfinished", "stopped": "time"}),
        ("aggregate budget.toml --rule max-approval", 0, {"outcomes": ["0001111"], "score_exact": "315"}),
        ("accepts doctrinal.toml liable", 0, {"verdict": "some", "witness": "111"}),
        ("accepts doctrinal.toml valid|breach", 0, {"verdict": "all"}),
        ("check doctrinal.toml", 1, {"majority": "110", "consistent": False}),
    ],
)
def test_json_and_exit_status(ja, command, status, keys):
    result = ja(*command.split(), "--json")
    assert (result.exit_code, {key: json.loads(result.stdout)[key] for key in keys}) == (status, keys)


def test_irrational_ballots_are_an_error_or_dropped_or_a_finding(ja, tmp_path):
    (table := tmp_path / "ballots.csv").write_text("voter,valid,breach,liable\nAnn,1,1,0\nBo,1,1,1\n")
    refused = ja("aggregate", "doctrinal.toml", "--profile", table)
    assert (refused.exit_code, refused.stdout, "Ann: valid, breach, ~liable" in refused.stderr) == (2, "", True)
    dropped = json.loads(ja("aggregate", "doctrinal.toml", "--profile", table, "--drop-invalid", "--json").stdout)
    assert (dropped["dropped"], dropped["outcomes"]) == (1, ["111"])
    assert ja("check", "doctrinal.toml", "--profile", table).exit_code == 1


@pytest.mark.parametrize(
    "command",
    [
        "aggregate rankings.csv -o rankings.csv",
        "aggregate rankings.csv -o link.csv",
        "aggregate budget.toml -o ../examples/budget-costs.csv",
        "check budget.toml -o budget-ballots.csv",
        "convert doctrinal.toml -o doctrinal.toml",
    ],
)
def test_no_output_replaces_an_input(ja, command, tmp_path):
    folder = tmp_path / "examples"
    (folder / "link.csv").symlink_to("rankings.csv")
    before = (folder / command.split()[-1]).read_bytes()
    result = ja(*command.split())
    assert (result.exit_code, "is an input" in result.stderr) == (2, True)
    assert (folder / command.split()[-1]).read_bytes() == before


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("aggregate gone.toml", "gone.toml: cannot read it"),
        ("aggregate doctrinal.toml --rule kemney", "Did you mean 'kemeny'"),
        ("aggregate doctrinal.toml --require vaild", "Did you mean 'valid'"),
        ("aggregate doctrinal.toml --time-limit nan", "number of seconds"),
        ("aggregate doctrinal.toml --profile rankings.csv", "the column 'apple' is no issue"),
        ("accepts doctrinal.toml valid&", "ends too early"),
        ("convert doctrinal.toml -o out.wcnf --rule young", "a rule that scores the tally"),
        ("aggregate \x1b[2J.toml", r"\x1b[2J.toml"),
    ],
)
def test_bad_usage_gets_its_cause(ja, command, message):
    result = ja(*command.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
