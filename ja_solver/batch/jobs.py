"""A job, and what can come of it."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from ja_solver.model import Agenda, Profile
from ja_solver.rules import BUILT_IN, aggregate

Keys = dict[str, Any]


@cache
def program_version() -> str:
    """Answers count only if they come from this version."""
    from importlib.metadata import version

    return version("ja-solver")


def check_options(limit: int | None, tie_break: str | None, time_limit: float | None) -> None:
    """Refuse a bad option once, and not in every job, by trying it on one ballot."""
    aggregate(Profile(Agenda(["p"]), ["1"]), BUILT_IN["majority"], limit, tie_break, time_limit)


@dataclass(frozen=True)
class Job:
    """A call that needs nothing but its arguments and the installed package.

    The task is a function of this package. It takes `time_limit` too, and returns keys that JSON can hold, with
    `"stopped": "time"` among them if more time might change them.
    """

    title: str
    task: Callable[..., Keys]
    arguments: Keys
    time_limit: float | None
    # More arguments, which cannot change the answer.
    incidental: Keys = field(default_factory=dict)

    def fingerprint(self) -> str:
        """A digest of all that decides the answer, given enough time."""
        text = json.dumps([program_version(), self.task.__name__, self.arguments], default=_digest)
        return _digest(text.encode())


def _digest(value: object) -> str:
    return hashlib.sha256(value).hexdigest() if isinstance(value, bytes) else repr(value)


@dataclass(frozen=True)
class Failure:
    """Why a job has no answer: its input was bad (`error`), it crashed (`failed`), or it is `unfinished`."""

    status: Literal["error", "failed", "unfinished"]
    message: str
    stopped: Literal["time", "interrupt"] | None = None

    @property
    def exit_status(self) -> int:
        return 130 if self.stopped == "interrupt" else 2 if self.status == "error" else 3


Answer = Keys | Failure
OUT_OF_TIME = Failure("unfinished", "the time limit ran out before there was an answer.", "time")


def worst(statuses: set[int]) -> int:
    """The exit status of many jobs: the one that most needs the user's attention."""
    return next((status for status in (130, 2, 3, 1) if status in statuses), 0)
