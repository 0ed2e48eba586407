"""What only a process of its own can show: limits under a cap, Ctrl-C, a closed pipe, and what is imported."""

import json
import os
import random
import select
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads the use of memory and time from /proc")

JA = [sys.executable, "-m", "ja_solver"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
# Seconds, which must cover compiling the kernels on a busy machine.
PATIENCE = 120
DEEP = 100_000
PAST_THE_LIMITS = {
    "brackets.toml": (f'issues = ["{"(" * DEEP}p{")" * DEEP}"]', "nested more than 1,000 deep"),
    "negations.toml": (f'issues = ["{"~" * DEEP}p"]', "nested more than 1,000 deep"),
    "arrows.toml": (f'issues = ["p"]\nconstraints = ["{"p -> " * DEEP}p"]', "nested more than 1,000 deep"),
    "weight.toml": ('issues = ["p"]\nballots = ["1"]\nweights = [1e999999999]', "too many digits"),
    "header.soc": ("# NUMBER ALTERNATIVES: 1000000000\n1: 1", "1,000,000,000 alternatives are more than the limit"),
    "old-header.soc": ("1000000000\n1,a", "1,000,000,000 alternatives are more than the limit"),
    "header.cnf": ("p cnf 1000000000 0", "1,000,000,000 variables are more than the limit"),
    "header.jagg": ("p\n1\n1, p\n1000000000, 1000000000\n1, 1", "the file ends where a ballot should follow"),
    "brackets.jagg": (f"p\n1\n1, {'(' * DEEP}p{')' * DEEP}", "nested more than 1,000 deep"),
    "range.lp": ("issue(p). voter(1..1000000000).", "1,000,000,000 facts are more than the limit"),
    "product.lp": ("js(1..100000,p(1..100000)).", "facts are more than the limit"),
    "brackets.lp": (f"issue({'(' * DEEP}p{')' * DEEP}).", "levels of brackets are more than the limit"),
}
# Run in one process: its memory may grow by a gigabyte past the imports, and the whole has 20 seconds of CPU.
CAPPED = """
import json, resource, sys
from ja_solver import InputError, load

held = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + 2**30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for path in sys.argv[1:]:
    try:
        print(json.dumps(repr(load(path))))
    except InputError as error:
        print(json.dumps(str(error)))
"""


def test_input_past_a_limit_is_refused_under_a_cap(tmp_path):
    for name, (text, _) in PAST_THE_LIMITS.items():
        (tmp_path / name).write_text(text)
    paths = [tmp_path / name for name in PAST_THE_LIMITS]
    run = subprocess.run([sys.executable, "-c", CAPPED, *paths], **PIPES, timeout=120)
    assert (run.returncode, run.stderr) == (0, "")
    for line, (_, cause) in zip(run.stdout.splitlines(), PAST_THE_LIMITS.values(), strict=True):
        assert cause in line
        assert len(line) < 500


@contextmanager
def started(*arguments):
    """The command in a process that ends with the block at the latest."""
    with subprocess.Popen([*JA, *arguments], **PIPES) as process:
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def test_ctrl_c_prints_the_best_so_far_within_a_second(tmp_path):
    chance = random.Random(1)
    orders = "".join(f"1: {','.join(map(str, chance.sample(range(1, 151), 150)))}\n" for _ in range(15))
    (path := tmp_path / "random.soc").write_text(f"# NUMBER ALTERNATIVES: 150\n{orders}")
    # The time limit ends the process even if this one is killed first.
    with started("aggregate", path, "--json", "--time-limit", str(PATIENCE)) as process:
        assert any("score" in line for line in process.stderr)
        spent = cpu_seconds(process)
        process.send_signal(signal.SIGINT)
        assert select.select([process.stdout], [], [], 20)[0], "Ctrl-C went unanswered"
        spent = cpu_seconds(process) - spent
        result = json.loads(process.stdout.readline())
        assert (process.wait(), "Traceback" in process.stderr.read()) == (130, False)
    assert (result["status"], result["stopped"], len(result["rankings"][0])) == ("unfinished", "interrupt", 150)
    assert result["bound"] < result["score"]
    assert spent < 1


def cpu_seconds(process):
    """The time that the process itself has had, which other work on the machine does not stretch."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def test_a_closed_pipe_is_quiet(examples):
    with started("aggregate", examples / "doctrinal.toml") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_a_full_disk_is_an_error_and_no_answer(examples):
    with Path("/dev/full").open("w") as full:
        run = subprocess.run([*JA, "check", examples / "doctrinal.toml"], **PIPES | {"stdout": full}, timeout=PATIENCE)
    assert (run.returncode, run.stderr.startswith("Error: cannot print the result")) == (2, True)


def test_redirected_output_keeps_every_name(tmp_path):
    (path := tmp_path / "cities.csv").write_text("voter,Łódź,東京\nAnn,1,2\n", "utf-8")
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    run = subprocess.run([*JA, "aggregate", path], capture_output=True, env=windows, timeout=PATIENCE)
    assert "Łódź > 東京" in run.stdout.decode()


def test_a_small_job_imports_no_heavy_library(examples):
    command = [sys.executable, "-X", "importtime", *JA[1:], "aggregate", examples / "doctrinal.toml"]
    imported = {line.rpartition("|")[2].strip() for line in subprocess.run(command, **PIPES).stderr.splitlines()}
    assert imported & {"numpy", "numba", "ortools", "polars", "pandas", "scipy", "sympy", "networkx"} == {"numpy"}


def test_ctrl_c_does_not_wait_for_the_compiler(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "empty"))
    orders = (",".join(str((first + step) % 30 + 1) for step in range(30)) for first in (0, 10, 20))
    (path := tmp_path / "cycle.soc").write_text("# NUMBER ALTERNATIVES: 30\n" + "".join(f"1: {o}\n" for o in orders))
    with started("aggregate", path, "--json") as process:
        assert "Compiling" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert (json.loads(process.stdout.read())["stopped"], process.wait()) == ("interrupt", 130)
    assert not list(tmp_path.rglob("*open_ranking*.nbc"))
