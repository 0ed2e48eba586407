"""The arguments that `verify`, `synthesize` and `inspect` share, and their limits."""

import re
from collections.abc import Iterable
from typing import Any

from ja_solver.errors import InputError, excerpt, within_limit
from ja_solver.model import Agenda, Profile

MAX_ISSUES = 5_000
MAX_VOTERS = 100_000
MAX_JUDGMENTS = 50_000_000


def agenda_of(source: Agenda | Profile) -> Agenda:
    """The agenda itself, or that of a profile."""
    agenda = source.agenda if isinstance(source, Profile) else source
    if not isinstance(agenda, Agenda):
        raise InputError(f"{excerpt(source)} is not an Agenda. Make one, or read one with load().")
    if not len(agenda):
        raise InputError("the agenda has no issues: there must be two things to compare.")
    return agenda


def read_voters(voters: Any) -> range | list[int]:
    """The numbers that `3`, `"2-7"`, `"3,5"`, `"odd"`, a list, or None for any number stands for, in rising order."""
    text = str(voters).strip().lower()
    if voters is None or text in ("any", "all", "odd"):
        return range(1, MAX_VOTERS + 1, 2 if text == "odd" else 1)
    parts = text.split(",") if isinstance(voters, str) or not isinstance(voters, Iterable) else voters
    numbers = set[int]()
    for part in parts:
        found = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:(?:-|–|\.\.)\s*([0-9]{1,18})\s*)?", str(part))
        if not found or not 0 < int(found[1]) <= int(found[2] or found[1]):
            raise InputError(f"{excerpt(part)} is no number of voters. Write it like 3, 2-7, 3,5 or odd.")
        within_limit(int(found[2] or found[1]), MAX_VOTERS, "voters")
        numbers.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    if not numbers:
        raise InputError("give at least one number of voters.")
    return sorted(numbers)
