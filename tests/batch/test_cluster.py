import json
import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest

pytest.importorskip("distributed")

import psutil

from ja_solver import RULES, InputError
from ja_solver.batch import aggregate_files, cluster, processes
from tests.batch.helpers import JA, has_ended, journalled, stalling, statuses, until, write_elections, write_votes
from tests.batch.loopback import Loopback, family, kill


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with Loopback(tmp_path_factory.mktemp("cluster")) as loopback, loopback.client() as client:
        loopback.add_worker()
        client.wait_for_workers(1, timeout=90)
        yield loopback


@pytest.fixture
def stall(tmp_path):
    """A rule that hangs on the ballot 11. Whatever happens, it is released at the end."""
    yield stalling(tmp_path / "pid", tmp_path / "release")
    (tmp_path / "release").touch()


def stalled_process(tmp_path):
    until((tmp_path / "pid").exists)
    return int((tmp_path / "pid").read_text())


def test_workers_without_the_files_give_the_same_results(dask, ja, examples, monkeypatch):
    monkeypatch.chdir(examples)
    files = ("budget.toml", "rankings.csv", "clusters.toml", "absent.toml", "budget-costs.csv")
    here = ja("aggregate", *files, "--rule", "kemeny,quota:2", "--json")
    there = ja("aggregate", *files, "--rule", "kemeny,quota:2", "--json", "--scheduler", dask.address)
    assert json.loads(there.stdout)["counts"]["optimal"] >= 6
    assert (there.exit_code, there.stdout) == (here.exit_code, here.stdout)


def test_a_sweep_gives_the_same_results_and_files(dask, ja, examples, tmp_path):
    def swept(*options):
        command = ["sweep", examples / "doctrinal.toml", "--rules", "majority,kemeny", "--voters", "2-4"]
        command += ["--axioms", "consistency,independence", "--samples", 50, "--counterexamples", tmp_path, "--json"]
        printed = ja(*command, *options).stdout
        saved = {file.name: file.read_text() for file in tmp_path.iterdir()}
        for name in saved:
            (tmp_path / name).unlink()
        return printed, saved

    here = swept()
    assert len(here[1]) == 5
    assert swept("--scheduler", dask.address) == here


def test_a_registered_rule_travels_with_the_modules_that_it_uses(dask, tmp_path, monkeypatch):
    (tmp_path / "my_helpers.py").write_text("def flip(text):\n    return text.translate({48: 49, 49: 48})\n")
    (tmp_path / "my_rules.py").write_text(
        "import ja_solver, my_helpers\n"
        "def contrary(profile):\n    return my_helpers.flip(profile.judgments[0])\n"
        "ja_solver.custom_rule('kemeny')(contrary)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    folder = write_votes(tmp_path / "in", a="10")
    with dask.client() as client:
        with monkeypatch.context() as patch:
            patch.setitem(RULES, "kemeny", RULES["kemeny"])
            import_module("my_rules")
            assert aggregate_files(folder, "kemeny", scheduler=client).results[0].answer["outcomes"] == ["01"]
        assert aggregate_files(folder, "kemeny", scheduler=client).results[0].answer["outcomes"] == ["10"]


def test_a_worker_killed_mid_run_loses_nothing(dask, stall, tmp_path):
    folder = write_votes(tmp_path / "in", a="10", b="11", c="01", d="00")
    with dask.client() as client, ThreadPoolExecutor() as background:
        dask.add_worker("--no-nanny")
        client.wait_for_workers(2, timeout=90)
        running = background.submit(aggregate_files, folder, stall, scheduler=dask.address)
        try:
            pid = stalled_process(tmp_path)
            kill(next(worker for worker in dask.workers if pid in [member.pid for member in family(worker)]))
        finally:
            (tmp_path / "release").touch()
        batch = running.result(90)
    assert [result.answer["outcomes"] for result in batch.results] == [["10"], ["11"], ["01"], ["00"]]
    assert ["died or left" in note for note in batch.notes] == [True]


def test_a_job_that_ignores_its_time_limit_frees_its_worker(dask, stall, tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "GRACE_SECONDS", 1)
    batch = aggregate_files(write_votes(tmp_path / "in", b="11"), stall, time_limit=0.5, scheduler=dask.address)
    assert (statuses(batch), batch.exit_status) == ({"b": "unfinished"}, 3)
    assert not (tmp_path / "pid").exists() or has_ended(stalled_process(tmp_path))


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_stops_the_jobs_on_the_cluster(dask, tmp_path):
    write_votes(tmp_path / "in", a="10")
    issues = [f"x{number}" for number in range(60)]
    (tmp_path / "in" / "ties.toml").write_text(f"issues = {issues}\nballots = ['{'1' * 60}', '{'0' * 60}']\n")
    command = [*JA, "aggregate", "in", "--all", "-j", "1", "-o", "results.csv", "--scheduler", dask.address]
    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)) as client:
        try:
            until(lambda: journalled(tmp_path / "results.journal"))
            members = [member for process in (client, dask.scheduler, *dask.workers) for member in family(process)]
            sockets = [socket for member in members for socket in member.net_connections()]
            assert {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
            assert psutil.CONN_LISTEN not in [socket.status for socket in members[0].net_connections()]
            [child] = [member for member in members if "serve()" in member.cmdline()[-1]]
        finally:
            client.send_signal(signal.SIGINT)
    assert client.returncode == 130
    until(lambda: has_ended(child.pid))


def test_a_worker_of_another_version_is_not_believed(dask, examples, monkeypatch):
    monkeypatch.setattr(processes, "program_version", lambda: "99")
    batch = aggregate_files(examples / "doctrinal.toml", scheduler=dask.address)
    assert (statuses(batch), "Install 99 there" in repr(batch)) == ({"doctrinal": "failed"}, True)


def test_a_dead_scheduler_ends_the_run_with_what_is_done(stall, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    folder, output = write_votes(tmp_path / "in", a="10", b="11", c="01"), tmp_path / "results.csv"
    with ThreadPoolExecutor() as background, Loopback(tmp_path) as doomed:
        running = background.submit(aggregate_files, folder, stall, jobs=1, scheduler=doomed.address, output=output)
        doomed.add_worker("--no-nanny")
        stalled_process(tmp_path)
        kill(doomed.scheduler)
        batch = running.result(90)
    assert (statuses(batch), batch.exit_status) == ({"a": "optimal", "b": "unfinished", "c": "unfinished"}, 3)
    assert "the scheduler stopped answering" in output.read_text()


def test_an_absent_scheduler_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
            aggregate_files(write_elections(tmp_path, 1), scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
