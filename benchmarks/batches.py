"""Batches and sweeps

Every figure is the wall-clock time of one whole command, from its start to its last line, in a single run. The
Dask cluster is a real scheduler with workers of one thread on 127.0.0.1, started beforehand, which share this
machine's cores with the scheduler and the client. The processor time is that of all these processes together, so it
shows what a second worker adds in overhead, however busy the machine is.

The files are the 600 `ordinary` PrefLib elections of `../shared/kemeny/corpus.tar.xz`. Each is read, solved under
Kemeny, and has up to 10 ties listed and saved. A result is right if it is proven optimal and its score is within the
known bounds. The first run has an empty numba cache. The rival is what a shell offers, `xargs -P` with a command for
each file; it is timed on every 60th file and scaled up.
"""

import csv
import json
import os
import resource
import subprocess
import tarfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import JA, ROOT, Timing, shared, timed
from ja_solver.report import Table
from tests.batch.loopback import Loopback, family

SWEEP = (
    "sweep examples/doctrinal.toml --rules majority,premise-based,kemeny,slater,max-hamming "
    "--axioms consistency,independence,monotonicity --voters 2-9 --samples 2000"
)


def ja(*arguments: object, **environment: str) -> Timing:
    """The time of a command, with its results as the value."""
    command = [JA, *map(str, arguments), "--json"]
    run = timed(lambda: subprocess.run(command, capture_output=True, cwd=ROOT, env=os.environ | environment), 1)
    if run.value.returncode:
        raise RuntimeError(f"{command} ended with status {run.value.returncode}: {run.value.stderr.decode()}")
    return Timing(run.seconds, json.loads(run.value.stdout).get("results"))


def unpack(folder: Path) -> dict[str, dict[str, str]]:
    """Put the ordinary elections in the folder, and return what is known of each."""
    with shared("kemeny/scores.csv").open(encoding="utf-8") as scores:
        known = {row["file"]: row for row in csv.DictReader(scores) if row["group"] == "ordinary"}
    folder.mkdir()
    with tarfile.open(shared("kemeny/corpus.tar.xz")) as archive:
        for member in archive:
            if (name := Path(member.name).name) in known:
                (folder / name).write_bytes(archive.extractfile(member).read())
    return known


def files(scratch: Path, cluster: Loopback) -> Table:
    known, command = unpack(corpus := scratch / "corpus"), ("aggregate", corpus)
    # Unless this machine has run it before, the workers of the later runs would have to compile too.
    ja("aggregate", *sorted(corpus.iterdir())[::10])
    runs = {
        "first run, compiling": ja(*command, "-o", scratch / "cold.csv", NUMBA_CACHE_DIR=str(scratch / "numba")),
        "all cores": ja(*command, "-o", scratch / "warm.csv"),
        "Dask, 2 workers": ja(*command, "-o", scratch / "dask.csv", "--scheduler", cluster.address),
        "rerun, from the journal": ja(*command, "-o", scratch / "warm.csv"),
    }

    def right(keys: dict) -> bool:
        row = known[Path(keys["file"]).name]
        return keys["status"] == "optimal" and int(row["lower"]) <= keys["score"] <= int(row["upper"])

    some = sorted(corpus.iterdir())[::60]
    with ThreadPoolExecutor(os.cpu_count()) as shell:
        rival = timed(lambda: list(shell.map(lambda file: ja("aggregate", file), some)), 1).seconds
    rival *= len(known) / len(some)
    same = runs["all cores"].value
    rows = [
        [name, run.seconds, rival / run.seconds, sum(map(right, run.value)), "yes" if run.value == same else "no"]
        for name, run in runs.items()
    ]
    header = ["run", "seconds", "times as fast as the rival", "right", "same results"]
    return Table(header, [*rows, ["a command for each file", rival, 1, None, None]], f"{len(known)} elections")


def processor_seconds(cluster: Loopback | None) -> float:
    """Those of the commands that have ended, and of the cluster so far."""
    daemons = (cluster.scheduler, *cluster.workers) if cluster else ()
    living = sum(sum(member.cpu_times()[:4]) for daemon in daemons for member in family(daemon))
    return living + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def swept(*options: object, cluster: Loopback | None = None) -> tuple[Timing, float]:
    before = processor_seconds(cluster)
    return ja(*SWEEP.split(), *options), processor_seconds(cluster) - before


def measure() -> Iterator[Table | str]:
    shared("kemeny/corpus.tar.xz")
    # Whatever is compiled on first use must not slow the first of the timed runs.
    ja(*SWEEP.split(), "--samples", 5, "--voters", "2,9")
    sweeps = {"this machine": [swept("--jobs", workers) for workers in (1, 2)], "Dask": []}
    with TemporaryDirectory() as folder, Loopback(Path(folder)) as cluster, cluster.client() as client:
        for workers in (1, 2):
            cluster.add_worker("--no-nanny")
            client.wait_for_workers(workers, timeout=60)
            sweeps["Dask"].append(swept("--scheduler", cluster.address, cluster=cluster))
        yield files(Path(folder), cluster)
    rows, results = [], sweeps["this machine"][0][0].value
    for place, ((one, one_used), (two, two_used)) in sweeps.items():
        same = "yes" if one.value == two.value == results else "no"
        rows.append([place, one.seconds, two.seconds, one.seconds / two.seconds, one_used, two_used, same])
    header = ["workers on", "seconds, 1", "seconds, 2", "speed-up", "processor seconds, 1", "processor seconds, 2"]
    yield Table([*header, "same results"], rows, "A long sweep, on one worker and on two")
    yield f"The command is `ja {SWEEP}`, which has {len(results)} cells."
