"""What readers are told, and what they find in a file before the ballots are checked."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ja_solver.errors import unknown
from ja_solver.model import Agenda, Profile

DIRECTIONS = ("rows", "columns")
CELLS = ("ranks", "scores", "names", "groups")


class Layout(NamedTuple):
    """Whether a table has its voters in rows or columns, and what its cells hold; None where that is not known."""

    voters_in: str | None = None
    cells: str | None = None

    @classmethod
    def of(cls, voters_in: str | None, cells: str | None) -> "Layout":
        """The layout that a user asked for."""
        for given, options in ((voters_in, DIRECTIONS), (cells, CELLS)):
            if given is not None and str(given) not in options:
                raise unknown("layout", given, options)
        return cls(voters_in, cells)


@dataclass(frozen=True, eq=False)
class Draft:
    """The arguments of a `Profile`."""

    agenda: Agenda
    ballots: Any = ()
    weights: Any = None
    voters: Any = None
    notes: tuple[str, ...] = ()
    unranked: str | None = None

    def profile(self, unranked: str | None, drop_invalid: bool) -> Profile:
        """The checked profile."""
        return Profile(
            self.agenda,
            self.ballots,
            self.weights,
            voters=self.voters,
            unranked=next(given for given in (unranked, self.unranked, "last") if given is not None),
            drop_invalid=drop_invalid,
            notes=self.notes,
        )
