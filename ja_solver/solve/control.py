"""Deadlines, Ctrl-C, counted effort and progress, for every long computation.

Code that may run long calls `checkpoint` often, and whoever can make use of a partial answer catches `Stopped`.
"""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal

from ja_solver.errors import InputError

Reason = Literal["limit", "effort", "time", "interrupt"]
# Called with a line for people, and whether it must be shown even where no progress display is.
Listener = Callable[[str, bool], None]
# The name of a thread that compiles a kernel, and so may outlast a run that was stopped.
COMPILER_THREAD = "ja-compiler"


class Stopped(Exception):
    """The time limit, Ctrl-C or an effort budget ended a computation."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


def exit_status(stopped: Reason | None) -> int:
    """The command line's status for a result that was stopped so: 0 unless that left the question open."""
    return {"time": 3, "interrupt": 130}.get(stopped or "", 0)


@dataclass
class _Run:
    deadline: float = math.inf
    interrupted: bool = False
    interrupt_answered: bool = False
    work: int = 0
    ceilings: list[int] = field(default_factory=list)


_run: ContextVar[_Run | None] = ContextVar("run", default=None)
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def running(time_limit: float | None = None) -> Iterator[None]:
    """Inside, the time limit and Ctrl-C raise `Stopped` at the next checkpoint. Runs may nest.

    A second Ctrl-C, or one that no checkpoint met, raises `KeyboardInterrupt` as usual.
    """
    if time_limit is not None and not (isinstance(time_limit, int | float) and time_limit >= 0):
        raise InputError(f"the time limit must be a number of seconds, not {time_limit!r}.")
    outer = _run.get()
    run = outer or _Run()
    token, deadline = _run.set(run), run.deadline
    if time_limit is not None:
        run.deadline = min(deadline, time.monotonic() + time_limit)

    def note_interrupt(*_: object) -> None:
        if run.interrupted:
            raise KeyboardInterrupt
        run.interrupted = True

    handles_signal = (
        outer is None
        and threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if handles_signal:
        signal.signal(signal.SIGINT, note_interrupt)
    try:
        yield
    finally:
        run.deadline = deadline
        _run.reset(token)
        if handles_signal:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    if handles_signal and run.interrupted and not run.interrupt_answered:
        raise KeyboardInterrupt


def checkpoint(work: int = 0) -> None:
    """Count `work`, in units of roughly a microsecond, and raise `Stopped` if the run must end."""
    run = _run.get()
    if run is None:
        return
    run.work += work
    if run.interrupted:
        run.interrupt_answered = True
        raise Stopped("interrupt")
    if time.monotonic() >= run.deadline:
        raise Stopped("time")
    if run.ceilings and run.work > min(run.ceilings):
        raise Stopped("effort")


def effort_left() -> float:
    """The work that the tightest open budget still allows."""
    run = _run.get()
    return min(run.ceilings) - run.work if run and run.ceilings else math.inf


@contextmanager
def effort(work: int | None) -> Iterator[None]:
    """Leave the block quietly once it has done this much counted work, which is the same on every run."""
    with running():
        run = _run.get()
        assert run is not None
        outer = run.ceilings
        run.ceilings = outer if work is None else [*outer, run.work + work]
        try:
            yield
        except Stopped as stop:
            if stop.reason != "effort" or any(run.work > ceiling for ceiling in outer):
                raise
        finally:
            run.ceilings = outer


@contextmanager
def overtime(work: int | None) -> Iterator[None]:
    """Like `effort`, for the last touches of a run that has been stopped already."""
    token = _run.set(_Run())
    try:
        with effort(work):
            yield
    finally:
        _run.reset(token)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send the progress of everything inside to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def current_listener() -> Listener | None:
    """Whoever is told of progress here."""
    return _listener.get()


def progress(message: str, *, announce: bool = False) -> None:
    """Tell the listener, if there is one, how far the work has come."""
    if listener := _listener.get():
        listener(message, announce)
