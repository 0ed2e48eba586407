"""A proof in words, with the profiles that it uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from ja_solver.axioms.wording import tables
from ja_solver.errors import listing
from ja_solver.model import Agenda, PairAgenda, as_text
from ja_solver.model.display import written
from ja_solver.report import Table
from ja_solver.solve import Signs

_MOST_LINES = 200
_MOST_TABLES = 4
_MOST_COLUMNS = 5


class Shown(NamedTuple):
    """A profile of a proof. What its ballots say on other issues does not matter, and is left open."""

    name: str
    ballots: Signs


@dataclass(frozen=True, eq=False)
class Proof:
    """Numbered lines that end in a contradiction. A line's depth is the number of suppositions that it is under.

    Attributes:
        core: How many axiom instances it uses beside its lemmas, none of which can be left out.
    """

    agenda: Agenda
    lines: tuple[tuple[int, str], ...]
    profiles: tuple[Shown, ...] = ()
    core: int | None = None

    def to_dict(self) -> dict[str, Any]:
        """The keys of `--json`."""
        return {
            "steps": [{"depth": depth, "text": text} for depth, text in self.lines],
            "profiles": {name: list(map(as_text, ballots)) for name, ballots in self.profiles},
            "core": self.core,
        }

    def parts(self) -> list[str | Table]:
        """The profiles, then the lines."""
        numbered = [f"{n}. {'    ' * depth}{text}" for n, (depth, text) in enumerate(self.lines[:_MOST_LINES], 1)]
        if len(self.lines) > _MOST_LINES:
            numbered.append(f"Shown: {_MOST_LINES} of {len(self.lines):,} lines; --json has them all.")
        if len(self.profiles) > _MOST_TABLES:
            return [self._all_profiles(), "\n".join(numbered)]
        parts: list[str | Table] = []
        for name, ballots in self.profiles:
            judged = np.flatnonzero(ballots[0]).tolist()
            parts.append(tables(self.agenda, [(f"Profile {name}", _rows(ballots), [])], judged, only=True)[0])
        return [*parts, "\n".join(numbered)]

    def _all_profiles(self) -> Table:
        """A row for each profile, as rankings or partitions, or else as strings over the issues that matter."""
        shown = self.profiles[:_MOST_LINES]
        cast = np.concatenate([ballots for _, ballots in shown])
        whole, issues = isinstance(self.agenda, PairAgenda) and cast.all(), np.flatnonzero(cast.any(0)).tolist()
        rows = [(name, [written(self.agenda, b) if whole else as_text(b[issues]) for b in own]) for name, own in shown]
        title = "" if whole else f"Ballots on {listing([self.agenda.issues[at] for at in issues], len(issues))}"
        if (voters := max(len(ballots) for _, ballots in rows)) > _MOST_COLUMNS:
            return Table(["profile", "ballots"], [[name, ", ".join(_runs(ballots))] for name, ballots in rows], title)
        header = ["profile", *(f"voter {number + 1}" for number in range(voters))]
        return Table(header, [[name, *ballots, *[""] * (voters - len(ballots))] for name, ballots in rows], title)


def _runs(ballots: Sequence[str]) -> list[str]:
    counted = ((text, len(list(run))) for text, run in groupby(ballots))
    return [f"{count} × {text}" if count > 1 else text for text, count in counted]


def _rows(ballots: Signs) -> list[tuple[str, Signs]]:
    if len(ballots) <= 9:
        return [(f"Voter {number}", ballot) for number, ballot in enumerate(ballots, 1)]
    runs = (list(run) for _, run in groupby(ballots, key=as_text))
    return [(f"{len(run):,} voter{'s' * (len(run) > 1)}", run[0]) for run in runs]
