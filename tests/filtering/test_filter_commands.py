import json
import subprocess
import sys

import pytest

RATES = ("--selectivity", 0.7, "--false-positive", 0.1, "--false-negative", 0.1)
PLAN = ("filter", "plan", *RATES, "--max-error", "5%", "--max-questions", 20)


def test_plan_next_and_replay(ja, examples, tmp_path):
    planned = json.loads(ja(*PLAN, "--json", "-o", tmp_path / "s.json").stdout)
    assert [planned[key] for key in ("status", "cost", "error")] == [
        "optimal",
        pytest.approx(151 / 108),
        pytest.approx(0.05),
    ]
    assert {entry["kind"]: entry["cost"] for entry in planned["alternatives"]}["triangular"] == pytest.approx(3)
    steps = json.loads(ja("filter", "next", tmp_path / "s.json", examples / "filter-answers.csv", "--json").stdout)
    assert [step["action"] for step in steps["items"].values()] == ["pass", "fail", "ask", "ask"]
    pilot = examples / "filter-pilot.csv", "--gold", examples / "filter-pilot-gold.csv"
    real = json.loads(ja("filter", "replay", tmp_path / "s.json", *pilot, "--json", "-o", tmp_path / "r.csv").stdout)
    rows = [line.split(",") for line in (tmp_path / "r.csv").read_text().splitlines()[1:]]
    assert real["error"] == sum(row[1] != row[2] for row in rows) / 120


def test_an_infeasible_plan_leaves_the_saved_strategy_alone(ja, tmp_path):
    (tmp_path / "s.json").write_text("in use")
    result = ja(*PLAN, "--max-error", 1e-9, "-o", tmp_path / "s.json")
    assert (result.exit_code, (tmp_path / "s.json").read_text()) == (1, "in use")
    assert "35 questions would do" in result.stdout


def test_no_output_replaces_an_input(ja, examples, tmp_path):
    ja(*PLAN, "-o", tmp_path / "s.json")
    before = (tmp_path / "s.json").read_text()
    result = ja("filter", "next", tmp_path / "s.json", examples / "filter-answers.csv", "-o", tmp_path / "s.json")
    assert (result.exit_code, (tmp_path / "s.json").read_text()) == (2, before)


def test_an_aim_on_the_command_line_replaces_that_of_the_file(ja, examples):
    planned = json.loads(ja("filter", "plan", examples / "filter-photos.toml", "--max-cost", 2, "--json").stdout)
    assert planned["cost"] == pytest.approx(2)
    assert planned["error"] > 0.04


@pytest.mark.parametrize("how", ["optimal", "ladder", "certified"])
def test_a_time_limit_is_not_infeasibility(ja, examples, how):
    pilot = "--labels", examples / "filter-pilot.csv", "--gold", examples / "filter-pilot-gold.csv"
    command = (*PLAN[:2], *PLAN[-4:], *pilot) if how == "certified" else (*PLAN, "--kind", how)
    result = ja(*command, "--time-limit", 0, "--json")
    assert (result.exit_code, json.loads(result.stdout)["status"]) == (3, "unfinished")
    assert "Unfinished: stopped (time)" in ja(*command, "--time-limit", 0).stdout


@pytest.mark.parametrize("model", [PLAN[2:], "filter-ratings.toml", "filter-photos.toml"])
def test_a_plot_names_what_happens(ja, examples, tmp_path, model):
    import matplotlib

    arguments = [examples / model] if isinstance(model, str) else model
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert ja("filter", "plan", *arguments, "--plot", tmp_path / "plot.svg").exit_code == 0
    assert (">ask anyone<" if "ratings" in str(model) else ">continue<") in (tmp_path / "plot.svg").read_text()


def test_a_small_plan_waits_for_no_heavy_library():
    code = (
        "import filtering, sys; repr(filtering.plan(selectivity=.7, error_rate=.1, max_error=.05, max_questions=20));"
        "print(sorted({'numba', 'polars', 'scipy', 'pandas', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
