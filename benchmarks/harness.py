"""What the benchmarks share: the public data, clocks, and running a rival under a cap."""

import multiprocessing
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[1]
JA = str(Path(sys.executable).with_name("ja"))


class Missing(Exception):
    """Something that a benchmark needs is not on this machine."""


class Timing(NamedTuple):
    """Wall-clock seconds, and what the call returned: None if it was cut off."""

    seconds: float
    value: Any


def shared(name: str) -> Path:
    """A file of the public data sets, which are kept beside the project."""
    if not (path := ROOT.parent / "shared" / name).exists():
        raise Missing(f"it needs ../shared/{name}")
    return path


def timed(call: Callable[[], Any], repeats: int = 3, enough: float = 1.0) -> Timing:
    """The fastest of some runs, with no more once they have taken `enough` seconds together."""
    runs: list[Timing] = []
    while len(runs) < repeats and sum(run.seconds for run in runs) < enough:
        start = time.perf_counter()
        value = call()
        runs.append(Timing(time.perf_counter() - start, value))
    return min(runs, key=lambda run: run.seconds)


def capped(call: Callable[[], Any], cap: float, repeats: int = 3) -> Timing:
    """Like `timed`, in a forked process that is killed after `cap` seconds."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def run() -> None:
        for _ in range(repeats):
            sender.send(timing := timed(call, 1))
            if timing.seconds > 0.2:
                break
        sender.send(None)

    process, runs = context.Process(target=run), []
    process.start()
    while receiver.poll(cap) and (timing := receiver.recv()):
        runs.append(timing)
    process.kill()
    process.join()
    return min(runs, key=lambda run: run.seconds, default=Timing(cap, None))


def whole_process(command: Sequence[object], repeats: int = 3, cap: float | None = None) -> Timing:
    """The time of a command, with its standard output as the value."""
    run = partial(subprocess.run, list(map(str, command)), capture_output=True, text=True, cwd=ROOT, timeout=cap)
    try:
        return timed(lambda: run().stdout, repeats, 5)
    except subprocess.TimeoutExpired as expired:
        return Timing(expired.timeout, None)


def peak_megabytes(command: Sequence[object]) -> int:
    """The most memory that a command held."""
    measure = f"from {__name__} import _report_peak; _report_peak()"
    run = subprocess.run([sys.executable, "-c", measure, *map(str, command)], capture_output=True, cwd=ROOT, check=True)
    return int(run.stdout)


def _report_peak() -> None:
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
    print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10))
