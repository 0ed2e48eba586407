"""Having a child process do a job, so that the job can crash or be stopped without harm to any other.

Process pools will not do: one death breaks the whole pool, a running job cannot be stopped, and Dask's workers, being
daemons, may not start one.
"""

import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from ja_solver.batch.jobs import OUT_OF_TIME, Answer, Failure, Job, program_version
from ja_solver.solve import progress

# A job stops itself at its time limit. One that is still running after twice that, and these seconds, is killed.
GRACE_SECONDS = 30.0
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")


class Request(NamedTuple):
    """A job, ready to travel."""

    version: str
    pickled: bytes
    seconds: float

    @classmethod
    def of(cls, job: Job) -> "Request":
        seconds = math.inf if job.time_limit is None else 2 * job.time_limit + GRACE_SECONDS
        return cls(program_version(), pickle.dumps(job), seconds)


class Reply(NamedTuple):
    """The answer, and whether a process died on the way to it."""

    answer: Answer
    retried: bool = False


class _Child:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from ja_solver.batch.child import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ONE_THREAD | os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            # Ctrl-C is for the parent alone.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._inbox: queue.SimpleQueue[Answer | str | None] = queue.SimpleQueue()
        threading.Thread(target=self._receive, daemon=True).start()

    def _receive(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._inbox.put(pickle.load(replies))
        self._inbox.put(None)

    def ask(self, request: Request, abandoned: Callable[[], bool]) -> Answer | None:
        """The answer, or None if the process died. Raises `TimeoutError` once the answer is no longer awaited."""
        assert self._process.stdin
        with suppress(OSError):
            pickle.dump((request.version, request.pickled), self._process.stdin)
            self._process.stdin.flush()
        deadline = time.monotonic() + request.seconds
        while not abandoned() and time.monotonic() < deadline:
            with suppress(queue.Empty):
                if not isinstance(message := self._inbox.get(timeout=0.1), str):
                    return message
                progress(message, announce=True)
                deadline = time.monotonic() + request.seconds
        raise TimeoutError

    def end(self) -> int:
        """Kill the process if it lives, and return its exit status."""
        assert self._process.stdin
        self._process.kill()
        with suppress(OSError):
            self._process.stdin.close()
        return self._process.wait()


_idle: list[_Child] = []


def attempt(request: Request, abandoned: Callable[[], bool]) -> Reply:
    """Have the job done, a second time if its process dies. This blocks one thread."""
    for retried in (False, True):
        try:
            child = _Child() if retried else _idle.pop()
        except IndexError:
            child = _Child()
        try:
            answer = child.ask(request, abandoned)
        except TimeoutError:
            child.end()
            return Reply(OUT_OF_TIME, retried)
        if answer is not None:
            _idle.append(child)
            return Reply(answer, retried)
        status = child.end()
    cause = f"signal {-status}" if status < 0 else f"exit status {status}"
    return Reply(Failure("failed", f"its worker died twice ({cause}), perhaps for lack of memory."))


def end_idle() -> None:
    """End the processes that wait for another job."""
    with suppress(IndexError):
        while True:
            _idle.pop().end()
