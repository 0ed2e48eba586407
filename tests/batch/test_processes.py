"""Jobs that crash, hang or are interrupted, and users' own rules, on this machine."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from ja_solver import RULES, InputError, custom_rule
from ja_solver.batch import aggregate_files, processes
from tests.batch.helpers import has_ended, journalled, stalling, statuses, until, write_votes

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")


@pytest.fixture
def votes(tmp_path):
    return write_votes(tmp_path / "in", a="10", b="11", c="01")


def test_a_job_that_kills_its_worker_fails_alone(votes):
    batch = aggregate_files(votes, lambda p: os._exit(7) if p.judgments == ["11"] else p.judgments, jobs=1)
    assert (statuses(batch), batch.exit_status) == ({"a": "optimal", "b": "failed", "c": "optimal"}, 3)
    assert "b.toml: its worker died twice (exit status 7)" in repr(batch)


def test_a_worker_that_dies_once_loses_nothing(votes, tmp_path):
    def dies_once(profile):
        if profile.judgments == ["11"] and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return profile.judgments

    batch = aggregate_files(votes, dies_once, jobs=1)
    assert set(statuses(batch).values()) == {"optimal"}
    assert batch.notes == (f"A worker died on {votes / 'b.toml'} (dies_once), which was then run again.",)


def test_a_rule_may_print_and_raise(votes):
    def noisy(profile):
        print("thinking", flush=True)
        return profile.judgments * (1 // profile.judgments[0].count("0"))

    batch = aggregate_files(votes, noisy, jobs=1)
    assert statuses(batch) == {"a": "optimal", "b": "failed", "c": "optimal"}
    assert "ZeroDivisionError" in batch.results[1].answer.message


def test_a_job_that_ignores_its_time_limit_is_killed(votes, tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "GRACE_SECONDS", 1)
    batch = aggregate_files(votes / "b.toml", stalling(tmp_path / "pid", tmp_path / "never"), time_limit=0.5)
    assert (statuses(batch), batch.results[0].answer.stopped) == ({"b": "unfinished"}, "time")


def test_a_changed_rule_is_not_skipped_and_may_call_other_rules(votes, tmp_path, monkeypatch):
    import ja_solver

    def run(outcome):
        monkeypatch.setitem(RULES, "inner", None)
        custom_rule("inner")(lambda profile: outcome)
        outer = lambda profile: ja_solver.aggregate(profile, "inner").outcomes  # noqa: E731
        batch = aggregate_files(votes / "a.toml", outer, output=tmp_path / "results.csv")
        return batch.reused, batch.results[0].answer["outcomes"]

    assert [run("00"), run("00"), run("01")] == [(0, ["00"]), (1, ["00"]), (0, ["01"])]


def test_a_rule_that_cannot_travel_is_refused(votes):
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot send the rule"):
        aggregate_files(votes, lambda profile: lock and "11")


def _stalled_script(votes, tmp_path):
    """A script, with no guard around its top level, whose second job hangs. Returns it and its worker's id."""
    (tmp_path / "script.py").write_text(
        "import json, sys\nfrom pathlib import Path\nfrom ja_solver.batch import aggregate_files\n"
        "from tests.batch.helpers import stalling\n"
        "rule = stalling(Path('pid'), Path('release'))\n"
        f"batch = aggregate_files({str(votes)!r}, rule, jobs=1, output='results.json')\n"
        "print(json.dumps(batch.to_dict()))\nsys.exit(batch.exit_status)\n"
    )
    script = subprocess.Popen(
        [sys.executable, "script.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    until(lambda: (tmp_path / "pid").exists() and journalled(tmp_path / "results.journal"))
    return script, int((tmp_path / "pid").read_text())


@posix
def test_ctrl_c_keeps_what_is_done(votes, tmp_path):
    script, worker = _stalled_script(votes, tmp_path)
    script.send_signal(signal.SIGINT)
    printed, errors = script.communicate(timeout=60)
    results = json.loads(printed)["results"]
    assert (script.returncode, errors, has_ended(worker)) == (130, b"", True)
    assert [keys["stopped"] for keys in results] == [None, "interrupt", "interrupt"]
    assert json.loads((tmp_path / "results.json").read_text())["results"] == results


@posix
def test_a_killed_client_leaves_its_results_and_no_worker(votes, tmp_path):
    script, worker = _stalled_script(votes, tmp_path)
    until((tmp_path / "results.json").exists)
    script.kill()
    script.communicate(timeout=60)
    until(lambda: has_ended(worker))
    assert json.loads((tmp_path / "results.json").read_text())["counts"] == {"optimal": 1, "unfinished": 2}
    (tmp_path / "release").touch()
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    rerun = json.loads(subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, env=environment))
    assert (rerun["reused"], rerun["counts"]) == (1, {"optimal": 3})


def test_one_file_does_not_load_the_batch_layer(examples):
    code = (
        "import sys; from ja_solver.cli import cli; "
        f"cli(['aggregate', {str(examples / 'doctrinal.toml')!r}], standalone_mode=False); "
        "sys.exit(any(name.startswith(('ja_solver.batch', 'joblib', 'distributed')) for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
