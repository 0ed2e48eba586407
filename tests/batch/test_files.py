import csv
import gzip
import json
import shutil
from pathlib import Path

import pytest

from ja_solver import InputError, aggregate, load
from ja_solver.batch import aggregate_files
from ja_solver.batch.journal import Journal
from tests.batch.helpers import statuses, write_elections, write_votes

pytestmark = pytest.mark.usefixtures("warm_workers")


@pytest.fixture
def budget(examples, tmp_path):
    """A folder with a scenario that names two tables."""
    (folder := tmp_path / "budget").mkdir()
    for name in ("budget.toml", "budget-ballots.csv", "budget-costs.csv"):
        shutil.copy(examples / name, folder)
    return folder


def test_a_batch_agrees_with_its_files_one_by_one(ja, examples, budget, tmp_path):
    files = write_elections(tmp_path / "soc", 6)
    (packed := tmp_path / "soc" / "packed.soc.gz").write_bytes(gzip.compress(files[0].read_bytes()))
    others = [examples / name for name in ("doctrinal.toml", "clusters.toml", "rankings.csv")]
    run = ja("aggregate", tmp_path / "soc", budget, *others, "--rule", "kemeny,majority", "--limit", 3, "--json")
    results = json.loads(run.stdout)["results"]
    expected = [
        {"file": str(file), "error": None, **aggregate(load(file), rule, 3).to_dict()}
        for file in (*files, packed, budget / "budget.toml", *others)
        for rule in ("kemeny", "majority")
    ]
    assert [len(keys.pop("written")) > 0 for keys in results] == [True] * len(expected)
    assert (run.exit_code, results) == (0, expected)


def test_the_saved_table_has_every_listed_outcome(ja, tmp_path):
    (tmp_path / "cycle.soc").write_text("# NUMBER ALTERNATIVES: 3\n1: 1,2,3\n1: 2,3,1\n1: 3,1,2\n")
    ja("aggregate", tmp_path, "-o", tmp_path / "all.csv")
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["outcome"], row["score"], row["status"]) for row in rows] == [(n, "4", "optimal") for n in "123"]
    assert {row["written"] for row in rows} == {"1 > 2 > 3", "2 > 3 > 1", "3 > 1 > 2"}


def test_bad_files_are_reported_and_lose_nothing_else(ja, budget):
    write_votes(budget, good="10", long="101")
    (budget / "budget-costs.csv").unlink()
    (budget / "picture.png").write_bytes(b"\x89PNG")
    (budget / ".hidden.toml").write_text("?")
    run = ja("aggregate", budget, budget / "absent.soc")
    assert run.exit_code == 2
    assert "4 results: 3 error, 1 optimal." in run.stdout
    for told in ("budget-costs.csv: cannot read it", "long.toml: ", "absent.soc: ", "no known format"):
        assert told in run.stdout
    assert "hidden" not in run.stdout


def test_a_rerun_skips_all_but_what_changed(budget, tmp_path):
    write_votes(budget, a="10", b="01")
    output = budget / "results.csv"
    first = aggregate_files(budget, output=output)
    again = aggregate_files(budget, output=output)
    assert (first.reused, again.reused, again.results) == (0, 3, first.results)
    assert aggregate_files(budget, output=budget / "results.xlsx", time_limit=60).reused == 3

    write_votes(budget, a="11")
    changed = aggregate_files(budget, output=output, jobs=1)
    assert (changed.reused, changed.results[0].answer["outcomes"]) == (2, ["11"])
    (budget / "budget-costs.csv").write_text((budget / "budget-costs.csv").read_text() + "\n")
    assert aggregate_files(budget, output=output, jobs=1).reused == 2

    moved = budget.rename(tmp_path / "moved")
    assert aggregate_files(moved, output=moved / "results.csv").reused == 3


@pytest.mark.parametrize("change", [{"rule": "slater"}, {"tie_break": "lex"}, {"outcome_constraints": ["q"]}])
def test_another_option_is_another_job(tmp_path, change):
    folder, output = write_votes(tmp_path / "in", a="10"), tmp_path / "results.json"
    aggregate_files(folder, output=output)
    assert aggregate_files(folder, output=output, **change).reused == 0


def test_only_more_time_reopens_an_unfinished_job(tmp_path):
    file, output = write_elections(tmp_path, 1)[0], tmp_path / "results.json"
    cut = aggregate_files(file, time_limit=0, output=output)
    assert (cut.exit_status, cut.results[0].answer["stopped"]) == (3, "time")
    assert aggregate_files(file, time_limit=0, output=output).reused == 1
    whole = aggregate_files(file, output=output)
    assert (whole.reused, whole.exit_status) == (0, 0)


def test_half_a_line_in_the_journal_costs_one_job(tmp_path):
    folder, journal = write_votes(tmp_path / "in", a="10", b="01"), tmp_path / "results.journal"
    aggregate_files(folder, output=tmp_path / "results.csv", jobs=1)
    journal.write_bytes(journal.read_bytes()[:-20])
    assert [aggregate_files(folder, output=tmp_path / "results.csv").reused for _ in range(2)] == [1, 2]


def test_a_journal_of_version_1_opens():
    journal = Journal(Path(__file__).with_name("version1.journal"))
    assert journal.outputs == {"results.csv"}
    assert journal.find("aa", 1) == {"status": "optimal", "stopped": None}
    assert (journal.find("bb", 5)["status"], journal.find("bb", 6)) == ("unfinished", None)


def test_no_input_and_no_stranger_is_overwritten(budget, examples):
    shutil.copy(examples / "rankings.csv", budget)
    (budget / "mine.journal").write_text("Dear diary")
    before = {file: file.read_bytes() for file in budget.iterdir()}
    for name, why in (("rankings", "is an input"), ("budget-costs", "is an input"), ("mine", "is no journal")):
        with pytest.raises(InputError, match=why):
            aggregate_files(budget, output=budget / f"{name}.csv")
    assert {file: file.read_bytes() for file in budget.iterdir()} == before


def test_one_profile_for_every_agenda(tmp_path):
    write_votes(tmp_path, a="00", b="00")
    (tmp_path / "votes.csv").write_text("voter,p,q\nA,yes,no\n")
    batch = aggregate_files(tmp_path, profile=tmp_path / "votes.csv", jobs=1)
    assert [result.answer["outcomes"] for result in batch.results] == [["10"], ["10"]]


def test_folders_are_searched_to_the_bottom_and_each_file_counts_once(tmp_path):
    write_votes(write_votes(tmp_path / "in", a="10") / "below", b="01")
    (tmp_path / "in" / "below" / "loop").symlink_to(tmp_path / "in")
    batch = aggregate_files([tmp_path / "in", tmp_path / "in" / "below" / ".." / "a.toml"], jobs=1)
    assert (len(batch.results), statuses(batch)) == (2, {"a": "optimal", "b": "optimal"})


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"rule": "kemney"}, "Did you mean"),
        ({"rule": []}, "at least one rule"),
        ({"limit": 0}, "positive"),
        ({"jobs": 0}, "positive"),
        ({"time_limit": -1}, "seconds"),
        ({"tie_break": "first"}, "tie-break"),
        ({"output": "results.doc"}, "cannot save"),
        ({"scheduler": " "}, "no scheduler"),
    ],
)
def test_a_bad_option_is_refused_once(examples, options, why):
    with pytest.raises(InputError, match=why):
        aggregate_files(examples / "doctrinal.toml", **options)


def test_an_empty_folder_is_an_error(ja, tmp_path):
    run = ja("aggregate", tmp_path)
    assert (run.exit_code, "no file to solve" in run.stderr) == (2, True)
